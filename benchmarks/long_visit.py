"""The server's resident memory, while tab after tab moves sliders on `films` and goes through the pages."""

from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import Server, chromium, move_slider, open_tab, server, settle
from benchmarks.harness import Result

TABS = 15
SLIDERS = ("beta", "labeled", "max_iter", "lam", "n_clusters") * 4
PAGES = "Explore", "Edge clusters", "Neighborhoods", "Data"
MOST_GROWTH = 1.05


def visit(browser: Browser, dashboard: Server, seed: int) -> Iterator[float]:
    """The server's gigabytes after each thing that one visitor does."""
    rng = np.random.default_rng(seed)
    with open_tab(browser, f"{dashboard.url}/?data=films&seed={seed}") as page:
        for key in SLIDERS:
            move_slider(page, key, rng.uniform(0, 0.9))
            yield dashboard.gigabytes()
        for title in PAGES:
            page.get_by_role("link", name=title, exact=True).click()
            settle(page)
            yield dashboard.gigabytes()


def measure() -> list[Result]:
    with server() as dashboard, chromium() as browser:
        held = [list(visit(browser, dashboard, seed)) for seed in range(TABS)]
        has_crashed = "Traceback" in dashboard.output()
    # The cache fills during the first third.
    first, middle, last = np.reshape(held, (3, -1)).max(axis=1)
    return [
        Result(
            f"The server's memory over {TABS * len(SLIDERS)} slider moves and {TABS * len(PAGES)} changes of page",
            f"the last third's peak is {last / middle:.2f}× the middle's",
            f"at most {MOST_GROWTH}×",
            last / middle <= MOST_GROWTH and not has_crashed,
            f"peaks of {first:.2f}, {middle:.2f} and {last:.2f} GB",
        )
    ]
