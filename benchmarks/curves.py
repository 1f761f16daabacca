"""How long the Playground takes to put a curve on every control, in round trips of an empty fragment."""

from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Page

from benchmarks.browser import STREAMLIT, chromium, open_tab, server, settle, whole_network
from benchmarks.drag import lags
from benchmarks.harness import Result

TARGETS = {"world": 40, "films": 300}
BETAS = 0.23, 0.67, 0.84  # each outdates every curve of SCRN but β's own

# From the release of the slider until the page says that all curves are there, the folded controls' included.
MOVE = """async (thumb, value) => {
  const until = async (holds) => {
    while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10));
  };
  const isDone = () => document.querySelector(".all-measured") !== null;
  thumb.dispatchEvent(new Event("pointerdown"));
  thumb.value = value;
  thumb.dispatchEvent(new Event("input"));
  const start = performance.now();
  thumb.dispatchEvent(new Event("pointerup"));
  await until(() => !isDone());
  await until(isDone);
  return performance.now() - start;
}"""


def milliseconds_to_measure(page: Page, beta: float) -> float:
    page.bring_to_front()
    page.locator(".all-measured").wait_for()
    page.get_by_text("Bold: a lead").wait_for()
    return settle(page).get_by_role("slider", name="β, weight").evaluate(MOVE, beta)


def measure() -> Iterator[Result]:
    with server() as ours, server((*STREAMLIT, "benchmarks/empty_slider.py")) as theirs, chromium() as browser:
        empty = open_tab(browser, theirs.url)
        for name, most in TARGETS.items():
            page = whole_network(open_tab(browser, f"{ours.url}/?data={name}"))
            own = median(milliseconds_to_measure(page, beta) for beta in BETAS)
            page.close()
            floor = median(lags(empty))
            yield Result(
                f"All curves after a move of β on {name}",
                f"{own / floor:.0f} empty round trips",
                f"at most {most}",
                own / floor <= most,
                f"{own / 1000:.1f} s against {floor:.0f} ms",
            )
