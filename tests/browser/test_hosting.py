"""Where teachers run it, as docs/hosting.md says: behind proxies, in a frame, and for more work than fits."""

import re
import sys
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import AT_REST, PATIENCE, QUIET, control, find_chromium, move_slider, server, settle
from mlviz.core import progress
from mlviz.projects.shelf import Shelf
from tests.browser.actions import Graph, at_desk, cells, go_to, offer, press, switch
from tests.browser.test_review_desk import COAUTHORS
from tests.browser.web_proxy import web_proxy_to
from tests.test_docs import DOCS, blocks

UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="
# A browser takes every name under localhost for its own machine. To Streamlit, it is foreign.
COURSE = "course.team.localhost"
NAMES = "lab.test", "*.team.test", "*.team.localhost"

REFUSING_STORAGE = """
for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied", "SecurityError"); } });
}"""

HUNGRY = '''
import pathlib, time, mlviz
from mlviz.core.memory import Rates

class Hungry(mlviz.Method):
    """On `karate` it claims all but 1 kB of the limit, until a file appears."""

    memory_rates = Rates(node=(6e9 - 1000 - 34 * 100 - 78 * 32 - 34 * 4 - 34 * 64) / 34, link=0, score=0)

    def scores(self, setup, rows):
        pathlib.Path(__file__).with_name("begun").touch()
        while not pathlib.Path(__file__).with_name("enough").exists():
            time.sleep(0.05)
        return setup.data.adjacency[rows] @ setup.data.labels
'''


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    file = tmp_path_factory.mktemp("plugin") / "hungry.py"
    file.write_text(HUNGRY)
    return file


@pytest.fixture(scope="module")
def hosted(browser, plugin):
    command = [sys.executable, "-m", "mlviz", "--plugin", plugin, *(f"--allow-host={name}" for name in NAMES)]
    with server(command) as started:
        yield started
        assert "Traceback" not in started.output()


@pytest.fixture(scope="module")
def space(browser):
    """`streamlit run app.py` with the manual's variables, but on loopback, and under the test's own name."""
    (block,) = blocks(DOCS / "hosting.md", "ini")
    variables = dict(line.split("=") for line in block.splitlines())
    variables["STREAMLIT_SERVER_ADDRESS"] = "127.0.0.1"
    variables["MLVIZ_ALLOW_HOSTS"] = variables["MLVIZ_ALLOW_HOSTS"].replace("spaces.example.org", "team.localhost")
    with server(variables=variables) as started:
        yield started
        assert "Traceback" not in started.output()


@pytest.fixture(scope="module")
def usual_browser(browser):
    """Playwright turns off the storage of its own that Chromium gives a frame on each site. This one has it."""
    flags = [*QUIET, "--disable-features="]
    with closing(browser.browser_type.launch(executable_path=find_chromium(), args=flags)) as started:
        yield started


@pytest.fixture
def new_tab(usual_browser):
    """Of one visitor, who may leave 127.0.0.1 for this machine's other names."""
    with usual_browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(path=AT_REST)

        def opened(url):
            page = context.new_page()
            page.goto(url)
            return page

        yield opened


def ask(dashboard, path, host, **headers):
    """The request goes to the test's own server on loopback, whatever name it carries."""
    connection = HTTPConnection(dashboard.url.removeprefix("http://"), timeout=60)
    connection.request("GET", path, headers={"Host": host, "Origin": f"http://{host}", **headers})
    answer = connection.getresponse()
    answer.text = answer.read().decode() if answer.status == 403 else ""
    connection.close()
    return answer


def test_the_server_answers_only_to_its_own_names_and_those_it_was_given(hosted):
    for host in ("localhost:1", "127.0.0.1", "[::1]:8501", "LAB.test:443", "a.team.test"):
        assert ask(hosted, "/predict", host).status == 200, host
        assert ask(hosted, "/_stcore/stream", host, **UPGRADE).status == 101, host
    for host in ("foreign.test", "localhost.foreign.test", "lab.test.foreign.test", "foreign.test@localhost", ""):
        for path in ("/", "/_stcore/health", "/media/file.csv"):
            answer = ask(hosted, path, host)
            assert answer.status == 403 and "--allow-host" in answer.text, (host, path)
        assert ask(hosted, "/_stcore/stream", host, **UPGRADE).status == 403


def test_a_tabs_channel_refuses_a_foreign_name(visit, dashboard):
    page = visit("sandbox")
    with page.expect_websocket(lambda socket: "_channel/" in socket.url) as opened:
        page.reload()
    path = "/" + opened.value.url.split("/", 3)[3]
    assert [ask(dashboard, path, host, **UPGRADE).status for host in ("localhost", "foreign.test")] == [101, 403]


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("https://lab.test", 101),
        ("https://a.team.test:8443", 101),
        ("https://foreign.test", 403),
        ("https://lab.test.foreign.test", 403),
        ("null", 403),
    ],
)
def test_where_host_is_rewritten_only_the_given_names_are_origins(hosted, dashboard, origin, status):
    assert ask(hosted, "/_stcore/stream", "127.0.0.1:8501", Origin=origin, **UPGRADE).status == status
    assert ask(dashboard, "/_stcore/stream", "127.0.0.1:8501", Origin=origin, **UPGRADE).status == 403


