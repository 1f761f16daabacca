"""The outcome of a search: its choice, tested on nodes that played no part in making it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.display import table_html
from mlviz.core.parameters import Value
from mlviz.core.wording import counted
from mlviz.evaluation.comparison import SIGNIFICANCE, paired_p_value, redrawn, trial_of
from mlviz.evaluation.experiments import cross_validate
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.results import Result
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.tuning.study import SearchTrial, Study, best_trial
from mlviz.tuning.trials import importance, trial_table


@dataclass(frozen=True)
class Tuned:
    """What `mlviz.tune` chose, and how it fared."""

    choice: dict[str, Value]
    settings: Settings
    """The given ones, with the choice."""
    metric: Metric
    chosen: Result
    """The choice on the held-out nodes, which played no part in making it."""
    default: Result
    """The settings as they were given, on the same nodes."""
    gains: Floats = field(compare=False, repr=False)
    """The choice's gain under other draws of known nodes, each tested on a part of the held-out ones."""
    tried: tuple[SearchTrial, ...] = field(compare=False, repr=False)

    @classmethod
    def of_study(cls, data: Dataset, study: Study, tried: Sequence[SearchTrial]) -> "Tuned":
        """Test the best of a study's trials."""
        choice = best_trial(tried, study.metric).values
        settings = study.settings.updated(study.changes_for(choice, study.settings))
        runs = held_out_runs(data, (study.method, study.settings), (study.method, settings), study.metric)
        return cls(choice, settings, study.metric, *runs, tuple(tried))

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial, in order: its values, empty where one had no effect, and its score among the known."""
        return trial_table(self.tried, self.metric)

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each parameter's share in the differences between the trials, the largest first."""
        return importance(self.tried, self.metric)

    @property
    def changes(self) -> dict[str, Value]:
        """The part of the choice that differs from what was given."""
        return {name: value for name, value in self.choice.items() if self.default.settings.get(name) != value}

    @property
    def gain(self) -> float:
        """On the one split. More is better, whatever the metric."""
        return self.metric.merit(self.chosen.mean(self.metric.name) - self.default.mean(self.metric.name))

    @property
    def real_gain(self) -> float:
        """The mean gain over other draws of known nodes, or 0 if that is within noise."""
        return float(self.gains.mean()) if paired_p_value(self.gains) < SIGNIFICANCE else 0.0

    @property
    def is_real(self) -> bool:
        """Whether other draws of known nodes show the gain, or the loss, too."""
        return bool(self.gain * self.real_gain > 0)

    @property
    def verdict(self) -> str:
        """What the split and the other draws say, in a sentence."""
        after, before = (
            round(each.mean(self.metric.name), self.metric.decimals) for each in (self.chosen, self.default)
        )
        margin = self.metric.text(abs(after - before))  # of the figures as they are shown
        again = self.metric.text(abs(self.real_gain))
        draws = f"{counted(len(self.gains), 'other draw')} of known nodes"
        is_level = not float(margin.replace("–", "0"))
        if self.is_real and not is_level:
            side = _side(self.gain)
            return f"The choice is {side} than what you had: by {margin} on this split, and by {again} over {draws}."
        here = "the same as what you had," if is_level else f"{margin} {_side(self.gain)}"
        if float(again):
            return (
                f"The choice scores {here} on this split, but over {draws} it is {_side(self.real_gain)}, by {again}."
            )
        if is_level:
            return f"The choice scores {here} on this split."
        return f"The choice scores {here} on this split, but over {draws} that is within noise."

    def _repr_html_(self) -> str:
        had = self.default.settings
        rows = [(name, str(had.get(name, "")), str(value)) for name, value in self.changes.items()]
        figures = (self.metric.text(each.mean(self.metric.name)) for each in (self.default, self.chosen))
        table = pd.DataFrame([*rows, (self.metric.title, *figures)], columns=["", "You had", "The choice"])
        return table_html(table, self.verdict)


def _side(gain: float) -> str:
    return "better" if gain > 0 else "worse"


def held_out_runs(
    data: Dataset, before: tuple[Method, Settings], after: tuple[Method, Settings], metric: Metric
) -> tuple[Result, Result, Floats]:
    """The choice and the given settings on the one split, and the choice's gains under other draws of known nodes."""
    results = [cross_validate(data, method, settings.updated({"folds": 1})) for method, settings in (after, before)]
    draws = [redrawn(trial_of(each), hidden_only=True)[metric.name].map(metric.merit) for each in results]
    gains = (draws[0] - draws[1]).dropna().to_numpy()  # AUPRC is not defined where a draw tests no member
    return results[0], results[1], gains
