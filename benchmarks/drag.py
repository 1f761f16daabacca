"""How far the Playground lags behind a hand on β, against the same slider wired to an empty fragment."""

from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import STREAMLIT, chromium, open_tab, server, settle, whole_network
from benchmarks.harness import Result

# The most lag, in empty round trips, and the fewest updates a second.
TARGETS = {"world": (1.5, 10), "films": (3, 5), "youtube": (5, 3), "imdb": (5, 3)}
ROUNDS, SECONDS = 3, 2.5

# Moves the thumb 30 times a second, and gives the age of each new value when the frame that shows it is done.
DRAG = """async (thumb, seconds) => {
  const host = document.querySelector(".st-key-graph_player .stBidiComponentIsolated");
  const root = host?.shadowRoot.querySelector(".player");
  const now = () => performance.timeOrigin + performance.now();
  const [start, lags, stop] = [now(), [], new AbortController()];
  let shown = start;
  addEventListener(root ? "mlviz:step" : "mlviz:drawn", ({ detail }) => {
    const movedAt = root ? root.player.scene.movedAt : detail;
    if (movedAt > shown) setTimeout(() => lags.push(now() - movedAt));
    shown = Math.max(shown, movedAt);
  }, { signal: stop.signal });
  thumb.dispatchEvent(new Event("pointerdown"));
  while (now() < start + 1000 * seconds) {
    thumb.value = 0.05 + ((now() - start) / 1000 / seconds) * 0.9;
    thumb.dispatchEvent(new Event("input"));
    await new Promise((resolve) => setTimeout(resolve, 33));
  }
  stop.abort();
  thumb.dispatchEvent(new Event("pointerup"));
  return lags;
}"""


def lags(page: Page) -> list[float]:
    """In milliseconds, one for each update."""
    page.bring_to_front()
    found = page.get_by_role("slider", name="β, weight").evaluate(DRAG, SECONDS)
    settle(page, 900)
    return found


def measure() -> list[Result]:
    results = []
    with server() as ours, server((*STREAMLIT, "benchmarks/empty_slider.py")) as theirs, chromium() as browser:
        empty = open_tab(browser, theirs.url)
        for name, (most_lag, least_rate) in TARGETS.items():
            page = whole_network(open_tab(browser, f"{ours.url}/?data={name}"))
            own = [lag for _ in range(ROUNDS) for lag in lags(page)]
            page.close()  # or its curves, which start at each release, would slow the peer
            floor = [lag for _ in range(ROUNDS) for lag in lags(empty)]
            ratio = median(own) / median(floor)
            rate = len(own) / ROUNDS / SECONDS
            results.append(
                Result(
                    f"Dragging β on all of {name}",
                    f"{ratio:.1f}× the empty round trip, {rate:.0f} updates a second",
                    f"at most {most_lag:g}×, at least {least_rate}",
                    ratio <= most_lag and rate >= least_rate,
                    f"{median(own):.0f} ms against {median(floor):.0f} ms",
                )
            )
    return results
