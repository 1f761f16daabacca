import sys
from http.client import HTTPConnection

from benchmarks.browser import server

UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="


def ask(dashboard, path, host, **headers):
    """The request goes to the test's own server on loopback, whatever name it carries."""
    connection = HTTPConnection(dashboard.url.removeprefix("http://"), timeout=60)
    connection.request("GET", path, headers={"Host": host, "Origin": f"http://{host}", **headers})
    answer = connection.getresponse()
    text = answer.read().decode() if answer.status == 403 else ""
    connection.close()
    return answer.status, text


def test_the_server_answers_only_to_its_own_names_and_those_it_was_given():
    with server([sys.executable, "-m", "mlviz", "--allow-host", "lab.test", "--allow-host", "*.team.test"]) as started:
        for host in ("localhost:1", "127.0.0.1", "[::1]:8501", "LAB.test:443", "a.team.test"):
            assert ask(started, "/predict", host)[0] == 200, host
            assert ask(started, "/_stcore/stream", host, **UPGRADE)[0] == 101, host
        for host in ("foreign.test", "localhost.foreign.test", "lab.test.foreign.test", "foreign.test@localhost", ""):
            for path in ("/", "/_stcore/health", "/media/file.csv"):
                status, text = ask(started, path, host)
                assert status == 403 and "--allow-host" in text, (host, path)
            assert ask(started, "/_stcore/stream", host, **UPGRADE)[0] == 403


def test_a_tabs_channel_refuses_a_foreign_name(visit, dashboard):
    page = visit("sandbox")
    with page.expect_websocket(lambda socket: "_channel/" in socket.url) as opened:
        page.reload()
    path = "/" + opened.value.url.split("/", 3)[3]
    assert [ask(dashboard, path, host, **UPGRADE)[0] for host in ("localhost", "foreign.test")] == [101, 403]
