"""What a method learned from a project at one moment. It holds still while the review goes on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.cache import cached
from mlviz.core.parameters import Setup
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.prediction import queues
from mlviz.prediction.cross_check import CrossCheck
from mlviz.prediction.predict import Prediction, can_predict, predict_with
from mlviz.prediction.review import Review, relabeled
from mlviz.prediction.shift import shift_warning
from mlviz.projects.history import BULK, History

_predicted = cached(predict_with)
_shift_warning = cached(shift_warning)


@dataclass(frozen=True)
class Opinion:
    """What the method said of one node without being told its labels."""

    setup: Setup
    labels: Bools
    scores: Floats
    is_reached: bool
    is_held_out: bool = False
    """Whether the node is known, and was hidden for the cross-check."""


@dataclass(frozen=True, eq=False)
class Training:
    history: History
    method: Method
    settings: Settings
    prediction: Prediction | None
    """None if no node had a label."""
    before: Prediction | None = None
    """The prediction that retraining replaced."""

    @classmethod
    def of(cls, history: History, method: Method, settings: Settings, before: Prediction | None = None) -> "Training":
        data = history.data
        prediction = _predicted(data, method, settings) if can_predict(data, method) else None
        return cls(history, method, settings, prediction, before)

    @property
    def step(self) -> int:
        return len(self.history.steps)

    @cached_property
    def setup(self) -> Setup:
        return self.settings.setup(self.history.data, self.method)

    @cached_property
    def review(self) -> Review:
        """As it stood then. Queues are made from this one, so that they have the same order after a reload."""
        return Review(self.history, self.prediction)

    @property
    def can_be_checked(self) -> bool:
        data = self.history.data
        is_checkable = data.scorable & data.labels.any(axis=1) if data.incomplete else data.scorable
        return self.prediction is not None and is_checkable.sum() > 1

    @cached_property
    def shift(self) -> str | None:
        return _shift_warning(self.history.data)

    @cached_property
    def most_useful(self) -> Ints:
        return queues.most_useful(self.review, self.setup)

    @cached_property
    def changed(self) -> Ints:
        """The nodes to which retraining gave other labels."""
        if not (self.before and self.prediction):
            return np.zeros(0, int)
        return np.flatnonzero(relabeled(self.before, self.prediction) & ~self.review.in_bulk)

    def n_edits_since(self, history: History) -> int:
        then, now = ({step.number: step for step in each.standing} for each in (self.history, history))
        steps = [(now.get(number) or then[number]) for number in then.keys() ^ now.keys()]
        return len({node for step in steps if step.kind != BULK for node in step.nodes})

    def opinion(self, node: int, check: CrossCheck | None) -> Opinion | None:
        if (said := self.prediction) and said.data.unknown[node]:
            return Opinion(said.setup, said.labels[node], said.scores[node], said.reached[node])
        if check and check.data.label_names == self.history.label_names and (setup := check.setup_hiding(node)):
            row = np.flatnonzero(check.nodes == node)[0]
            return Opinion(setup, check.labels[row], check.scores[row], check.reached[row], is_held_out=True)
        return None