def test_a_large_picture_passes_a_proxy_that_caps_messages_and_rewrites_host(hosted, new_tab):
    # Beside a sample, the picture has every node's name for its search.
    data = mlviz.generate(n_nodes=3000, n_labels=3, degree=4)
    key = Shelf.usual().add(replace(data, node_ids=[f"{number} {'x' * 4000}" for number in range(data.n_nodes)]))
    with web_proxy_to(hosted.url) as proxy:
        page = settle(new_tab(f"{proxy.url(COURSE)}/?project={key}&sample=snowball&drawn=20&show=wvRN"))
        assert Graph(page).read("scene.directory.join('').length") > 10 * 2**20
        assert max(proxy.channel_messages) < 2**20


def test_the_page_says_when_its_channel_cannot_connect(dashboard, new_tab):
    with web_proxy_to(dashboard.url) as proxy:
        proxy.passes_channel = False
        page = new_tab(f"{proxy.url()}/?data=karate")
        notice = page.get_by_role("alert").filter(has_text="pass WebSockets under /_channel/")
        expect(notice).to_be_in_viewport()
        proxy.passes_channel = True
        expect(notice).to_have_count(0)
        before = cells(settle(page), "scoreboard")
        move_slider(page, "labeled", 0.8)
        assert cells(page, "scoreboard") != before


def test_by_default_the_cookie_stays_out_of_frames(dashboard):
    cookie = ask(dashboard, "/", "localhost", Accept="text/html").getheader("Set-Cookie")
    assert "SameSite=Lax" in cookie and "Secure" not in cookie


@pytest.mark.parametrize("passes_own_cookie", [True, False])
def test_in_a_frame_an_upload_works_and_a_reload_keeps_projects_pins_and_undo(space, new_tab, passes_own_cookie):
    with web_proxy_to(space.url) as proxy:
        proxy.passes_own_cookie = passes_own_cookie

        def framed(path):
            """A new session each time, as after a reload."""
            for earlier in tabs:
                earlier.close()
            address = quote(f"{proxy.url(COURSE)}/{path}")
            tabs.append(new_tab(f"http://127.0.0.1:{proxy.port}/course?framed={address}"))
            frame = tabs[-1].frames[1]
            frame.keyboard = tabs[-1].keyboard
            return settle(frame)

        tabs = []
        frame = press(offer(framed("data"), *COAUTHORS), "Use this data")
        frame.wait_for_url("**/explore?project=*")
        query = frame.url.partition("?")[2]
        frame = framed(f"predict?{query}&list=Least+sure&predict_method=wvrn")
        frame.locator(".desk .mlviz-name").click()
        at_desk(frame, "a")
        project = Shelf.usual().open(query.removeprefix("project=")[:32])
        assert len(project.edits()) == 1
        expect(press(framed("tune?data=karate&folds=2"), "Pin the current").locator("table.pins")).to_be_visible()

        expect(framed("tune?data=karate").locator("table.pins")).to_be_visible()
        frame = switch(framed("data"), "source", "Projects")
        expect(frame.get_by_text(project.name).first).to_be_visible()
        frame = framed(f"predict?{query}&predict_method=wvrn")
        frame.locator(".desk .mlviz-name").click()
        frame.keyboard.press("u")
        expect(frame.get_by_text("1 edit saved")).to_have_count(0)
        assert settle(frame) and project.edits().empty
        assert bool(frame.evaluate("localStorage.mlviz_browser")) != passes_own_cookie


def test_a_frame_that_is_refused_storage_still_has_lessons_and_the_sandbox(visit, dashboard):
    page = visit("data?data=toy")
    page.add_init_script(REFUSING_STORAGE)
    page.goto(f"{dashboard.url}/learn")
    press(settle(page), "About as well as Prior, or worse")
    expect(page.get_by_text(re.compile(r"^1 of \d+ questions answered"))).to_be_visible()
    graph = Graph(press(go_to(page, "Sandbox"), "Empty"))
    graph.press("Add node")
    graph.click([0.4, 0.4])
    assert len(graph.read("scene.sketch.nodes")) == 1
    graph.press("Undo")
    assert graph.read("scene.sketch.nodes") == []


def test_work_that_does_not_fit_waits_its_turn_and_the_page_says_so(hosted, plugin, new_tab):
    hungry = new_tab(f"{hosted.url}/compare?data=karate&methods=hungry&fractions=0.5&folds=2")
    expect(control(hungry, "running_fold")).to_be_visible()
    while not plugin.with_name("begun").exists():
        hungry.wait_for_timeout(50)
    try:
        in_page = new_tab(f"{hosted.url}/?data=airlines")
        in_task = new_tab(f"{hosted.url}/compare?data=airlines&methods=wvrn&fractions=0.5&folds=2")
        for page in (in_page, in_task):
            expect(page.get_by_text(progress.WAITING)).to_be_in_viewport()
        expect(hungry.get_by_text(progress.WAITING)).to_have_count(0)
    finally:
        plugin.with_name("enough").touch()
    for page, table in ((in_page, "scoreboard"), (in_task, "results")):
        expect(page.locator(f"table.{table}").first).to_be_visible()
        expect(settle(page).get_by_text(progress.WAITING)).to_have_count(0)
