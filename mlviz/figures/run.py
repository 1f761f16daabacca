"""One method's run on one split, step by step. The Playground, the lessons, the Sandbox and notebooks all draw it."""

import time
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mlviz.core import memory
from mlviz.core.arrays import Bools, Ints
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import rule_text
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import counted_pairs
from mlviz.evaluation.playback import Moment, Record, moments
from mlviz.figures.frames import NO_VERDICT, Frame, slice_count, verdicts
from mlviz.figures.palette import Palette
from mlviz.figures.scene import Panel, Scene, predicted_from
from mlviz.graph.subgraph import Subgraph

SLOW_SECONDS = 0.3  # for a step


class Run:
    """The metrics and predictions of the steps that have been asked for, and a frame of the drawn `nodes` for each.

    Two threads may advance one run: they write the same values, and each replaces a table whole.
    """

    def __init__(self, trial: Trial, nodes: Ints | None = None, focus: int | None = None) -> None:
        """The label in `focus` gets a slice of every pie, however low it scores."""
        self.trial, self.nodes, self.focus = trial, nodes, focus
        self.record = Record(trial.method)
        self.is_slow = False
        """Whether its steps take so long that each is worth showing as it ends."""
        self._frames: dict[int, Frame] = {}
        self._predicted: dict[int, NDArray[np.uint8]] = {}
        self._verdicts: dict[int, Ints] = {}
        values = trial.setup.pick(trial.method.parameters)
        if not values.get("tol"):  # or else it may end long before its last step
            self._check_memory(int(values.get("max_iter", 0)) + 1)

    def advance(self, step: int | None = None, every: bool = True) -> Iterator[None]:
        """Keep `every` step, or only `step`, where None is the last. Yields after each one that is kept."""
        if self._has(step, every):
            return
        start = time.monotonic()
        for moment in moments(self.trial, self.trial.split.test if self.nodes is None else self.nodes):
            self.is_slow = moment.number > 0 and time.monotonic() - start > SLOW_SECONDS * moment.number
            if (every or self.is_slow or moment.number == step) and moment.number not in self.record.steps:
                self._keep(moment)
                yield
                if self._has(step, every):
                    return
        if moment.number not in self.record.steps:
            self._keep(moment)
        self.record.end(moment)
        yield

    def finish(self) -> "Run":
        deque(self.advance(), maxlen=0)
        return self

    def metrics(self, step: int | None = None) -> dict[str, float]:
        """After a step that was kept, or at the end."""
        number = self.record.number_for(step)
        assert number is not None
        return self.record.steps[number]

    def predicted(self, number: int) -> Bools:
        """Test nodes × labels, after a step that was kept."""
        shape = len(self.trial.split.test), self.trial.answers.n_labels
        return np.unpackbits(self._predicted[number], count=shape[0] * shape[1]).reshape(shape).view(bool)

    def verdicts(self, number: int) -> Ints:
        """For every node, after a step that was kept. Only the test nodes have one."""
        if number not in self._verdicts:
            data, test = self.trial.answers, self.trial.split.test
            found = np.full(data.n_nodes, NO_VERDICT, np.uint8)
            tested = verdicts_on(data, test, self.predicted(number))
            found[test] = NO_VERDICT if tested is None else tested
            self._verdicts[number] = found
        return self._verdicts[number]

    @property
    def panel(self) -> Panel:
        has_ended, frames = self.record.last is not None, self._frames
        peeks = rule_text(self.trial.setup).startswith("true-count")
        title = self.trial.method.title + ", true count (peeks)" * peeks + " (computing…)" * (not frames)
        return Panel(title, [frames.get(number) for number in range(max(frames, default=-1) + 1)], has_ended)

    def _has(self, step: int | None, every: bool) -> bool:
        return self.record.is_complete if every else self.record.number_for(step) is not None

    def _check_memory(self, n_steps: int) -> None:
        n_labels, n_drawn = self.trial.answers.n_labels, 0 if self.nodes is None else len(self.nodes)
        n_scores = len(self.trial.split.test) * n_labels
        needed = memory.for_steps(n_steps, n_scores, n_drawn, slice_count(n_drawn, n_labels))
        memory.check(needed, f"Keeping {counted(n_steps, 'step')} of {self.trial.method.title}", "Take fewer steps")

    def _keep(self, moment: Moment) -> None:
        self._check_memory(len(self.record.steps) + 1)
        number, n_tested = moment.number, len(self.trial.split.test)
        if self.nodes is not None:
            self._frames = self._frames | {number: self._frame(moment, self.nodes)}
        self._predicted[number] = np.packbits(moment.decision.labels[:n_tested], axis=None)
        self.record.add(moment)

    def _frame(self, moment: Moment, nodes: Ints) -> Frame:
        told, data = self.trial.setup.data, self.trial.answers
        width, is_known = slice_count(len(nodes), data.n_labels), told.known[nodes]
        frame = Frame.of(moment.scores, nodes, width, self.focus)
        frame.overwrite(is_known, Frame.of(told.labels[nodes[is_known]], None, width, self.focus))
        places, rows = moment.decided_among(nodes)
        predicted = moment.decision.labels.take(rows, axis=0)
        return frame.judged(places, predicted, verdicts_on(data, nodes[places], predicted))


def verdicts_on(data: Dataset, nodes: Ints, predicted: Bools) -> Ints | None:
    """On the labels that are known of each node. Incomplete lists give none, since they rule no label out."""
    if data.incomplete:
        return None
    truth, pairs = data.labels.take(nodes, axis=0), counted_pairs(data, nodes)
    if pairs is None:
        return verdicts(predicted, truth) * data.known[nodes]
    return verdicts(predicted & pairs, truth & pairs) * pairs.any(axis=1)


@cached
def whole_run(trial: Trial) -> Run:
    """Every step, with every node drawn: for small graphs."""
    return Run(trial, np.arange(trial.answers.n_nodes)).finish()


def run_scene(runs: Sequence[Run], subgraph: Subgraph, palette: Palette | None = None) -> Scene:
    """Runs on one split, side by side."""
    data, known, panels = runs[0].trial.answers, runs[0].trial.split.train, [run.panel for run in runs]
    palette = palette or Palette.of_labels(data)
    return Scene(data, subgraph, palette, panels, known[subgraph.nodes], caption=predicted_from(known))
