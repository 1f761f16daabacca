"""The Playground on a million nodes: work that a later slider move makes stale must not be finished."""

import time

from playwright.sync_api import Page

from benchmarks.browser import chromium, control, hold_slider, open_tab, server, settle
from benchmarks.classroom import gigabytes
from benchmarks.harness import Result

DATA = "synthetic:n_nodes=1000000,n_labels=50,degree=10"
MOST_DELAY = 1.3  # finishing the stale run first would take nearly twice as long


def start_move(page: Page, beta: float) -> float:
    """Release the slider, wait for the progress bar, and return the time of release."""
    hold_slider(page, "beta", beta)
    page.mouse.up()
    released = time.perf_counter()
    control(page, "progress").get_by_role("progressbar").wait_for()
    return released


def seconds_to_finish(page: Page, beta: float) -> float:
    released = start_move(page, beta)
    settle(page, 200)
    return time.perf_counter() - released


def measure() -> list[Result]:
    with server() as dashboard, chromium() as browser:
        start = time.perf_counter()
        page = open_tab(browser, f"{dashboard.url}/?data={DATA}")
        first = time.perf_counter() - start
        alone = seconds_to_finish(page, 0.2)
        start_move(page, 0.7)
        interrupting = seconds_to_finish(page, 0.9)
        detail = f"{interrupting:.1f} s against {alone:.1f} s; first view {first:.0f} s; {gigabytes(dashboard):.1f} GB"
    work, ratio = "Playground on 1M nodes: a slider move that interrupts another", interrupting / alone
    return [Result(work, f"{ratio:.2f}× a lone move", f"at most {MOST_DELAY}×", ratio <= MOST_DELAY, detail)]
