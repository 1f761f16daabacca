"""What a run does differently from a baseline: the nodes that it mends and those that it breaks."""

from dataclasses import replace

import numpy as np

from mlviz.core.arrays import Ints
from mlviz.figures.frames import BROKEN, MENDED, RIGHT, Frame
from mlviz.figures.run import Run
from mlviz.figures.scene import Panel


class Changes:
    """One method's `run` against its `baseline` run, step by step and end to end.

    A node is mended if all its labels are right now and were not, and broken the other way round. Only nodes that both
    runs score count.
    """

    def __init__(self, run: Run, baseline: Run) -> None:
        self.run = run
        self.baseline = baseline
        self._found: dict[tuple[int, int], Ints] = {}
        self._frames: dict[tuple[int, int], Frame] = {}

    def baseline_metrics(self, step: int | None) -> dict[str, float] | None:
        """Those that the run's own at this step are held against, once both are there."""
        numbers = self._numbers(step)
        return numbers and self.baseline.record.steps[numbers[1]]

    def counts(self, step: int | None) -> tuple[int, int] | None:
        """How many nodes were mended, and how many broken."""
        numbers = self._numbers(step)
        if numbers is None or self.run.trial.answers.incomplete:
            return None
        found = self._of_all_nodes(numbers)
        return int(np.count_nonzero(found == MENDED)), int(np.count_nonzero(found == BROKEN))

    @property
    def panel(self) -> Panel:
        """The run's, with the changes marked."""
        panel = self.run.panel
        if self.run.trial.answers.incomplete:
            return panel
        return replace(panel, frames=[frame and self._marked(frame, step) for step, frame in enumerate(panel.frames)])

    @property
    def baseline_panel(self) -> Panel:
        """It has its own known nodes, since the labeled fraction may have moved."""
        panel = self.baseline.panel
        known = self.baseline.trial.split.train[self.baseline.nodes]
        return replace(panel, title=f"Baseline: {panel.title}", known=known)

    def _numbers(self, step: int | None) -> tuple[int, int] | None:
        own = self.run.record.number_for(step)
        other = self.baseline.record.number_for(None if own == self.run.record.last else own)
        return None if own is None or other is None else (own, other)

    def _marked(self, frame: Frame, step: int) -> Frame:
        numbers = self._numbers(step)
        if numbers is None:
            return frame
        if numbers not in self._frames:  # as the same object, it is not sent again
            self._frames[numbers] = replace(frame, changes=self._of_all_nodes(numbers)[self.run.nodes])
        return self._frames[numbers]

    def _of_all_nodes(self, numbers: tuple[int, int]) -> Ints:
        if numbers not in self._found:
            now, before = self.run.verdicts(numbers[0]), self.baseline.verdicts(numbers[1])
            found = np.zeros(len(now), np.uint8)
            found[(now == RIGHT) & (before > RIGHT)] = MENDED
            found[(now > RIGHT) & (before == RIGHT)] = BROKEN
            self._found[numbers] = found
        return self._found[numbers]
