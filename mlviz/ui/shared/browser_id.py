"""A random id, by which a browser's projects, pins and edits are told from another's. A cookie carries it."""

import re
import secrets
from typing import Any

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mlviz.core.arrays import digest

COOKIE = "mlviz_browser"
SECONDS_KEPT = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


def browser_id() -> str:
    """Without the cookie, a new one. `stored_id.py` then looks for an earlier one in the browser's storage."""
    return st.context.cookies[COOKIE] if has_cookie() else secrets.token_hex(16)


def has_cookie() -> bool:
    return is_id(st.context.cookies.get(COOKIE))


def is_id(text: Any) -> bool:
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{32}", text))


def author(browser: str) -> str:
    """What stands for a browser in a project's history. The cookie itself would give its other projects away."""
    return digest("author", browser)[:12]


def with_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware that sets the cookie with each page."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in (request := HTTPConnection(scope)).headers.get("accept", ""):
            return await app(scope, receive, send)
        browser = request.cookies.get(COOKIE)
        if not is_id(browser):
            browser = secrets.token_hex(16)
        cookie = f"{COOKIE}={browser}; Max-Age={SECONDS_KEPT}; Path=/; HttpOnly; {_rule_for_frames()}"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"set-cookie", cookie.encode())]
            await send(message)

        return await app(scope, receive, send_with_cookie)

    return respond


def _rule_for_frames() -> str:
    """The cookie goes into a frame on another site only where Streamlit's own, which uploads need, is set to."""
    if st.get_option("server.xsrfCookieSameSite").lower() != "none":
        return "SameSite=Lax"
    if st.get_option("server.xsrfCookiePartitioned"):
        return "SameSite=None; Secure; Partitioned"
    return "SameSite=None; Secure"
