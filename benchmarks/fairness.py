"""One visitor's slider beside another's heavy job, and that job once its tab is closed."""

import os
import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.browser import Server, chromium, open_tab, seconds_to_show, server, settle
from benchmarks.harness import Result
from benchmarks.tables import dense_table
from mlviz.projects.shelf import Shelf

MOVES, ROWS = 20, 100_000
MOST_DELAY = 3
MOST_SECONDS = 1
IDLE_PERCENT = 20


def _slowest_move(page: Page, first: float) -> float:
    """No value comes twice, so none is cached."""
    return max(seconds_to_show(settle(page, 200), beta) for beta in first + 0.02 * np.arange(MOVES))


def _seconds_until_idle(dashboard: Server) -> float:
    process, start = psutil.Process(dashboard.pid), time.perf_counter()
    while True:
        busy_until = time.perf_counter()
        if process.cpu_percent(0.2) < IDLE_PERCENT:
            return busy_until - start


def measure() -> list[Result]:
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, MLVIZ_PROJECTS=folder),
        server() as dashboard,
        chromium() as browser,
    ):
        key = Shelf.usual().add(dense_table(ROWS))
        page, heavy = open_tab(browser, f"{dashboard.url}/?data=airlines"), browser.new_page()
        alone = _slowest_move(page, 0.02)
        heavy.goto(f"{dashboard.url}/predict?project={key}")
        heavy.get_by_role("progressbar").first.wait_for()
        beside = _slowest_move(page, 0.52)
        assert heavy.get_by_role("progressbar").count(), "The heavy job ended too soon."
        heavy.close()
        lingering = _seconds_until_idle(dashboard)
    return [
        Result(
            f"The slowest of {MOVES} moves on airlines, beside a prediction of {ROWS:,} dense rows",
            f"{beside / alone:.1f}× its time alone",
            f"at most {MOST_DELAY}×",
            beside <= MOST_DELAY * alone,
            f"{1000 * beside:.0f} ms against {1000 * alone:.0f} ms",
        ),
        Result(
            "That work, after its tab closes", f"{lingering:.1f} s", f"≤ {MOST_SECONDS} s", lingering <= MOST_SECONDS
        ),
    ]
