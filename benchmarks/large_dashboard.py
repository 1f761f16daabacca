"""The Playground on large networks: the first step on a million nodes, and panning 100,000."""

import time
from itertools import islice
from statistics import median

import numpy as np
from playwright.sync_api import Browser, Page

import mlviz
from benchmarks.browser import Server, chromium, open_tab, seconds_to_show, server, settle, whole_network
from benchmarks.harness import Result, peak_memory

MILLION = "synthetic:n_nodes=1000000,n_labels=50,degree=10"
HUNDRED_THOUSAND = "synthetic:n_nodes=100000"
MOST_STEPS = 2
MOST_FRAME_RATIO = 2

# Pans and zooms in every frame, and gives the frames' lengths.
ROAM = """async ({ player }) => {
  const times = [];
  for (let frame = 0; frame < 90; frame++) {
    player.zoomBy(frame < 45 ? 1.05 : 1 / 1.05);
    player.panBy([4, 1]);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def _step_seconds() -> float:
    data = mlviz.load(MILLION)
    known = np.random.default_rng(0).random(data.n_nodes) < 0.1
    features = mlviz.EdgeClustering(1000).fit(data.adjacency).social_features_
    steps = islice(mlviz.SCRN().steps(data.adjacency, data.labels, known, features), 6)
    return float(np.median(np.diff([time.perf_counter() for _ in steps])))


def first_step(browser: Browser, dashboard: Server) -> Result:
    step, _ = peak_memory(_step_seconds)
    page = whole_network(open_tab(browser, f"{dashboard.url}/?data={MILLION}"))
    seconds = median(seconds_to_show(settle(page), beta) for beta in (0.2, 0.7, 0.9))
    detail = f"{seconds:.1f} s against {step:.1f} s; the server holds {dashboard.gigabytes():.1f} GB"
    page.close()
    work, measured = "A move of β on 1M nodes, to the first step's picture", f"{seconds / step:.1f}× one step"
    return Result(work, measured, f"at most {MOST_STEPS}×", seconds <= MOST_STEPS * step, detail)


def _frame_milliseconds(page: Page) -> float:
    lengths = whole_network(page).locator(".player").evaluate(ROAM)
    page.close()
    return float(np.mean(lengths))


def panning(browser: Browser, dashboard: Server) -> Result:
    large, small = (
        _frame_milliseconds(open_tab(browser, f"{dashboard.url}/?data={name}")) for name in (HUNDRED_THOUSAND, "world")
    )
    measured, detail = f"{large / small:.1f}× that on world", f"{large:.0f} ms against {small:.0f} ms"
    met = large <= MOST_FRAME_RATIO * small
    return Result("A frame of pan and zoom on 100,000 nodes", measured, f"at most {MOST_FRAME_RATIO}×", met, detail)


def measure() -> list[Result]:
    with server() as dashboard, chromium() as browser:
        return [panning(browser, dashboard), first_step(browser, dashboard)]
