"""Train on all known nodes and label the rest."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.display import MOST_ROWS, label_lists, node_columns, table_html
from mlviz.core.errors import DataError, Notice
from mlviz.core.hierarchy import raise_parents
from mlviz.core.labels import Labels
from mlviz.core.parameters import Setup, Value
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, Decision, decide
from mlviz.evaluation.method_choice import as_method
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.shares import SHARES, check_share_names, corrected, expected_shares
from mlviz.evaluation.splits import FOLDS, LABELED, Split, make_splits
from mlviz.graph.profile import components
from mlviz.io.node_lists import find_node
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.methods.blend import Blend
from mlviz.prediction.confidence import confidence_in_open
from mlviz.prediction.next_labels import suggest
from mlviz.prediction.node_explanation import NodeExplanation, explain_node
from mlviz.prediction.what_helps import what_helps
from mlviz.projects.project import Project

DEFAULT_METHOD = "blend"
CHECK_FOLDS = 5
FEW_UNKNOWN = 25
ENOUGH_HELD_OUT = 100


@dataclass(frozen=True)
class Prediction:
    """Arrays over all nodes. What is known of a node stays as it is, with scores of 0 and 1."""

    method: Method
    setup: Setup
    labels: Bools
    scores: Floats
    reached: Bools
    """False where no known node's label had a way to the node."""

    def __repr__(self) -> str:
        return f"<Prediction {self._caption}>"

    def _repr_html_(self) -> str:
        return table_html(self.table(self.unknown[:MOST_ROWS]), self._caption, len(self.unknown))

    @property
    def _caption(self) -> str:
        return f"{self.method.title} on {self.data.name}: {counted(len(self.unknown), 'unknown node')}"

    @property
    def data(self) -> Dataset:
        return self.setup.data

    @property
    def unknown(self) -> Ints:
        return np.flatnonzero(self.data.unknown)

    @cached_property
    def confidence(self) -> Floats:
        """The score of each node's weakest predicted label; 0 if the node is unreached."""
        return confidence_in_open(self.labels, self.scores, self.reached, self.data.answers.is_answered)

    def table(self, nodes: Ints | None = None) -> pd.DataFrame:
        """A row for each unknown node, or for each position in `nodes`: its labels, best first, and every score."""
        data, nodes = self.data, self.unknown if nodes is None else nodes
        scores = self.scores[nodes]
        columns = {
            **node_columns(data, nodes),
            "labels": label_lists(data, self.labels[nodes], scores, for_file=True),
            "reached": self.reached[nodes],
        }
        return pd.DataFrame(columns | {f"score:{name}": scores[:, i] for i, name in enumerate(data.label_names)})

    def shares(self) -> pd.DataFrame:
        """For each label, its share of the known nodes, and its predicted and expected share of the others."""
        predicted = self.labels[self.unknown].sum(axis=0) / max(len(self.unknown), 1)
        columns = {
            "known": self.data.label_frequencies,
            "predicted": predicted,
            "expected": expected_shares(self.setup),
        }
        return pd.DataFrame({"label": self.data.label_names, **columns})

    def share_note(self, most: int) -> str:
        """`shares` of the commonest labels, in a sentence."""
        table = self.shares().assign(label=self.data.titles)
        top = table.nlargest(most, "predicted").itertuples()
        named = ", ".join(f"{row.label} {row.predicted:.0%} ({row.known:.0%})" for row in top)
        how = ", corrected for the expected shares" * bool(table["expected"].notna().any())
        return f"Predicted share (and known share){how}: {named}{', …' if len(table) > most else '.'}"

    def explain(self, node: str | int) -> NodeExplanation:
        """What raised and lowered a node's scores.

        Args:
            node: An id or a name, as text; or a position, as a number.

        >>> import mlviz
        >>> karate = mlviz.load("karate")
        >>> why = predict(karate.revealing(np.isin(karate.node_ids, ["1", "34"])), "wvrn").explain("12")
        >>> why.table().loc[0, ["evidence", "kind"]].tolist()
        ['1', 'known neighbor']
        """
        place = find_node(self.data, node)
        return explain_node(self.method, self.setup, place, self.labels[place], self.scores[place])

    def what_helps(self) -> pd.DataFrame:
        """For Blend: the AUPRC that the known nodes lose without each source and type of link, and for each label."""
        if not isinstance(self.method, Blend):
            raise DataError(f"Only Blend has sources to leave out, and these predictions are {self.method.title}'s.")
        return what_helps(self.setup)

    def next_to_label(self, count: int = 10) -> pd.DataFrame:
        """The unknown nodes whose labels would help most, with the reasons."""
        return next_to_label(self.setup, self.scores, count)


