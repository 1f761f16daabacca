"""Thirty tabs on one server at once."""

from playwright.sync_api import Browser, Page

import mlviz
from benchmarks.browser import Server, chromium, hold_slider, open_tab, server, settle, slider_value
from benchmarks.harness import Result

TABS = 30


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
    detail = f"the server holds {dashboard.gigabytes():.2f} GB"
    for page in pages:
        page.close()
    met = correct == TABS and "Error" not in dashboard.output()
    return Result(f"{TABS} tabs on films move β at once", f"{correct} correct", "all, with no crash", met, detail)


def measure() -> list[Result]:
    with server() as dashboard, chromium() as browser:
        return [many_tabs(browser, dashboard)]
