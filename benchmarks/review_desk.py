"""From accepting a node to the painted next one, against the round trip of an empty fragment."""

import os
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from playwright.sync_api import Page

from benchmarks.browser import STREAMLIT, chromium, open_tab, server, settle
from benchmarks.harness import Result

TARGET = 2
ROUNDS = 33
UNTIMED = 3  # the first edit makes the project

# Stops the clock at the first frame after the element's text has changed.
STOPWATCH = """([selector, gesture]) => {
  const text = () => document.querySelector(selector).textContent;
  const before = text();
  window.stopwatch = new Promise((resolve) => addEventListener(gesture, ({ timeStamp }) => {
    const stop = () => resolve((performance.now() - timeStamp) / 1000);
    const check = () => (text() === before ? requestAnimationFrame(check) : setTimeout(stop));
    check();
  }, { once: true, capture: true }));
}"""


def time_gesture(page: Page, selector: str, gesture: str, act: Callable[[], None]) -> float:
    page.bring_to_front()
    page.evaluate(STOPWATCH, [selector, gesture])
    act()
    seconds = page.evaluate("window.stopwatch")
    settle(page, 300)
    return seconds


def measure() -> list[Result]:
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, MLVIZ_PROJECTS=folder),
        server() as ours,
        server((*STREAMLIT, "benchmarks/empty_click.py")) as theirs,
        chromium() as browser,
    ):
        desk, empty = (open_tab(browser, url, 1280, 800) for url in (f"{ours.url}/predict?data=films", theirs.url))
        desk.get_by_text("Expect Micro-F1").wait_for()
        rounds = [
            (
                time_gesture(desk, ".desk .mlviz-name", "keydown", lambda: desk.keyboard.press("a")),
                time_gesture(
                    empty, "[data-testid=stText]", "pointerup", empty.get_by_role("button", name="Next").click
                ),
            )
            for _ in range(ROUNDS)
        ]
    seconds, floor = map(median, zip(*rounds[UNTIMED:], strict=True))
    measured = f"{seconds / floor:.2f}× an empty fragment"
    detail = f"{seconds * 1000:.0f} ms against {floor * 1000:.0f} ms"
    return [Result("Accept to the next node, films", measured, f"at most {TARGET}×", seconds <= TARGET * floor, detail)]
