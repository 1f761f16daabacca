"""One method's run on one split, looked at step by step as far as anyone has asked."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlviz.core.arrays import Bools, Ints
from mlviz.evaluation.decisions import rule_text
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.playback import Moment, Record, moments
from mlviz.figures.frames import Frame, slice_count
from mlviz.figures.graph_scenes import panel_title
from mlviz.figures.scene import Panel

SLOW_SECONDS = 0.3  # for a step


@dataclass(frozen=True)
class Drawing:
    """Which nodes to make frames of, and the label that must be in them."""

    nodes: Ints
    focus: int | None = None


class Reel:
    """Two threads may roll one reel: they write the same things, and each replaces a table whole."""

    def __init__(self, trial: Trial, drawing: Drawing | None) -> None:
        self.trial, self.drawing = trial, drawing
        self.record = Record(trial.method)
        self.is_slow = False
        """Whether its steps take so long that each is worth showing as it ends."""
        self._frames: dict[int, Frame] = {}
        self._said: dict[int, NDArray[np.uint8]] = {}

    def roll(self, step: int | None, every: bool) -> Iterator[None]:
        """Run up to `step`, or with None to the end, and look at it or at `every` one. Yields after each look."""
        if self._has(step, every):
            return
        start = time.monotonic()
        for moment in moments(self.trial, self.drawing.nodes if self.drawing else self.trial.split.test):
            self.is_slow = moment.number > 0 and time.monotonic() - start > SLOW_SECONDS * moment.number
            if (every or self.is_slow or moment.number == step) and moment.number not in self.record.steps:
                self._look_at(moment)
                yield
                if self._has(step, every):
                    return
        if moment.number not in self.record.steps:
            self._look_at(moment)
        self.record.end(moment)
        yield

    def _has(self, step: int | None, every: bool) -> bool:
        return self.record.is_complete if every else self.record.number_for(step) is not None

    def _look_at(self, moment: Moment) -> None:
        number, n_tested = moment.number, len(self.trial.split.test)
        if self.drawing:
            self._frames = self._frames | {number: self._frame(moment, self.drawing)}
        self._said[number] = np.packbits(moment.decision.labels[:n_tested], axis=None)
        self.record.add(moment)

    def _frame(self, moment: Moment, drawing: Drawing) -> Frame:
        nodes, told, data = drawing.nodes, self.trial.setup.data, self.trial.answers
        width, is_known = slice_count(len(nodes), data.n_labels), told.known[nodes]
        frame = Frame.of(moment.scores, nodes, width, drawing.focus)
        frame.overwrite(is_known, Frame.of(told.labels[nodes[is_known]], None, width, drawing.focus))
        places, rows = moment.decided_among(nodes)
        truth = data.labels.take(nodes[places], axis=0), data.known[nodes[places]]
        return frame.judged(places, moment.decision.labels.take(rows, axis=0), *truth)

    def said(self, number: int) -> Bools:
        """Test nodes × labels: what the method predicted at a step that was looked at."""
        shape = len(self.trial.split.test), self.trial.answers.n_labels
        return np.unpackbits(self._said[number], count=shape[0] * shape[1]).reshape(shape).view(bool)

    @property
    def panel(self) -> Panel:
        has_ended, frames = self.record.last is not None, self._frames
        title = panel_title(self.trial.method, rule_text(self.trial.setup)) + " (computing…)" * (not frames)
        return Panel(title, [frames.get(number) for number in range(max(frames, default=-1) + 1)], has_ended)