def next_to_label(setup: Setup, scores: Floats, count: int) -> pd.DataFrame:
    """Indexed by node number. With no label at all yet, pass scores of zero."""
    found, data = suggest(setup, scores, count), setup.data
    reasons = {"uncertainty": found.uncertainty, "reach": found.reach, "unreached": found.unreached}
    return pd.DataFrame(node_columns(data, found.nodes) | reasons, index=found.nodes)


def predict(
    data: Dataset,
    method: Any = DEFAULT_METHOD,
    settings: Settings | Mapping[str, Value] | None = None,
    **values: Value,
) -> Prediction:
    """Learn from all known nodes, and label the others.

    Args:
        data: A dataset with at least one labeled node, or for Blend, texts and labels with readable names.
        method: A name, a `Method` or a scikit-learn classifier.
        settings: Parameter values, as for `mlviz.evaluate`.
        **values: More of them, as keywords. `shares={"fraud": 0.05}` corrects for a label whose share of the
            unknown nodes differs from that of the known ones.

    >>> import mlviz
    >>> karate = mlviz.load("karate")
    >>> leaders = np.isin(karate.node_ids, ["1", "34"])
    >>> predict(karate.revealing(leaders), "wvrn").table().loc[0, ["node", "labels"]].tolist()
    ['2', 'Mr. Hi']
    """
    require_dataset(data)
    chosen = as_method(method)
    given = as_settings(settings, values, [chosen])
    check_share_names(given.setup(data))
    if data.meaning and data.meaning.why_not:
        warnings.warn(data.meaning.why_not, Notice, stacklevel=2)
    return predict_with(data, chosen, given)


def chosen_for(
    project: Project, method: Any, settings: Settings | Mapping[str, Value] | None, values: Mapping[str, Value]
) -> tuple[Method, Settings]:
    """The method and settings that a caller gave, and for those left as None, the project's own."""
    own = SavedSettings.of_project(project)
    chosen = as_method((*own.methods, DEFAULT_METHOD)[0] if method is None else method)
    given = as_settings(settings, values, [chosen])
    # The project's own shares may name a label that an update has since removed.
    if given.values.get(SHARES.name) != own.settings.values.get(SHARES.name):
        check_share_names(given.setup(project.data))
    if settings is None:
        given = replace(given, values=for_predicting(own.settings).values).updated(given.values)
    return chosen, given


def for_predicting(settings: Settings) -> Settings:
    """Without the settings that are only for measuring a method: the splits, and the rule that peeks."""
    values = {name: value for name, value in settings.values.items() if value != "true-count"}
    return replace(settings, values=values).without([LABELED.name, FOLDS.name])


def can_predict(data: Dataset, method: Method) -> bool:
    """Whether the method has anything to go by."""
    return bool(data.labels.any()) or method.works_without_labels(data)


def setup_for_predicting(data: Dataset, method: Method, settings: Settings) -> Setup:
    """Or a refusal, if the method cannot learn from this."""
    setup = settings.setup(data.revealing(data.is_predicted | data.known), method)
    if setup[DECISION] == "true-count":
        raise DataError("The true-count rule peeks at the answer, so it cannot make real predictions.")
    if not can_predict(setup.data, method):
        raise DataError("No node has a label yet, so there is nothing to learn from. Label a few nodes first.")
    return setup


def predict_with(data: Dataset, chosen: Method, settings: Settings) -> Prediction:
    """`predict`, under settings that are meant for other methods too."""
    setup = setup_for_predicting(data, chosen, settings)
    # The method goes first, so that it can refuse before memory is spent on its result.
    unknown = np.flatnonzero(data.unknown)
    decision = _decision(chosen, setup, unknown) if len(unknown) else None
    answers = data.answers
    labels, scores, reached = answers.yes.copy(), answers.yes.astype(float), answers.settled.copy()
    if decision is not None:
        labels[unknown] |= decision.labels & answers.is_open[unknown]
        scores[unknown] = decision.scores
        np.copyto(scores, answers.yes, where=~answers.is_open)  # in place, since the scores may be large
        reached[unknown] = decision.reached
    if chosen.gives_probabilities and data.ties is not None and not (chosen.uses_attributes and data.n_features):
        # Probabilities are never all zero, so ask the links.
        component = components(data.ties)
        reached &= np.isin(component, component[data.known])
    return Prediction(chosen, setup, labels, scores, reached)


