"""An HTTP proxy on loopback, built like JupyterHub's: on Tornado, which caps a WebSocket's message at 10 MiB.

It serves the dashboard under a path, and rewrites Host as nginx does. `/course` is a page that frames the dashboard.
"""

import asyncio
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Thread

from tornado import httpclient, httpserver, netutil, web, websocket

PREFIX = "/user/ada/proxy/8501"
PASSED = "Accept", "Content-Type", "Cookie", "Origin", "X-Xsrftoken"


@dataclass
class WebProxy:
    behind: str
    port: int
    passes_channel: bool = True
    passes_own_cookie: bool = True
    """Whether the dashboard's cookie is passed on, beside Streamlit's."""
    channel_messages: list[int] = field(default_factory=list)
    """The size of each."""

    def url(self, host="127.0.0.1"):
        return f"http://{host}:{self.port}{PREFIX}"


class _Relay(websocket.WebSocketHandler):
    upstream = None

    def initialize(self, proxy):
        self.proxy = proxy
        self.is_channel = "_channel/" in self.request.path

    def passed_on(self, scheme, **options):
        headers = {name: self.request.headers[name] for name in PASSED if name in self.request.headers}
        if not self.proxy.passes_own_cookie:
            headers["Cookie"] = headers.get("Cookie", "").replace("mlviz_", "other_")
        url = self.proxy.behind.replace("http", scheme) + self.request.uri.removeprefix(PREFIX)
        return httpclient.HTTPRequest(url, self.request.method, headers, request_timeout=0, **options)

    async def get(self):
        if "Upgrade" not in self.request.headers:
            return await self.put()
        if self.is_channel and not self.proxy.passes_channel:
            return self.send_error(404)
        return await super().get()

    async def put(self):
        request = self.passed_on("http", body=self.request.body or None, follow_redirects=False)
        answer = await httpclient.AsyncHTTPClient().fetch(request, raise_error=False)
        self.set_status(answer.code)
        self.clear_header("Content-Type")
        for name, value in answer.headers.get_all():
            if name in ("Content-Type", "Set-Cookie"):
                self.add_header(name, value)
        self.finish(answer.body or None)

    def check_origin(self, _origin):
        return True  # the server behind decides

    def select_subprotocol(self, subprotocols):
        self.subprotocols = subprotocols
        return next(iter(subprotocols), None)

    async def open(self):
        try:
            self.upstream = await websocket.websocket_connect(
                self.passed_on("ws"), on_message_callback=self.on_answer, subprotocols=self.subprotocols or None
            )
        except (httpclient.HTTPError, OSError):
            self.close()

    def on_answer(self, message):
        if message is None:
            return self.close()
        if self.is_channel:
            self.proxy.channel_messages.append(len(message))
        return _write(self, message)

    def on_message(self, message):
        _write(self.upstream, message)

    def on_close(self):
        if self.upstream:
            self.upstream.close()


def _write(socket, message):
    with suppress(websocket.WebSocketClosedError):
        socket.write_message(message, binary=isinstance(message, bytes))


class _Course(web.RequestHandler):
    def get(self):
        self.write(f'<iframe src="{self.get_argument("framed")}" width="1400" height="860"></iframe>')


@contextmanager
def web_proxy_to(url):
    sockets = netutil.bind_sockets(0, "127.0.0.1")
    proxy = WebProxy(url, sockets[0].getsockname()[1])
    stop = Future()

    async def serve():
        server = httpserver.HTTPServer(web.Application([("/course", _Course), (".*", _Relay, {"proxy": proxy})]))
        server.add_sockets(sockets)
        await asyncio.wrap_future(stop)
        server.stop()

    thread = Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    try:
        yield proxy
    finally:
        stop.set_result(None)
        thread.join()
