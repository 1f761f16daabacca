"""A websocket to each tab, beside Streamlit's.

Through Streamlit, a picture would travel whole on every rerun, and a slider's move would wait for the page to be
redrawn. Here the browser gets the newest value of each topic, less the arrays that it has, and a page can answer
moves without a rerun.
"""

import asyncio
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from contextvars import copy_context
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.figures.wire import Packer
from mlviz.ui.shared.state import Session, session

PATIENCE_SECONDS = 1.5  # how long work that has shown nothing may go on after a newer move
PIECE_BYTES = 2**19  # proxies cap a message: JupyterHub's at 10 MiB, and some at 1 MiB
UNKNOWN_TOKEN = 4404  # a close code, as in channel.js

# A token is known only to its tab, which keeps a visitor's data from all others.
_channels: WeakValueDictionary[str, "Channel"] = WeakValueDictionary()


class Outdated(Exception):
    """A control has moved since this work began."""


class Channel:
    def __init__(self, page: str) -> None:
        self.page, self.token = page, secrets.token_urlsafe()
        self.latest: dict[str, Any] = {}
        self.preview: Callable[[Update], None] | None = None
        """Shows the page with the moves that it has not been rerun for. It runs in a thread without Streamlit."""
        self.moves: dict[str, tuple[Any, float]] = {}
        """The last value of each slider or other previewed control, and its time by the browser's clock."""
        self.update: Update | None = None
        self.changed = threading.Condition()
        self.watchers: set[Callable[[], object]] = set()
        _channels[self.token] = self

    @property
    def moved_at(self) -> float:
        return max((at for _, at in self.moves.values()), default=0)

    def moves_since(self, moment: float) -> dict[str, Any]:
        return {name: value for name, (value, at) in self.moves.items() if at > moment}

    def publish(self, topics: Mapping[str, Any]) -> None:
        with self.changed:
            self.latest = {**self.latest, **topics}
            for wake in self.watchers:
                wake()

    def start_update(self, at: float) -> "Update":
        """For work on the moves made until `at`. It ends the earlier updates, unless it is outdated itself."""
        update = Update(self, at)
        with self.changed:
            if at >= max(self.moved_at, self.update.at if self.update else 0):
                self.update = update
        return update

    def hear(self, name: str, value: Any, at: float) -> None:
        with self.changed:
            self.moves = {**self.moves, name: (value, at)}
            self.changed.notify_all()


class Update:
    """One computation of a page's topics. Only the newest may publish, so no stale result replaces a newer."""

    def __init__(self, channel: Channel, at: float) -> None:
        self.channel, self.at = channel, at
        self._protected_until = time.monotonic() + PATIENCE_SECONDS

    def check(self) -> None:
        """Raise if outdated. During a drag, each update is first given time to publish one result."""
        is_outdated = self.channel.moved_at > self.at and time.monotonic() >= self._protected_until
        if is_outdated or self.channel.update is not self:
            raise Outdated

    def publish(self, topics: Mapping[str, Any]) -> None:
        with self.channel.changed:
            if self.channel.update is not self:
                raise Outdated
            self.channel.publish(topics)
        self._protected_until = 0

    def pause(self, seconds: float) -> None:
        """Go on only if no slider moves for this long."""
        with self.channel.changed:
            self.channel.changed.wait_for(lambda: self.channel.moved_at > self.at, seconds)
        self.check()

    def while_current(self, visitor: Session | None = None) -> AbstractContextManager[None]:
        """End the work inside at its next progress report once it is outdated, or the `visitor` has left the page."""
        outer = copy_context()

        def listener(activity: str, fraction_done: float) -> None:
            self.check()
            if visitor and visitor.page != self.channel.page:
                raise Outdated
            outer.run(progress.report, activity, fraction_done)

        return progress.listening(listener)


def channel() -> Channel:
    """This tab's, for as long as it stays on one page."""
    if "channel" not in st.session_state or st.session_state["channel"].page != session().page:
        st.session_state["channel"] = Channel(session().page)
    return st.session_state["channel"]


class _Connection:
    """One socket of a channel.

    A topic's packet goes out in pieces, followed by the text `{"topic": name}`. The browser sends moves, and may send
    `{"question": n}`. That gets `{"answer": n}` once its earlier moves are previewed, and all news is out.
    """

    def __init__(self, socket: WebSocket, source: Channel) -> None:
        self.socket = socket
        self.source = source
        self.has_news = asyncio.Event()
        self.has_moved = asyncio.Event()
        self.is_previewing = False
        self.question: int | None = None
        self.sent: dict[str, Any] = {}
        self.packers: dict[str, Packer] = defaultdict(Packer)

    async def listen(self) -> None:
        async for message in self.socket.iter_json():
            if "question" in message:
                self.question = message["question"]
                self.has_news.set()
            else:
                self.source.hear(message["name"], message["value"], message["at"])
                self.has_moved.set()

    async def keep_sending(self) -> None:
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, self.has_news.set)
        with self.source.changed:
            self.source.watchers.add(wake)
        try:
            while True:
                self.has_news.clear()
                await self._send_news()
                await self.has_news.wait()
        except (WebSocketDisconnect, RuntimeError):  # the tab closed in the middle
            return
        finally:
            with self.source.changed:
                self.source.watchers.discard(wake)

    async def _send_news(self) -> None:
        question = None
        if not (self.is_previewing or self.has_moved.is_set()):
            question = self.question
            self.question = None
        for topic, value in self.source.latest.items():
            if self.sent.get(topic) is value:
                continue
            self.sent[topic] = value
            packet = self.packers[topic].pack(value)
            for start in range(0, len(packet), PIECE_BYTES):
                await self.socket.send_bytes(packet[start : start + PIECE_BYTES])
            await self.socket.send_json({"topic": topic})
        if question is not None:
            await self.socket.send_json({"answer": question})

    async def keep_previewing(self) -> None:
        while await self.has_moved.wait():
            self.has_moved.clear()
            self.is_previewing = True
            await self._preview()
            self.is_previewing = False
            self.has_news.set()

    async def _preview(self) -> None:
        source = self.source
        if not source.preview:
            return
        update = source.start_update(source.moved_at)
        try:
            with suppress(Outdated, DataError, MemoryError):  # a refusal shows on release, when the page runs
                await asyncio.to_thread(source.preview, update)
        except asyncio.CancelledError:  # the tab closed, and the thread must stop too
            if source.update is update:
                source.update = None
            raise


async def _serve(socket: WebSocket) -> None:
    await socket.accept()
    if not (source := _channels.get(socket.path_params["token"])):
        await socket.close(UNKNOWN_TOKEN)
        return
    connection = _Connection(socket, source)
    async with asyncio.TaskGroup() as group:
        sending = group.create_task(connection.keep_sending())
        previewing = group.create_task(connection.keep_previewing())
        await connection.listen()
        sending.cancel()
        previewing.cancel()


ROUTE = WebSocketRoute("/{base:path}_channel/{token}", _serve)