def typical_scores(method: Method, setup: Setup, unknown: Ints) -> Floats:
    """Those of the `unknown` nodes, followed by those of some hidden known ones if a threshold needs more."""
    scores: Floats = np.zeros((0, setup.data.n_labels))
    if len(unknown):
        scores = _without_chosen_answers(running.scores(method, setup, unknown), setup.data.answers, unknown)
    # Alone, a few nodes would have to average the known nodes' count, however low their scores.
    needs_more = not len(unknown) or (setup[DECISION] == "cardinality" and len(unknown) < FEW_UNKNOWN)
    if needs_more and (setup.data.scorable & setup.data.known).sum() > 1:
        return np.concatenate([scores, *_held_out_scores(method, setup)])
    return scores


def rival_groups(setup: Setup) -> list[tuple[Ints, Setup]]:
    """The labels that compete for a node, each group with a setup of its own.

    A list does not compete with the other labels, so starting one changes none of them.
    """
    data = setup.data
    if data.incomplete or not data.is_list.any():
        return [(np.arange(data.n_labels), setup)]
    groups = np.flatnonzero(data.is_list), np.flatnonzero(~data.is_list)
    return [(columns, setup.on(data.with_answers(data.answers.of_labels(columns)))) for columns in groups]


def decided_apart(setup: Setup, decide_group: Callable[[Ints, Setup], Decision]) -> Decision:
    """One decision on all labels, from one for each of the `rival_groups`."""
    groups = rival_groups(setup)
    decisions = [decide_group(*group) for group in groups]
    if len(decisions) == 1:
        return decisions[0]
    order = np.argsort(np.concatenate([columns for columns, _ in groups]))
    labels = raise_parents(np.hstack([each.labels for each in decisions])[:, order], setup.data.parent_pairs)
    scores = raise_parents(np.hstack([each.scores for each in decisions])[:, order], setup.data.parent_pairs)
    return Decision(labels, scores, decisions[-1].reached, setup.data.commonest_labels)


def _decision(method: Method, setup: Setup, unknown: Ints) -> Decision:
    scores = typical_scores(method, setup, unknown)

    def by_the_rule(columns: Ints, part: Setup) -> Decision:
        decision = decide(scores[:, columns], part, probabilities=method.gives_probabilities)
        return corrected(decision[: len(unknown)], part)

    return decided_apart(setup, by_the_rule)


def _without_chosen_answers(scores: Floats, answers: Labels, nodes: Ints) -> Floats:
    """A label that a person gave must not use up the node's share of labels, or it would push out the predicted ones.

    So it is decided on with the score that the node's other labels leave over, and added in any case afterward.
    """
    if not answers.has_gaps:
        return scores
    is_chosen = answers.yes[nodes] & (~answers.is_sampled[nodes] | answers.is_list)
    left_over = 1 - scores.sum(axis=1, where=~is_chosen & ~answers.is_list, keepdims=True)
    return np.where(is_chosen, left_over.clip(0) * ~answers.is_list, scores)


def check_splits(setup: Setup) -> list[Split]:
    """Folds of the known nodes, each with its share of every class.

    In random folds of a few nodes, a held-out node's class is rarer in training than the others, which understates
    the quality.
    """
    data, splits = setup.data, make_splits(setup.replacing(labeled=1, folds=CHECK_FOLDS))
    if not data.is_single_label:
        return splits
    nodes = np.concatenate([split.test for split in splits])
    nodes = nodes[np.argsort(data.labels[nodes].argmax(axis=1), kind="stable")]
    tests = [np.sort(nodes[first :: len(splits)]) for first in range(len(splits))]
    return [Split(data.known & ~np.isin(np.arange(data.n_nodes), test), test) for test in tests]


def _held_out_scores(method: Method, setup: Setup) -> list[Floats]:
    """Scores of known nodes while they are hidden. These are the cross-check's folds, so the two share fits."""
    scores: list[Floats] = []
    splits = check_splits(setup)
    for index, split in enumerate(splits):
        if sum(map(len, scores)) < ENOUGH_HELD_OUT:
            with progress.part("Setting the threshold on known nodes", index, len(splits)):
                scores.append(running.scores(method, setup.on(setup.data.revealing(split.train)), split.test))
    return scores
