"""A random cookie, by which a browser's list of projects is told from another's."""

import secrets

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mlviz.core.arrays import digest

COOKIE = "mlviz_browser"
SECONDS_KEPT = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


def browser_id() -> str:
    """A browser that refuses cookies gets a list that lasts as long as its tab."""
    return st.context.cookies.get(COOKIE) or secrets.token_hex(16)


def author(browser: str) -> str:
    """What stands for a browser in a project's history. The cookie itself would give its other projects away."""
    return digest("author", browser)[:12]


def with_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware that sets the cookie with each page."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in (request := HTTPConnection(scope)).headers.get("accept", ""):
            return await app(scope, receive, send)
        carrier = Response()
        carrier.set_cookie(COOKIE, request.cookies.get(COOKIE) or secrets.token_hex(16), SECONDS_KEPT, httponly=True)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"set-cookie", carrier.headers["set-cookie"].encode())]
            await send(message)

        return await app(scope, receive, send_with_cookie)

    return respond
