"""The host names that the server answers to.

A foreign web page can point its own name at this machine (DNS rebinding), and the browser then lets it read the
answers. Its requests still carry that name. Streamlit's `server.allowedHosts` guards only Streamlit's own WebSocket.
"""

import os
import re
import socket
from fnmatch import fnmatchcase
from functools import cache
from ipaddress import ip_address

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mlviz.core.locations import HOSTS_VARIABLE

REFUSAL = (
    "This mlviz server answers only to its own machine's names, and not to {name}.\n"
    "If that name is yours, as behind a proxy, start it with --allow-host {name}\n"
    f"or set {HOSTS_VARIABLE}={{name}}\n"
)


def host_name(host: str) -> str:
    """The name in a Host header or an address, or "" if there is none.

    >>> [host_name(each) for each in ("Example.org.:8501", "[::1]:80", "https://lab.org/", "me@localhost")]
    ['example.org', '::1', 'lab.org', '']
    """
    found = re.fullmatch(r"(?:https?://)?(?:\[([\da-f:.]+)\]|([\w.*-]+))(?::\d+)?/?", host.strip().lower(), re.ASCII)
    return (found[1] or found[2]).rstrip(".") if found else ""


def is_allowed(name: str) -> bool:
    """Whether the server answers a request that has this name in its Host header."""
    if _is_loopback(name) or any(fnmatchcase(name, pattern) for pattern in _given_names()):
        return True
    try:
        ip_address(name)
    except ValueError:
        return name in _own_names()
    # No name is looked up for an address, and a container does not know the one by which it is reached.
    return not _is_loopback(_listening_address())


def is_own_origin(origin: str) -> bool:
    """Whether a page from this origin is the server's own. A bare `*` is no name, and would let in any web page."""
    name = host_name(origin)
    patterns = _given_names() - {"*"}
    return any(fnmatchcase(name, pattern) for pattern in patterns) or name in _own_names()


def _listening_address() -> str:
    return st.get_option("server.address") or "0.0.0.0"


def _given_names() -> set[str]:
    given = [
        *os.environ.get(HOSTS_VARIABLE, "").split(","),
        *st.get_option("server.allowedHosts"),
        _listening_address(),
        st.get_option("browser.serverAddress"),
    ]
    return set(map(host_name, given)) - {""}


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


@cache
def _own_names() -> set[str]:
    name = socket.gethostname().lower()
    return {name, name.partition(".")[0], name.partition(".")[0] + ".local", socket.getfqdn().lower()}


def with_host_check(app: ASGIApp) -> ASGIApp:
    """Middleware for every page, file and WebSocket."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_allowed(name := host_name(Headers(scope=scope).get("host", ""))):
            if scope["type"] == "websocket":
                _vouch_for_origin(MutableHeaders(scope=scope))
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(REFUSAL.format(name=name or "NAME"), 403)(scope, receive, send)

    return respond


def _vouch_for_origin(headers: MutableHeaders) -> None:
    """Make Origin agree with Host again, where a proxy has rewritten Host alone.

    Streamlit would refuse the WebSocket, and its `server.corsAllowedOrigins` takes no `*` in a name.
    """
    origin = headers.get("origin", "")
    if is_own_origin(origin):
        scheme = origin.partition("://")[0]
        headers["origin"] = f"{scheme}://{headers['host']}"
