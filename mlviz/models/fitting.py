"""From a dataset or a project to a model."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlviz.core import progress
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import SEED, Setup, Value
from mlviz.core.schema import Schema
from mlviz.evaluation.decisions import DECISION_PARAMETERS
from mlviz.evaluation.method_choice import as_method
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.evaluation.shares import SHARES, check_share_names
from mlviz.features.schemas import schema_of
from mlviz.io.new_rows import LINK_OPTIONS
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.methods.registry import BUILT_IN, METHODS
from mlviz.models.model import Model
from mlviz.models.model_file import Kept
from mlviz.models.rule import rules_for
from mlviz.prediction.cross_check import cross_check, too_few_note
from mlviz.prediction.predict import DEFAULT_METHOD, chosen_for, setup_for_predicting, typical_scores
from mlviz.projects.project import Project


def fit(
    data: Dataset | Project,
    method: Any = None,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    check: bool = True,
    **values: Value,
) -> Model:
    """Learn from all known nodes, and give a model that labels new ones.

    Args:
        data: A dataset, or a project with its edits.
        method: A name or a `Method`. By default the project's own, or else Blend.
        settings: Parameter values, as for `mlviz.predict`. By default the project's own.
        check: Whether to cross-validate, so that the model can state the quality to expect.
        **values: More parameter values, as keywords.

    Raises:
        DataError: If the method cannot label new nodes, or there is nothing to learn from.

    >>> import mlviz, pandas as pd
    >>> model = fit(mlviz.load("karate"), "wvrn")
    >>> links = pd.DataFrame({"source": ["Ada", "Ada"], "target": ["1", "2"]})
    >>> model.predict(links).table().loc[0, ["node", "labels"]].tolist()
    ['Ada', 'Mr. Hi']
    """
    if isinstance(data, Project):
        chosen, given = chosen_for(data, method, settings, values)
        return fit_with(data.data, chosen, given, check)
    require_dataset(data)
    chosen = as_method(DEFAULT_METHOD if method is None else method)
    given = as_settings(settings, values, [chosen])
    check_share_names(given.setup(data))
    return fit_with(data, chosen, given, check)


def check_method_can_be_kept(method: Method) -> None:
    """Refuse a method that scores only the nodes which were there when it learned."""
    if not method.scores_new_nodes:
        able = ", ".join(each.title for each in METHODS.values() if each.scores_new_nodes)
        raise DataError(
            f"{method.title} gives no model: it cannot label new nodes without refitting. These can: {able}."
        )


def fit_with(data: Dataset, method: Method, settings: Settings, check: bool = True) -> Model:
    """`fit`, under settings that are meant for other methods too."""
    check_method_can_be_kept(method)
    setup = setup_for_predicting(data, method, settings)
    with progress.part(f"Fitting {method.title}", 0, 3):
        scores = typical_scores(method, setup, np.flatnonzero(data.unknown))
        rules = rules_for(scores, setup, method.gives_probabilities)
    with progress.part("Learning to label new nodes", 1, 3):
        learned = running.learn(method, setup)
    with progress.part("Checking the quality", 2, 3):
        quality = _quality(data, method, settings) if check else "The quality was not checked."
    # With every default written out, so that a later release's defaults change nothing.
    values = setup.pick((*method.parameters, *DECISION_PARAMETERS, SHARES, SEED))
    kept = Setup(_needed_part(setup, method), values)
    if kept.data.meaning and kept.data.meaning.why_not:
        warnings.warn(kept.data.meaning.why_not, Notice, stacklevel=3)
    return Model(Kept(method, kept, learned, rules, quality))


def _quality(data: Dataset, method: Method, settings: Settings) -> str:
    if data.incomplete:
        return "The lists are incomplete, so there is no F1 to expect."
    return too_few_note(data) or cross_check(data, method, settings).expectation(with_rule=False)


def _needed_part(setup: Setup, method: Method) -> Dataset:
    """A model is passed around, so it holds nothing that it does not use."""
    data = setup.data
    schema = schema_of(data)
    texts = list(schema.vocabulary.columns) if schema.vocabulary else []
    data = replace(
        data,
        schema=schema,
        rows=data.rows[texts] if texts and data.rows is not None else None,
        text_columns=texts,
        coordinates=None,
        link_labels=None,
        notes=[],
        questions=[],
        reading={name: value for name, value in data.reading.items() if name in LINK_OPTIONS},
    )
    if _uses_attributes(setup, method):
        return data
    return replace(
        data,
        schema=Schema(schema.files),
        rows=None,
        text_columns=[],
        features=None,
        feature_names=[],
        n_text_features=0,
        meaning=None,
    )


def _uses_attributes(setup: Setup, method: Method) -> bool:
    """A built-in method on a network does so always, or where a setting says so. Anybody else's may."""
    if not setup.data.is_network or type(method) not in BUILT_IN:
        return True
    return method.uses_attributes or "attributes" in setup.pick(method.parameters).values()
