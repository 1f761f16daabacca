"""From scores to labels: one step, the same for every method."""

from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.errors import DataError
from mlviz.core.hierarchy import raise_parents
from mlviz.core.parameters import Parameter, Parameters, Setup, steps
from mlviz.evaluation.cardinality import LIKELY, CardinalityRule, Cutoff, threshold_passing

ROUNDING = 1e-9  # a score this close to a threshold, as a share of it, counts as equal to it

DECISION = Parameter(
    "decision",
    "Decision rule",
    "cardinality",
    "Give as many labels as known nodes have on average, all above θ, or the true number (which peeks).",
    choices=("cardinality", "threshold", "true-count"),
    choice_titles={"cardinality": "Average label count", "threshold": "Threshold", "true-count": "True count (peeks)"},
)
THRESHOLD = Parameter(
    "threshold",
    "θ, threshold",
    0.5,
    "A node gets every label that scores at least this.",
    high=1,
    stops=steps(0.05, 0.95, 0.05),
    applies=lambda setup: setup[DECISION] == "threshold",
)
UNREACHED = Parameter(
    "unreached",
    "Unreached nodes",
    "prior",
    "A node that no label reaches gets the commonest labels, none, or the first columns.",
    choices=("prior", "none", "first"),
    choice_titles={"prior": "Commonest labels", "none": "No labels", "first": "First columns"},
)
DECISION_PARAMETERS: Parameters = (DECISION, THRESHOLD, UNREACHED)


def rule_text(setup: Setup) -> str:
    """The decision rule, as it is named beside a score."""
    return {
        "cardinality": "cardinality",
        "threshold": f"threshold {setup[THRESHOLD]:g}",
        "true-count": "true-count (peeks at the answer)",
    }[setup[DECISION]]


def rule_title(text: str) -> str:
    """A `rule_text` as pages show it, within a sentence.

    >>> rule_title("cardinality"), rule_title("threshold 0.3")
    ('average label count', 'threshold 0.3')
    """
    return text.replace("cardinality", DECISION.text("cardinality").lower()).replace("true-count", "true count")


def gives_classes(setup: Setup) -> bool:
    """Whether every node gets exactly one label, and scores that sum to 1."""
    return setup.data.is_single_label and setup[DECISION] != "threshold"


@dataclass(frozen=True)
class Decision:
    labels: Bools
    scores: Floats
    """The method's scores, with unreached rows filled in."""
    reached: Bools
    tie_order: Ints
    """The labels from most to least frequent among known nodes, which is how ties fall."""
    cutoff: Cutoff | None = None
    """What decided, unless it was the true number of labels."""
    ranks_ties_last: bool = False
    """Whether the metrics give tied labels the worst of their places, as scikit-learn does, and not `tie_order`."""

    def ranking(self) -> Ints:
        """Each row's labels from best to worst."""
        return self.tie_order[np.argsort(-self.scores[:, self.tie_order], axis=1, kind="stable")]

    def __getitem__(self, rows: Ints | slice) -> "Decision":
        return replace(self, labels=self.labels[rows], scores=self.scores[rows], reached=self.reached[rows])


def decide(
    scores: Floats,
    setup: Setup,
    *,
    probabilities: bool = False,
    true_counts: Ints | None = None,
    n_counted: int | None = None,
    overwrite: bool = False,
    is_given: bool = False,
    cutoff: Cutoff | None = None,
) -> Decision:
    """Turn scores into labels by the setup's rule, using the frequencies among its known nodes.

    The cardinality rule sets its threshold on the first `n_counted` rows, and applies it to all.
    With `overwrite`, unreached rows are filled in within `scores`, which saves a copy.
    Single-label data gets probabilities that sum to 1, unless θ is to judge the scores as they are.
    With `is_given`, the scores come from elsewhere: they stay as they are, and ties fall as in scikit-learn.
    With the `cutoff` of an earlier decision, no row's labels depend on the other rows.
    """
    frequencies = setup.data.label_frequencies
    tie_order = np.arange(len(frequencies)) if is_given else np.argsort(-frequencies, kind="stable")
    reached = np.einsum("ij->i", scores) > 0
    if setup[UNREACHED] != "none" and not reached.all():
        in_column_order = normalize_rows(np.arange(len(frequencies), 0.0, -1))
        scores = scores if overwrite else scores.copy()
        scores[~reached] = frequencies if setup[UNREACHED] == "prior" else in_column_order
    if not is_given and gives_classes(setup):
        scores = normalize_rows(scores)
    scores = raise_parents(scores, setup.data.parent_pairs)
    decision = Decision(np.zeros(scores.shape, bool), scores, reached, tie_order, ranks_ties_last=is_given)

    if cutoff:
        decision = replace(decision, labels=cutoff.labels(scores, tie_order), cutoff=cutoff)
    elif setup[DECISION] == "threshold":
        theta = setup[THRESHOLD] * (1 - ROUNDING)
        decision = replace(decision, labels=scores >= theta, cutoff=Cutoff(theta, False, theta))
    elif setup[DECISION] == "cardinality" and not is_given and len(frequencies) == 1 and not setup.data.incomplete:
        # The likelier of yes and no, as with two classes, where a tie goes to the commoner.
        least = LIKELY * (1 - ROUNDING if frequencies[0] >= LIKELY else 1 + ROUNDING)
        decision = replace(decision, labels=scores >= least, cutoff=Cutoff(least, False, least))
    elif setup[DECISION] == "cardinality" and probabilities and setup.data.incomplete:
        # A list may be complete already, so nodes that are no likelier than any other do not get its label.
        counted = scores[:n_counted]
        least = threshold_passing(counted.ravel(), round(frequencies.sum() * len(counted)))
        least = min(max(least, float(np.nextafter(frequencies.max(), 1))), LIKELY)
        decision = replace(decision, labels=scores >= least, cutoff=Cutoff(least, False, least))
    elif setup[DECISION] == "cardinality":
        rule = CardinalityRule(frequencies.sum(), tie_order, not probabilities, setup.data.labeled_share)
        labels, cutoff = rule.apply(scores, len(scores) if n_counted is None else n_counted)
        decision = replace(decision, labels=labels, cutoff=cutoff)
    elif true_counts is None:
        raise DataError("The true-count rule peeks at the answer, so it cannot label unknown nodes.")
    else:
        chosen = np.arange(scores.shape[1]) < true_counts[:, None]
        np.put_along_axis(decision.labels, decision.ranking(), chosen, axis=1)
    if setup[UNREACHED] == "none":
        decision.labels[~reached] = False
    return replace(decision, labels=raise_parents(decision.labels, setup.data.parent_pairs))
