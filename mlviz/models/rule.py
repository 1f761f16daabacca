"""From a model's scores to labels, with every threshold set beforehand, so that no row depends on the others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.evaluation.cardinality import Cutoff
from mlviz.evaluation.decisions import DECISION, Decision, decide
from mlviz.evaluation.shares import Correction
from mlviz.prediction.predict import decided_apart, rival_groups


@dataclass(frozen=True)
class Rule:
    """For one of the `rival_groups` of labels."""

    cutoff: Cutoff | None
    """None under the threshold rule, whose θ is a setting."""
    correction: Correction | None

    def as_json(self) -> dict[str, Any]:
        return {"cutoff": _as_json(self.cutoff), "correction": _as_json(self.correction)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rule":
        cutoff, correction = stored["cutoff"], stored["correction"]
        return cls(
            cutoff and Cutoff(float(cutoff["value"]), bool(float(cutoff["on_shares"])), float(cutoff["least_top"])),
            correction and Correction(**{name: np.array(values, float) for name, values in correction.items()}),
        )


def rules_for(scores: Floats, setup: Setup, probabilities: bool) -> list[Rule]:
    """The rules that give these typical scores the labels that `mlviz.predict` would."""
    rules = []
    for columns, part in rival_groups(setup):
        decision = decide(scores[:, columns], part, probabilities=probabilities)
        cutoff = decision.cutoff if part[DECISION] == "cardinality" else None
        if cutoff and part.data.is_single_label:  # whatever ties the typical scores have
            cutoff = Cutoff(np.inf, False, 0.0)
        rules.append(Rule(cutoff, Correction.of(decision, part)))
    return rules


def decided(scores: Floats, setup: Setup, rules: list[Rule]) -> Decision:
    """`rules` has one for each of the `rival_groups`."""
    waiting = rules.copy()

    def by_its_rule(columns: Ints, part: Setup) -> Decision:
        rule = waiting.pop(0)
        decision = replace(decide(scores[:, columns], part, cutoff=rule.cutoff), cutoff=None)
        return rule.correction.applied(decision, part) if rule.correction else decision

    return decided_apart(setup, by_its_rule)


def _as_json(part: Cutoff | Correction | None) -> dict[str, Any] | None:
    """Numbers are written as text, since JSON has no infinity or NaN."""
    if part is None:
        return None
    return {name: np.asarray(value, float).astype(str).tolist() for name, value in vars(part).items()}
