"""A drag, a pick and an edit in Safari's engine, through nginx. Playwright cannot drive Debian's WebKitGTK."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlparse

import pytest
from selenium import webdriver
from selenium.common import JavascriptException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

import mlviz
from benchmarks.browser import PATIENCE, server
from mlviz.projects.shelf import Shelf

# Its location is the one in docs/hosting.md.
NGINX = """
daemon off; master_process off; pid pid; events {}
http {
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {
    listen 127.0.0.1:%d;
    location / {
      proxy_pass %s;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
      proxy_read_timeout 1d;
      client_max_body_size 1000m;
    }
  }
}
"""
PARTS = """
const inside = (key, selector) =>
  document.querySelector(`.st-key-${key} .stBidiComponentIsolated`).shadowRoot.querySelector(selector);
const text = (selector) => document.querySelector(selector).textContent;
const isAtRest = document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning";
"""
HIDDEN_NODE = """
const { player } = inside("graph_player", ".player");
const place = player.scene.atlas.ranking.find((place) => !player.scene.known[place]);
const box = inside("graph_player", "canvas").getBoundingClientRect();
const [x, y] = player.viewports()[0].toPixels(player.network.position(place));
return [box.x + x, box.y + y, player.scene.atlas.names[place]];
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def programs(unavailable):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = {name: shutil.which(name, path=path) for name in ("nginx", "Xvfb", "WebKitWebDriver")}
    if not all(found.values()):
        unavailable("install nginx, xvfb and webkit2gtk-driver to run the WebKit test")
    return found


@pytest.fixture
def address(programs, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with server() as dashboard:
        (tmp_path / "nginx.conf").write_text(NGINX % (port, dashboard.url))
        with running(programs["nginx"], "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"):
            WebDriverWait(None, PATIENCE / 1000, 0.1).until(lambda _: (tmp_path / "pid").exists())
            yield f"http://127.0.0.1:{port}"
        assert "Traceback" not in dashboard.output()


@pytest.fixture
def webkit(programs, address):
    with running(programs["Xvfb"], "-displayfd", "1", "-screen", "0", "1440x1000x24", stdout=subprocess.PIPE) as screen:
        environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().decode().strip()}"}
        service = webdriver.WebKitGTKService(programs["WebKitWebDriver"], env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            driver.set_window_size(1440, 1000)
            yield driver


def until(driver, expression, *arguments):
    def value(_):
        with suppress(JavascriptException):  # a part is not there yet
            return driver.execute_script(f"{PARTS} return {expression}", *arguments)

    return WebDriverWait(driver, PATIENCE / 1000, 0.1).until(value, expression)


def mouse(driver, *places, press=False, release=False):
    actions = ActionBuilder(driver, duration=20)
    for number, place in enumerate(places):
        actions.pointer_action.move_to_location(*map(round, place))
        if press and not number:
            actions.pointer_action.pointer_down()
    if release:
        actions.pointer_action.pointer_up()
    actions.perform()


def in_address(driver, name):
    until(driver, "isAtRest && new URLSearchParams(location.search).has(arguments[0])", name)
    return parse_qs(urlparse(driver.current_url).query)[name][0]


def test_a_drag_a_pick_and_an_edit(webkit, address):
    webkit.get(f"{address}/?data=airlines&graph_step=10")
    before = until(webkit, "isAtRest && inside('graph_player', '.player').dataset.step && text('.scoreboard')")
    track = until(webkit, "inside('beta', 'input').getBoundingClientRect().toJSON()")
    way = [(track["x"] + share * track["width"], track["y"] + track["height"] / 2) for share in (0.5, 0.3, 0.1)]
    mouse(webkit, *way, press=True)
    until(webkit, "text('.scoreboard') !== arguments[0]", before)
    assert "beta" not in webkit.current_url  # the figures came through the channel, with the mouse still down
    mouse(webkit, release=True)
    beta = float(in_address(webkit, "beta"))
    (result,) = mlviz.evaluate(mlviz.load("airlines"), "scrn", folds=1, beta=beta)
    assert beta < 0.15
    until(webkit, "text('.scoreboard').includes(arguments[0])", f"{result.mean('micro_f1'):.3f}")

    *place, name = webkit.execute_script(PARTS + HIDDEN_NODE)
    mouse(webkit, place, press=True, release=True)
    assert until(webkit, "isAtRest && text('.mlviz-name')") == name

    webkit.get(f"{address}/predict?data=airlines&predict_method=wvrn")
    name = until(webkit, "isAtRest && text('.desk').includes('were hidden') && text('.desk .mlviz-name')")
    webdriver.ActionChains(webkit).send_keys("a").perform()
    project = Shelf.usual().open(in_address(webkit, "project"))
    assert [project.data.names[node] for node in project.history.decided] == [name]
