"""A cross-validated run that is kept, to compare with others and to go back to."""

from dataclasses import dataclass, fields
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.evaluation.experiments import cross_validate
from mlviz.evaluation.metrics import metrics_of
from mlviz.evaluation.settings import Settings, parameters_of
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.splits import FOLDS, LABELED
from mlviz.methods.base import Method


@dataclass(frozen=True)
class PinnedRun:
    saved: SavedSettings
    """The data, the method and all settings, to go back to."""
    method_title: str
    labeled: float
    folds: int
    changed: dict[str, Value]
    """The other values that had an effect on this method, and were not its defaults."""
    means: dict[str, float]
    deviations: dict[str, float]

    @classmethod
    def measure(cls, data: Dataset, method: Method, settings: Settings) -> "PinnedRun":
        result, usual = cross_validate(data, method, settings), Settings().setup(data, method)
        given = settings.setup(data, method).values
        changed = {
            each.name: given[each.name]
            for each in settings.setup(data, method).effective(parameters_of(method))
            if each not in (LABELED, FOLDS)
            and each.name in result.settings
            and given.get(each.name, usual[each]) != usual[each]
        }
        means, deviations = ({name: of(name) for name in metrics_of(data)} for of in (result.mean, result.std))
        saved, labeled = SavedSettings.of(data, settings, [method.name]), float(result.settings[LABELED.name])
        return cls(saved, method.title, labeled, len(result.folds), changed, means, deviations)

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "saved": self.saved.as_json()}

    @classmethod
    def of_json(cls, stored: dict[str, Any]) -> "PinnedRun":
        if stored.keys() != {each.name for each in fields(cls)}:
            raise DataError("A pinned run is stored in a form that this version of mlviz does not know.")
        return cls(**{**stored, "saved": SavedSettings.of_json(stored["saved"], "A pinned run")})
