"""A search's trials: as a table, as evidence of which parameters matter, and on disk."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from mlviz.core.arrays import Ints, digest
from mlviz.core.errors import DataError
from mlviz.evaluation.metrics import Metric
from mlviz.tuning.study import SearchTrial, Study

LEAST_FOR_IMPORTANCE = 8  # trials


def trial_table(trials: Sequence[SearchTrial], metric: Metric) -> pd.DataFrame:
    """A row for each trial: its values, empty where a parameter had no effect, and its score."""
    values = pd.DataFrame([trial.values for trial in trials], index=range(len(trials)))
    for name, column in values.items():
        if all(isinstance(trial.values.get(name, 0), int) for trial in trials):
            values[name] = column.astype("Int64")  # or a gap would turn whole numbers into floats
    return values.assign(**{metric.name: [trial.score for trial in trials]})


def importance(trials: Sequence[SearchTrial], metric: Metric) -> dict[str, float]:
    """Each varied parameter's share in a random forest's account of the trials' ranks, the largest first.

    Ranks keep one ruinous value, such as β = 0, from hiding all else. It is empty if the trials are too few or all tie.
    """
    table = trial_table(trials, metric).dropna(subset=metric.name)
    ranks = table.pop(metric.name).rank()
    varied = [name for name, column in table.items() if column.nunique() > 1]
    if len(table) < LEAST_FOR_IMPORTANCE or ranks.nunique() == 1 or not varied:
        return {}
    rng = np.random.default_rng(0)
    codes = np.column_stack([_codes(table[name], rng) for name in varied])
    shares = RandomForestRegressor(60, min_samples_leaf=3, random_state=0).fit(codes, ranks).feature_importances_
    return {varied[place]: float(shares[place]) for place in np.argsort(-shares, kind="stable")}


def _codes(column: pd.Series, rng: np.random.Generator) -> Ints:
    """The values' places in order. Gaps get random ones, or they would take the credit of the menu that made them."""
    codes = pd.factorize(column, sort=True)[0]
    is_gap = codes < 0
    codes[is_gap] = rng.choice(codes[~is_gap], is_gap.sum())
    return codes


def study_digest(study: Study) -> str:
    """The same for studies whose trials are interchangeable."""
    method = f"{study.method!r} {study.method.revision}"
    start = sorted(study.settings.values.items())
    return digest(study.known.digest, method, repr(start), study.metric.name, repr(sorted(study.fixed)))


class TrialJournal:
    """A study's finished trials on disk, one JSON line each, so that an interrupted search resumes."""

    def __init__(self, path: Path, study: Study) -> None:
        self.path = path
        header = json.dumps({"format": "mlviz-search", "version": 1, "search": study_digest(study)}).encode()
        lines = path.read_bytes().splitlines() if path.exists() else []
        if not lines:
            path.write_bytes(header)
        elif lines[0] != header:
            raise DataError(f"{path} is not the journal of this search. Name another file, or delete it.")
        self.trials: list[SearchTrial] = []
        for line in lines[1:]:
            with suppress(ValueError, TypeError):  # a line that was cut short is simply measured again
                values, score = json.loads(line)
                self.trials.append(SearchTrial(dict(values), float(score)))

    def add(self, trial: SearchTrial) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            # The line break comes first, so that it also ends a line that was cut short.
            file.write("\n" + json.dumps([trial.values, trial.score]))
