"""Thirty tabs on one server at once, and its memory over five hundred slider moves."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
import psutil
from playwright.sync_api import Browser, Page

import mlviz
from benchmarks.browser import Server, chromium, hold_slider, open_tab, server, settle, slider_value
from benchmarks.harness import Result

TABS, MOVES = 30, 500
MOST_LATE_GROWTH = 0.1


def is_correct(page: Page, seed: int) -> bool:
    """Whether the tab shows what the library gives for its own settings."""
    beta = slider_value(page, "beta")
    results = mlviz.evaluate(mlviz.load("films"), "scrn,wvrn,an,prior", folds=1, seed=seed, beta=beta)
    shown = page.locator(".scoreboard tr.large td").all_inner_texts()
    return shown == [f"{result.mean(metric):.3f}" for metric in ("micro_f1", "macro_f1") for result in results]


def many_tabs(browser: Browser, dashboard: Server) -> Result:
    pages = [open_tab(browser, f"{dashboard.url}/?data=films&sample=snowball&seed={tab % 5}") for tab in range(TABS)]
    for tab, page in enumerate(pages):
        hold_slider(page, "beta", 0.05 + 0.9 * tab / TABS)
    for page in pages:
        page.mouse.up()
    correct = sum(is_correct(settle(page), tab % 5) for tab, page in enumerate(pages))
    detail = f"the server holds {gigabytes(dashboard):.2f} GB"
    for page in pages:
        page.close()
    met = correct == TABS and "Error" not in dashboard.output()
    return Result(f"{TABS} tabs on films move β at once", f"{correct} correct", "all, with no crash", met, detail)


def many_moves(browser: Browser, dashboard: Server) -> Result:
    page, rng, held = open_tab(browser, f"{dashboard.url}/?data=films"), np.random.default_rng(0), []
    for key in islice(cycle(("beta", "labeled", "max_iter", "lam", "n_clusters")), MOVES):
        hold_slider(page, key, rng.uniform(0, 0.9))
        page.mouse.up()
        settle(page, 150)
        held.append(gigabytes(dashboard))
    peaks = np.reshape(held, (5, -1)).max(axis=1)
    growth = peaks[3:].max() / peaks[:3].max() - 1
    return Result(
        f"Memory over {MOVES} slider moves on films",
        f"{growth:+.0%} in the last {MOVES * 2 // 5}",
        f"levels off: at most +{MOST_LATE_GROWTH:.0%}",
        growth <= MOST_LATE_GROWTH,
        f"peak of each hundred: {', '.join(f'{peak:.2f}' for peak in peaks)} GB",
    )


def gigabytes(dashboard: Server) -> float:
    return psutil.Process(dashboard.pid).memory_info().rss / 1e9


def measure() -> Iterator[Result]:
    for trial in (many_tabs, many_moves):
        with server() as dashboard, chromium() as browser:
            yield trial(browser, dashboard)
