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


async def _send(socket: WebSocket, source: Channel) -> None:
    loop, has_news = asyncio.get_running_loop(), asyncio.Event()
    sent: dict[str, Any] = {}
    packers: dict[str, Packer] = defaultdict(Packer)

    def wake() -> None:
        loop.call_soon_threadsafe(has_news.set)

    with source.changed:
        source.watchers.add(wake)
    try:
        while True:
            has_news.clear()
            news = {topic: value for topic, value in source.latest.items() if sent.get(topic) is not value}
            sent |= news
            for topic, value in news.items():
                # The topic goes first, since the browser needs it to know which arrays the packet may refer to.
                await socket.send_bytes(f"{topic}\n".encode() + packers[topic].pack(value))
            await has_news.wait()
    except (WebSocketDisconnect, RuntimeError):  # the tab closed in the middle
        return
    finally:
        with source.changed:
            source.watchers.discard(wake)


async def _answer_moves(source: Channel, has_moved: asyncio.Event) -> None:
    while await has_moved.wait():
        has_moved.clear()
        if not source.preview:
            continue
        update = source.start_update(source.moved_at)
        try:
            with suppress(Outdated, DataError, MemoryError):  # a refusal shows on release, when the page runs
                await asyncio.to_thread(source.preview, update)
        except asyncio.CancelledError:  # the tab closed, and the thread must stop too
            if source.update is update:
                source.update = None
            raise


async def _serve(socket: WebSocket) -> None:
    if not (source := _channels.get(socket.path_params["token"])):
        await socket.close()
        return
    await socket.accept()
    has_moved = asyncio.Event()
    async with asyncio.TaskGroup() as group:
        tasks = group.create_task(_send(socket, source)), group.create_task(_answer_moves(source, has_moved))
        async for move in socket.iter_json():
            source.hear(move["name"], move["value"], move["at"])
            has_moved.set()
        for task in tasks:
            task.cancel()


ROUTE = WebSocketRoute("/{base:path}_channel/{token}", _serve)
