"""Computes and publishes the Playground's picture and figures, what is on screen first.

A rerun and a slider's preview both come through here, so a drag shows the same figures as its release.
"""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import streamlit as st

from mlviz.core.arrays import Bools
from mlviz.core.cache import key_of
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.evaluation.comparison import redrawn
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings, parameters_of
from mlviz.figures.changes import Changes
from mlviz.figures.frames import slice_count
from mlviz.figures.run import Run, run_scene
from mlviz.figures.scene import Scene
from mlviz.graph.subgraph import Subgraph
from mlviz.methods.base import Method
from mlviz.methods.registry import find_methods
from mlviz.ui.live.channel import Channel, Outdated, Update
from mlviz.ui.live.task import Task, once
from mlviz.ui.live.view import View
from mlviz.ui.playground.control_curves import CurveStore
from mlviz.ui.playground.panels import BOARD, LastResults, MetricPanels
from mlviz.ui.shared.graph_player import directory
from mlviz.ui.shared.state import session

PLAYER = "graph"
QUICK_METHODS = "prior,wvrn"  # a few passes over the links, so they do not wait behind methods that may be slow
MOST_SCORES_AT_ONCE = 20_000  # with no more, all steps of all methods cost less than a frame
MOST_AUTOPLAYED = 200_000  # nodes; more have been seen step by step as they were computed
QUICK_SECONDS = 0.02  # what is done this soon is shown together
LINGER_SECONDS = 0.12  # the other steps are computed once the slider has rested this long
REST_SECONDS = 0.4  # and other draws of known nodes after this long


@dataclass
class RunStore:
    """What a visitor's Playground keeps between reruns, while the page and the data stay."""

    owner: object
    curves: CurveStore
    subject: object = None
    """The nodes and methods that the picture shows."""
    runs: dict[Method, tuple[object, Run]] = field(default_factory=dict)
    baseline_runs: dict[Method, tuple[object, Run]] = field(default_factory=dict)
    changes: dict[Method, Changes] = field(default_factory=dict)
    last: LastResults = field(default_factory=LastResults)

    @classmethod
    def of(cls, channel: Channel, data: Dataset) -> "RunStore":
        if "playground" not in st.session_state or st.session_state["playground"].owner != (channel.token, data.digest):
            st.session_state["playground"] = cls((channel.token, data.digest), CurveStore.of(data))
        return st.session_state["playground"]


