"""On Explore, from a click or a key to the painted map and charts, against the round trip of an empty fragment."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from playwright.sync_api import Page

import mlviz
from benchmarks.browser import STREAMLIT, chromium, open_tab, server, settle
from benchmarks.harness import Result, peak_memory
from mlviz.projects.shelf import Shelf

N_ROWS, WORDS_EACH, N_TOPICS = 100_000, 20, 20
MILLION = "synthetic:n_nodes=1000000,n_labels=50,degree=10"
MOST_GIGABYTES = 4
ROUNDS = 5  # the first is not timed

# Stops the clock once the frame is painted in which the page has the answer to this gesture.
STOPWATCH = """(root, gesture) => {
  const before = root.dataset.answered;
  window.stopwatch = new Promise((resolve) => addEventListener(gesture, ({ timeStamp }) => {
    const stop = () => resolve((performance.now() - timeStamp) / 1000);
    const state = () => root.dataset.answered ?? root.textContent;
    const start = before ?? state();
    const check = () => (state() === start ? requestAnimationFrame(check) : setTimeout(stop));
    check();
  }, { once: true, capture: true }));
}"""


def _text_project() -> str:
    """Made-up words that follow Zipf's law, some of them by topic, beside a category, a number and a date."""
    rng, letters = np.random.default_rng(0), np.array(list("eeeettaaooiinnsshrrdlcumwfgypbvk"))
    words = np.array(["".join(rng.choice(letters, size)) for size in rng.integers(3, 12, 50_000)], object)
    topics, chances = rng.integers(N_TOPICS, size=N_ROWS), 1 / np.arange(1, len(words) + 1)
    ranks = rng.choice(len(words), (N_ROWS, WORDS_EACH), p=chances / chances.sum())
    ranks[:, :6] = (ranks[:, :6] + 2000 * (1 + topics[:, None])) % len(words)
    rows = {
        "id": np.arange(N_ROWS),
        "text": [" ".join(words[row]) for row in ranks],
        "source": pd.Categorical(rng.choice(words[:30], N_ROWS)),
        "length": rng.lognormal(5, 1, N_ROWS).round(),
        "added": pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(3000, size=N_ROWS), "D"),
    }
    labels = {str(row): [f"topic {topics[row]}"] for row in range(0, N_ROWS, 5)}
    return Shelf.usual().add(mlviz.load(pd.DataFrame(rows), labels))


def _timed(page: Page, selector: str, gesture: str, act: Callable[[], None]) -> float:
    page.bring_to_front()
    page.locator(selector).evaluate(STOPWATCH, gesture)
    act()
    seconds = page.evaluate("window.stopwatch")
    page.wait_for_selector("body:not(.selection-changing)", state="attached")
    settle(page, 300)
    return seconds


def _gestures(page: Page, typed: str, number: int) -> Iterator[tuple[str, str, Callable[[], None]]]:
    """Each round selects other nodes, so that no earlier answer serves again."""
    yield "bar", "pointerup", page.locator(".chart .value").nth(number).click
    yield "histogram", "pointerup", page.locator(".bins").last.locator("i").nth(2 + number).click
    yield "clear", "pointerup", page.get_by_role("button", name="Clear all").click
    page.locator(".query").focus()
    for letter in typed[number : number + 2]:
        yield "key", "keydown", partial(page.keyboard.press, letter)
    yield "clear", "pointerup", page.get_by_role("button", name="Clear all").click


def _peak_gigabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def trial(work: str, query: str, typed: str, target: int) -> Result:
    with server() as ours, server((*STREAMLIT, "benchmarks/empty_click.py")) as theirs, chromium() as browser:
        page, empty = (open_tab(browser, url, 1280, 800) for url in (f"{ours.url}/explore?{query}", theirs.url))
        page.get_by_role("heading", name="map region").wait_for(timeout=0)
        settle(page)
        times: dict[str, list[float]] = {}
        for number in range(ROUNDS):
            for kind, gesture, act in _gestures(page, typed, number):
                seconds = _timed(page, ".explore", gesture, act)
                floor = _timed(
                    empty, "[data-testid=stText]", "pointerup", empty.get_by_role("button", name="Next").click
                )
                if number:
                    times.setdefault(kind, []).append(seconds)
                    times.setdefault("empty fragment", []).append(floor)
        peak = _peak_gigabytes(ours.pid)
    medians = {kind: median(each) for kind, each in times.items()}
    detail = ", ".join(f"{kind} {1000 * seconds:.0f} ms" for kind, seconds in medians.items())
    floor = medians.pop("empty fragment")
    ratio = max(medians.values()) / floor
    measured = f"{ratio:.1f}× an empty fragment, {peak:.1f} GB"
    met = ratio <= target and peak < MOST_GIGABYTES
    return Result(
        f"Explore's slowest kind of gesture, {work}", measured, f"at most {target}×, {MOST_GIGABYTES} GB", met, detail
    )


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, MLVIZ_PROJECTS=folder):
        yield trial("films", "data=films", "theran", 2)
        yield trial(f"{N_ROWS:,} rows with text", f"project={peak_memory(_text_project)[0]}", "theran", 3)
        yield trial("a million nodes", f"data={MILLION}", "123456", 10)
