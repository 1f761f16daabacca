"""From accepting a node to the painted next one, and to its confirmation, against an empty fragment's round trip."""

import os
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from playwright.sync_api import Page

from benchmarks.browser import STREAMLIT, chromium, open_tab, server, settle
from benchmarks.harness import Result

TARGET = 2
SAVED_TARGET = 10  # no key waits for it, and it brings the cards ahead too
ROUNDS = 33
UNTIMED = 3  # the first edit makes the project

# Stops a clock for each element, at the first frame after its text has changed to one that is not passing.
STOPWATCH = """([selectors, gesture]) => {
  window.stopwatch = Promise.all(selectors.map((selector) => {
    const text = () => document.querySelector(selector).textContent;
    const before = text();
    return new Promise((resolve) => addEventListener(gesture, ({ timeStamp }) => {
      const stop = () => resolve((performance.now() - timeStamp) / 1000);
      const check = () => (text() === before || text().endsWith("…") ? requestAnimationFrame(check) : setTimeout(stop));
      requestAnimationFrame(check);
    }, { once: true, capture: true }));
  }));
  return null;
}"""


def time_gesture(page: Page, selectors: list[str], gesture: str, act: Callable[[], None]) -> list[float]:
    page.bring_to_front()
    page.evaluate(STOPWATCH, [selectors, gesture])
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
        rounds = []
        for _ in range(ROUNDS):
            parts = [".desk .mlviz-name", "[data-part=said]"]
            key = time_gesture(desk, parts, "keydown", lambda: desk.keyboard.press("a"))
            button = empty.get_by_role("button", name="Next")
            rounds.append(key + time_gesture(empty, ["[data-testid=stText]"], "pointerup", button.click))
    shown, saved, floor = map(median, zip(*rounds[UNTIMED:], strict=True))
    return [
        _result("Accept to the next node, films", shown, floor, TARGET),
        _result("Accept to its confirmation, films", saved, floor, SAVED_TARGET),
    ]


def _result(work: str, seconds: float, floor: float, target: float) -> Result:
    measured = f"{seconds / floor:.2f}× an empty fragment"
    detail = f"{seconds * 1000:.0f} ms against {floor * 1000:.0f} ms"
    return Result(work, measured, f"at most {target}×", seconds <= target * floor, detail)