@dataclass(frozen=True)
class Publisher:
    data: Dataset
    subgraph: Subgraph
    drawn: Sequence[Method]
    methods: Sequence[Method]
    """All that are scored."""
    view: View
    panels: MetricPanels
    store: RunStore
    baseline: Settings | None = None
    has_baseline_beside: bool = False

    @property
    def step(self) -> int | None:
        """The view's step, if the picture has steps."""
        return self.view.step if any(method.has_steps for method in self.drawn) else None

    def fade_outdated(self, settings: Settings, update: Update) -> None:
        """Before `show`, after a menu has changed the settings. A slider's move fades the figures in the browser."""
        runs = {method: self._run(method, settings) for method in self.methods}
        is_missing = any(runs[each].record.number_for(self.step) is None for each in self.drawn)
        if is_missing and self.data.labels.size > MOST_SCORES_AT_ONCE:
            self._show_figures(runs, update)

    def show(self, settings: Settings, update: Update) -> None:
        with update.while_current():
            for topics in self._publications({method: self._run(method, settings) for method in self.methods}, update):
                update.publish(topics | {PLAYER: topics[PLAYER] | {"movedAt": update.at}})

    def redraw(self, settings: Settings, update: Update) -> None:
        """After `show`: try other known nodes in the background, and then mark the leads that hold."""
        runs, visitor = {method: self._run(method, settings) for method in self.methods}, session()

        def work() -> None:
            with suppress(Outdated), update.while_current(visitor):
                update.pause(REST_SECONDS)
                for run in runs.values():
                    try:
                        run.record.draws = redrawn(run.trial)
                    except Outdated:
                        return
                    except Exception as error:  # no page run is left to show it
                        logging.getLogger(__name__).exception("Other draws of %s failed", run.trial.method.title)
                        run.record.failure = str(error) if isinstance(error, DataError) else "See the server's log."
                        break
                update.publish({BOARD: self._topics(runs, every_step=True)[BOARD]})

        if any(run.record.draws is None for run in runs.values()):
            Task(once(work)).start()

    def _show_figures(self, runs: Mapping[Method, Run], update: Update) -> None:
        update.publish({topic: html for topic, html in self._topics(runs).items() if topic != PLAYER})

    def _publications(self, runs: Mapping[Method, Run], update: Update) -> Iterator[dict[str, Any]]:
        subject = self.subgraph.cache_key, tuple(self.drawn)
        is_new, self.store.subject = subject != self.store.subject, subject
        if is_new:
            yield self._topics(runs)
        for changes in self._changes(runs).values():
            _finish(changes.baseline, update)
        is_small = self.data.labels.size <= MOST_SCORES_AT_ONCE
        drawn, others = [runs[each] for each in self.drawn], [runs[each] for each in runs if each not in self.drawn]
        quick = [run for run in others if run.trial.method in find_methods(QUICK_METHODS)]
        may_be_slow = is_new or not is_small
        if may_be_slow and not any(run.trial.method.has_steps or run.record.is_complete for run in drawn):
            for run in quick:
                _finish(run, update)
            self._show_figures(runs, update)
        shown_at = time.monotonic()
        for _ in zip_longest(*(run.advance(self.step, every=is_small or is_new) for run in drawn)):
            if any(run.is_slow for run in drawn):
                yield self._topics(runs)
        for run in dict.fromkeys([*quick, *others]):
            is_due = run not in quick or time.monotonic() - shown_at > QUICK_SECONDS
            if may_be_slow and is_due and not run.record.is_complete:
                yield self._topics(runs)
                shown_at = time.monotonic()
            _finish(run, update)
        yield self._topics(runs)
        update.pause(LINGER_SECONDS * bool(update.channel.moves))
        for run in drawn:
            _finish(run, update)
        yield self._topics(runs, every_step=True)

    def _run(self, method: Method, settings: Settings, is_baseline: bool = False) -> Run:
        trial = single_trial(self.data, method, settings)
        nodes = self.subgraph.nodes
        has_all_labels = slice_count(len(nodes), self.data.n_labels) == self.data.n_labels
        focus = None if has_all_labels else self.view.focus
        is_drawn = method in self.drawn
        key = key_of(trial), is_drawn and (self.subgraph.cache_key, focus)
        store = self.store
        # A baseline starts as the present run, and a method that a move does not change stays at its baseline's.
        known = dict(each[method] for each in (store.baseline_runs, store.runs) if method in each)
        run = known.get(key) or (Run(trial, nodes, focus) if is_drawn else Run(trial))
        earlier = store.baseline_runs if is_baseline else store.runs
        kept = {each: earlier[each] for each in self.methods if each in earlier} | {method: (key, run)}
        if is_baseline:
            store.baseline_runs = kept
        else:
            store.runs = kept
        return run

    @cached_property
    def _baseline_runs(self) -> dict[Method, Run]:
        if self.baseline is None:
            self.store.baseline_runs = {}
            return {}
        return {method: self._run(method, self.baseline, is_baseline=True) for method in self.methods}

    def _changes(self, runs: Mapping[Method, Run]) -> dict[Method, Changes]:
        """Of each run against its baseline, if one is held."""
        found = {}
        for method in runs.keys() & self._baseline_runs.keys():
            pair = runs[method], self._baseline_runs[method]
            kept = self.store.changes.get(method)
            found[method] = kept if kept and (kept.run, kept.baseline) == pair else Changes(*pair)
        self.store.changes = found
        return found

    def scene(self, settings: Settings) -> Scene:
        """With every step."""
        runs = {method: self._run(method, settings).finish() for method in self.drawn}
        for changes in self._changes(runs).values():
            changes.baseline.finish()
        return self._scene(runs, self._changes(runs))

    def _scene(self, runs: Mapping[Method, Run], changes: Mapping[Method, Changes]) -> Scene:
        scene = replace(run_scene([runs[each] for each in self.drawn], self.subgraph), selected=self._selected)
        if not changes:
            return scene
        panels = [changes[method].panel for method in self.drawn]
        if self.has_baseline_beside:
            panels.append(changes[self.drawn[0]].baseline_panel)
        return replace(scene, panels=panels)

    @cached_property
    def _selected(self) -> Bools | None:
        return None if self.panels.selected is None else self.panels.selected[self.subgraph.nodes]

    def _topics(self, runs: Mapping[Method, Run], every_step: bool = False) -> dict[str, Any]:
        drawn = [runs[method] for method in self.drawn]
        changes = self._changes(runs)
        scene = self._scene(runs, changes)
        message = scene.message(
            explores=True,
            autoplay=len(self.subgraph.nodes) <= MOST_AUTOPLAYED and self.view.node is None,
            directory=directory(scene),
            previewed=list(
                {member.name for method in runs for each in parameters_of(method) for member in each.members(self.data)}
            ),
        )
        if every_step:
            steps = [*range(scene.last_step), None]
        elif all(run.record.number_for(self.step) is not None for run in drawn):
            steps = [scene.step_for(self.step)]
        else:
            steps = [scene.last_step or None]
        return {PLAYER: message, **self.panels.topics(list(runs.values()), changes, scene, steps)}


def _finish(run: Run, update: Update) -> None:
    for _ in run.advance():
        update.check()
