"""From scores to labels: one step, the same for every method."""

from dataclasses import dataclass

import numpy as np

from mlviz.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.errors import DataError
from mlviz.parallel import kernel
from mlviz.parameters import Parameter, Parameters, Setup, steps

DECISION = Parameter(
    "decision",
    "Decision rule",
    "cardinality",
    "Give as many labels as known nodes have on average, all above θ, or the true number (which peeks).",
    choices=("cardinality", "threshold", "true-count"),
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
    "A node that no label reaches gets the common labels (prior), none, or the first columns.",
    choices=("prior", "none", "first"),
)
DECISION_PARAMETERS: Parameters = (DECISION, THRESHOLD, UNREACHED)


def rule_text(setup: Setup) -> str:
    """The decision rule, as it is named beside a score."""
    return {
        "cardinality": "cardinality",
        "threshold": f"threshold {setup[THRESHOLD]:g}",
        "true-count": "true-count (peeks at the answer)",
    }[setup[DECISION]]


@dataclass(frozen=True)
class Decision:
    labels: Bools
    scores: Floats
    """The method's scores, with unreached rows filled in."""
    reached: Bools
    tie_order: Ints
    """The labels from most to least frequent among known nodes, which is how ties fall."""

    def ranking(self) -> Ints:
        """Each row's labels from best to worst."""
        return self.tie_order[np.argsort(-self.scores[:, self.tie_order], axis=1, kind="stable")]

    def __getitem__(self, rows: Ints | slice) -> "Decision":
        return Decision(self.labels[rows], self.scores[rows], self.reached[rows], self.tie_order)


def decide(
    scores: Floats,
    setup: Setup,
    *,
    probabilities: bool = False,
    true_counts: Ints | None = None,
    counted: slice = slice(None),
) -> Decision:
    """Turn scores into labels by the setup's rule, using the frequencies among its known nodes.

    The cardinality rule sets its threshold on the `counted` rows, and applies it to all.
    """
    frequencies = setup.data.label_frequencies
    tie_order = np.argsort(-frequencies, kind="stable")
    reached = scores @ np.ones(scores.shape[1]) > 0
    if setup[UNREACHED] != "none" and not reached.all():
        in_column_order = normalize_rows(np.arange(len(frequencies), 0.0, -1))
        scores = scores.copy()
        scores[~reached] = frequencies if setup[UNREACHED] == "prior" else in_column_order
    decision = Decision(np.zeros(scores.shape, bool), scores, reached, tie_order)

    if setup[DECISION] == "threshold":
        decision.labels[:] = scores >= setup[THRESHOLD]
    elif setup[DECISION] == "cardinality":
        runners_up = _give_top_labels(scores, tie_order, not probabilities, decision.labels)
        wanted = frequencies.sum() * len(scores[counted]) - np.count_nonzero(decision.labels[counted])
        decision.labels[runners_up >= _threshold_passing(runners_up[counted], round(wanted))] = True
    elif true_counts is None:
        raise DataError("The true-count rule peeks at the answer, so it cannot label unknown nodes.")
    else:
        chosen = np.arange(scores.shape[1]) < true_counts[:, None]
        np.put_along_axis(decision.labels, decision.ranking(), chosen, axis=1)
    if setup[UNREACHED] == "none":
        decision.labels[~reached] = False
    return decision


def _threshold_passing(values: Floats, wanted: int) -> float:
    """The positive threshold that lets through the number of values nearest to `wanted`."""
    values = values.ravel()
    if wanted <= 0:
        return np.inf
    position = max(len(values) - wanted, 0)
    threshold = np.partition(values, position)[position]
    # Equal values pass or fail together, so that no row's place in the list decides.
    too_many = np.count_nonzero(values >= threshold) - wanted
    too_few = wanted - np.count_nonzero(values > threshold)
    return float(threshold if threshold > 0 and too_many <= too_few else np.nextafter(threshold, np.inf))


@kernel
def _give_top_labels(scores: Floats, tie_order: Ints, normalize: bool, labels: Bools) -> Floats:
    """Mark each row's best label, and return the other labels' scores on one scale."""
    runners_up = np.zeros(scores.shape)
    for row in range(len(scores)):
        top, total = tie_order[0], 0.0
        for label in tie_order:
            total += scores[row, label]
            if scores[row, label] > scores[row, top]:
                top = label
        if total > 0:
            labels[row, top] = True
            for label in range(scores.shape[1]):
                runners_up[row, label] = scores[row, label] / (total if normalize else 1.0)
            runners_up[row, top] = 0.0
    return runners_up
