"""Starting a dashboard on loopback and driving it in Chromium. The browser tests use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parent.parent
STREAMLIT = sys.executable, "-m", "streamlit", "run"
AT_REST = Path(__file__).with_name("at_rest.js")  # `settle` needs it as an init script, which `open_tab` adds
PATIENCE = 180_000  # milliseconds; a first launch compiles the kernels
THUMB = 16  # pixels
QUIET = ("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync")


def find_chromium() -> str | None:
    """The headless shell comes first, since it opens a tab in half the processor time."""
    names = "chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    log: Path

    def output(self) -> str:
        return self.log.read_text("utf-8", "replace")

    def gigabytes(self) -> float:
        """Its resident memory."""
        return psutil.Process(self.pid).memory_info().rss / 1e9


@contextmanager
def server(
    command: Sequence[str] = (*STREAMLIT, "app.py"),
    folder: Path = ROOT,
    headless: bool = True,
    port: int = 0,
    variables: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """A dashboard on loopback, with these environment `variables` added."""
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    environment = {**os.environ, **(variables or {}), "STREAMLIT_SERVER_PORT": str(port)}
    if headless:
        environment["STREAMLIT_SERVER_HEADLESS"] = "true"
    with (
        TemporaryDirectory() as scratch,
        Path(scratch, "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            started = Server(f"http://127.0.0.1:{port}", process.pid, Path(log.name))
            deadline = time.monotonic() + PATIENCE / 1000
            while not _answers(started.url):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{started.output()}")
                time.sleep(0.05)
            yield started
        finally:
            process.kill()


def _answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=5):
        return True
    return False


def open_tab(
    browser: Browser,
    url: str,
    width: int = 1440,
    height: int = 900,
    dark: bool = False,
    calm: bool = True,
    touch: bool = False,
    prepare: Callable[[Page], None] | None = None,
) -> Page:
    """A fresh visitor. A `calm` one asks for reduced motion, so that nothing plays by itself."""
    page = browser.new_page(
        viewport={"width": width, "height": height},
        has_touch=touch,
        is_mobile=touch,
        color_scheme="dark" if dark else "light",
        reduced_motion="reduce" if calm else "no-preference",
    )
    page.set_default_timeout(PATIENCE)
    page.add_init_script(path=AT_REST)
    if prepare:
        prepare(page)
    page.goto(url)
    page.wait_for_selector("h1")
    return settle(page)


def settle(page: Page, milliseconds: int = 0) -> Page:
    """Wait until the page has done all that it began, as at_rest.js tells.

    Give `milliseconds` only to see that nothing more happens for so long.
    """
    page.wait_for_function("milliseconds => mlvizAtRest(milliseconds)", arg=milliseconds)
    return page


def whole_network(page: Page) -> Page:
    """Wait until no sample stands in for it."""
    page.locator(".extent").filter(has_text="All").wait_for()
    return settle(page)


def control(page: Page, key: str) -> Locator:
    return page.locator(f".st-key-{key}")


def slider_value(page: Page, key: str) -> float:
    return float(control(page, key).get_by_role("slider").get_attribute("aria-valuetext") or "nan")


def slider_point(page: Page, key: str, share: float) -> tuple[float, float]:
    """Where in the window a slider's thumb is at a share of its way."""
    slider = control(page, key).get_by_role("slider")
    slider.scroll_into_view_if_needed()
    track = slider.bounding_box()
    assert track
    return track["x"] + THUMB / 2 + share * (track["width"] - THUMB), track["y"] + track["height"] / 2


def hold_slider(page: Page, key: str, share: float) -> None:
    """Press a slider at a share of its way, and keep the mouse down."""
    page.mouse.move(*slider_point(page, key, share))
    page.mouse.down()


def move_slider(page: Page, key: str, share: float) -> None:
    hold_slider(page, key, share)
    page.mouse.up()
    settle(page)


_NUDGE = """async (thumb, [value, frame]) => {
  const root = document.querySelector(".st-key-graph_player .stBidiComponentIsolated").shadowRoot;
  const [start, stop] = [performance.timeOrigin + performance.now(), new AbortController()];
  const shown = new Promise((resolve) => addEventListener("mlviz:step", () => {
    const { movedAt, panels } = root.querySelector(".player").player.scene;
    if (movedAt >= start && panels[0].frames.slice(frame).some(Boolean)) setTimeout(resolve);
  }, { signal: stop.signal }));
  thumb.dispatchEvent(new Event("pointerdown"));
  thumb.value = value;
  thumb.dispatchEvent(new Event("input"));
  await shown;
  const seconds = (performance.timeOrigin + performance.now() - start) / 1000;
  stop.abort();
  thumb.dispatchEvent(new Event("pointerup"));
  return seconds;
}"""


def seconds_to_show(page: Page, beta: float, step: int = 1) -> float:
    """From a move of the Playground's β to a picture of that step or a later one."""
    page.bring_to_front()
    return page.get_by_role("slider", name="β, weight").evaluate(_NUDGE, [beta, step])
