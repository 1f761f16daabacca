"""From releasing a slider to the painted result, against an app of three Plotly charts."""

from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import STREAMLIT, chromium, hold_slider, open_tab, server, settle
from benchmarks.harness import Result

TARGETS = {"films": 1.5, "youtube": 3.0, "imdb": 3.0}
# No value comes twice, so nothing is answered from the cache. The first two moves are not timed.
BETAS = 0.95, 0.05, 0.9, 0.1, 0.85, 0.15, 0.8, 0.2, 0.75, 0.25, 0.7, 0.3, 0.65, 0.35, 0.6

# Stops the clock at the first frame after every chart, the graph and the metrics have all changed.
STOPWATCH = """() => {
  const hosts = [...document.querySelectorAll(".st-key-graph_player *")].filter((each) => each.shadowRoot);
  const state = () => [
    ...[...document.querySelectorAll(".js-plotly-plot .plot, .js-plotly-plot .overplot")]
      .filter((plot) => plot.firstChild).map((plot) => plot.innerHTML),
    ...[...document.querySelectorAll(".scoreboard")].map((table) => table.textContent),
    ...hosts.map((host) => host.shadowRoot.querySelector(".player").dataset.revision),
  ];
  const before = state();
  window.stopwatch = new Promise((resolve) => addEventListener("pointerup", () => {
    const start = performance.now();
    const check = () => {
      const now = state();
      if (now.length === before.length && now.every((part, index) => part !== before[index])) {
        requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
      } else requestAnimationFrame(check);
    };
    check();
  }, { once: true, capture: true }));
  return before.length;
}"""


def time_move(page: Page, beta: float) -> float:
    page.bring_to_front()
    hold_slider(page, "beta", beta)
    watched = page.evaluate(STOPWATCH)
    assert watched == 3, "expected three charts, or the graph, the metrics and their chart"
    page.mouse.up()
    seconds = page.evaluate("window.stopwatch")
    settle(page, 300)
    return seconds


def measure() -> list[Result]:
    results = []
    with server() as ours, server((*STREAMLIT, "benchmarks/three_charts.py")) as theirs, chromium() as browser:
        for name, target in TARGETS.items():
            pages = open_tab(browser, f"{ours.url}/?data={name}"), open_tab(browser, theirs.url)
            moves = [[time_move(page, beta) for page in pages] for beta in BETAS][2:]
            seconds, floor = map(median, zip(*moves, strict=True))
            measured = f"{seconds / floor:.2f}× the three-chart app"
            detail = f"{seconds * 1000:.0f} ms against {floor * 1000:.0f} ms"
            results.append(
                Result(f"Slider to paint, {name}", measured, f"at most {target:g}×", seconds <= target * floor, detail)
            )
            for page in pages:
                page.close()
    return results
