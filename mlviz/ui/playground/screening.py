"""Computes and publishes the Playground's picture and figures, what is on screen first.

A rerun and a slider's preview both come through here, so that the figures under the hand are those at rest.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import streamlit as st

from mlviz.core import progress
from mlviz.core.cache import cached, key_of
from mlviz.core.dataset import Dataset
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings, parameters_of
from mlviz.figures.frames import slice_count
from mlviz.figures.palette import Palette
from mlviz.figures.reel import Drawing, Reel
from mlviz.figures.scene import Scene, View
from mlviz.figures.wire import Bulk
from mlviz.graph.subgraph import Subgraph
from mlviz.methods.base import Method
from mlviz.ui.live.channel import Channel, Update
from mlviz.ui.playground.figures import Earlier, Figures

PLAYER = "graph"
MOST_SCORES_AT_ONCE = 20_000  # with no more, all steps of all methods cost less than a frame
MOST_AUTOPLAYED = 200_000  # nodes; more have been seen step by step as they were computed
QUICK_SECONDS = 0.02  # what is done this soon is shown together
LINGER_SECONDS = 0.12  # the other steps wait for the hand to rest this long


@dataclass
class Memory:
    """What a visitor's Playground keeps between runs, while the page and the data stay."""

    owner: object
    subject: object = None
    """The nodes and methods that the picture shows."""
    reels: dict[Method, tuple[object, Reel]] = field(default_factory=dict)
    earlier: Earlier = field(default_factory=Earlier)

    @classmethod
    def of(cls, channel: Channel, data: Dataset) -> "Memory":
        if "playground" not in st.session_state or st.session_state["playground"].owner != (channel.token, data.digest):
            st.session_state["playground"] = cls((channel.token, data.digest))
        return st.session_state["playground"]


@dataclass(frozen=True)
class Screening:
    data: Dataset
    subgraph: Subgraph
    drawn: Sequence[Method]
    methods: Sequence[Method]
    """All that are scored."""
    view: View
    figures: Figures
    memory: Memory

    @property
    def step(self) -> int | None:
        """The view's step, if the picture has steps."""
        return self.view.step if any(method.has_steps for method in self.drawn) else None

    def show(self, settings: Settings, update: Update) -> None:
        outer = copy_context()

        def listener(activity: str, fraction_done: float) -> None:
            update.check()
            outer.run(progress.report, activity, fraction_done)

        with progress.listening(listener):
            for topics in self._publications({method: self._reel(method, settings) for method in self.methods}, update):
                update.publish(topics | {PLAYER: topics[PLAYER] | {"movedAt": update.at}})

    def _publications(self, reels: Mapping[Method, Reel], update: Update) -> Iterator[dict[str, Any]]:
        subject = self.subgraph.cache_key, tuple(self.drawn)
        is_new, self.memory.subject = subject != self.memory.subject, subject
        if is_new:
            yield self._topics(reels)
        is_small = self.data.labels.size <= MOST_SCORES_AT_ONCE
        drawn, others = [reels[each] for each in self.drawn], [reels[each] for each in reels if each not in self.drawn]
        shown_at = time.monotonic()
        for _ in zip_longest(*(reel.roll(self.step, every=is_small or is_new) for reel in drawn)):
            if any(reel.is_slow for reel in drawn):
                yield self._topics(reels)
        for reel in others:
            if not (reel.record.is_complete or is_small) and time.monotonic() - shown_at > QUICK_SECONDS:
                yield self._topics(reels)
                shown_at = time.monotonic()
            _finish(reel, update)
        yield self._topics(reels)
        update.pause(LINGER_SECONDS * bool(update.channel.moves))
        for reel in drawn:
            _finish(reel, update)
        yield self._topics(reels, every_step=True)

    def _reel(self, method: Method, settings: Settings) -> Reel:
        trial, nodes = single_trial(self.data, method, settings), self.subgraph.nodes
        has_all_labels = slice_count(len(nodes), self.data.n_labels) == self.data.n_labels
        drawing = Drawing(nodes, None if has_all_labels else self.view.focus) if method in self.drawn else None
        key = key_of(trial), drawing and (self.subgraph.cache_key, drawing.focus)
        kept = {each: self.memory.reels[each] for each in self.methods if each in self.memory.reels}
        if method not in kept or kept[method][0] != key:
            kept[method] = key, Reel(trial, drawing)
        self.memory.reels = kept
        return kept[method][1]

    def scene(self, settings: Settings) -> Scene:
        """With every step."""
        reels = [self._reel(method, settings) for method in self.drawn]
        for reel in reels:
            for _ in reel.roll(None, every=True):
                pass
        return self._scene(reels)

    def _scene(self, drawn: Sequence[Reel]) -> Scene:
        known = drawn[0].trial.split.train[self.subgraph.nodes]
        return Scene(self.data, self.subgraph, Palette.of_labels(self.data), [reel.panel for reel in drawn], known)

    def _topics(self, reels: Mapping[Method, Reel], every_step: bool = False) -> dict[str, Any]:
        drawn, n_drawn = [reels[method] for method in self.drawn], len(self.subgraph.nodes)
        message = self._scene(drawn).message(
            explores=True,
            autoplay=n_drawn <= MOST_AUTOPLAYED and self.view.node is None,
            directory=_directory(self.data) if n_drawn < self.data.n_nodes else None,
            previewed=list({each.name for method in reels for each in parameters_of(method)}),
        )
        last = max(max(reel.record.steps, default=0) for reel in drawn)
        if every_step:
            steps = [*range(last), None]
        elif all(reel.record.number_for(self.step) is not None for reel in drawn):
            has_ended = all(reel.record.last is not None for reel in drawn)
            steps = [None if self.step is None or (has_ended and self.step >= last) else self.step]
        else:
            steps = [last or None]
        return {PLAYER: message, **self.figures.topics(list(reels.values()), steps)}


@cached
def _directory(data: Dataset) -> Bulk:
    return Bulk(data.names)


def _finish(reel: Reel, update: Update) -> None:
    for _ in reel.roll(None, every=True):
        update.check()
