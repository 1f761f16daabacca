"""A node whose labels are to be given, as the desk shows it. deck.js has the types."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mlviz.evaluation.decisions import UNREACHED
from mlviz.figures.palette import OTHER, Palette
from mlviz.methods.explanation import Explanation
from mlviz.prediction.evidence_html import evidence_html
from mlviz.prediction.node_explanation import explanation_of
from mlviz.prediction.review import Review
from mlviz.prediction.training import Opinion, Training
from mlviz.ui.predict.surroundings import neighborhood

NUMBERED_LABELS = 9
FALLBACKS = {"prior": "the prior: the labels that are commonest among the known nodes", "none": "no label"}


@dataclass(frozen=True)
class Card:
    """It holds what the method said. What edits can change comes from the `Review` that each call is given."""

    node: int
    training: Training
    opinion: Opinion | None
    """None on a blind card, and where the method has said nothing yet."""
    palette: Palette
    is_blind: bool = False
    _evidence: dict[int, str] = field(default_factory=dict)

    def brief(self, review: Review) -> dict[str, Any]:
        current = self._current(review)
        return {
            "status": "" if self.is_blind else self._status(review),
            "isKnown": bool(review.known[self.node]),
            "current": current and list(map(review.history.title, current)),
            "labels": list(map(self._label, self._offered(review))),
        }

    def details(self, review: Review) -> dict[str, Any]:
        def describe(other: int) -> dict[str, Any]:
            is_known = review.known[other]
            names = review.labels(other) if is_known or not self.is_blind else None
            otherwise = "no label" if is_known else "unknown"
            return {"labels": list(map(self._chip, names or ())), "otherwise": otherwise}

        return {
            "remark": self._remark(review),
            "evidence": self._evidence_by_title(review),
            "neighborhood": neighborhood(self.training.setup, self.node, review.known, describe, self._influence),
        }

    @cached_property
    def explanation(self) -> Explanation | None:
        if not (self.opinion and self.opinion.is_reached):
            return None
        return explanation_of(self.training.method, self.opinion.setup, self.node, self.opinion.scores)

    @property
    def is_explained(self) -> bool:
        """Whether `explanation` takes no time."""
        return not self.opinion or "explanation" in vars(self)

    def _current(self, review: Review) -> tuple[str, ...] | None:
        return None if self.is_blind else review.labels(self.node)

    def _status(self, review: Review) -> str:
        node = self.node
        if review.known[node]:
            return review.status(node)
        if self._current(review) is None:
            return "unknown"
        how = " in bulk" if review.in_bulk[node] else ""
        return f"{review.status(node)}{how}, confidence {review.confidence[node]:.2f}"

    def _offered(self, review: Review) -> list[str]:
        """The node's own labels and the best scored; without scores, the commonest. The rest can be typed."""
        ranked = list(dict.fromkeys([*self._ranked, *review.history.label_names]))
        own = dict.fromkeys(self._current(review) or ())
        others = [name for name in ranked if name not in own][: max(NUMBERED_LABELS - len(own), 1)]
        shown = {*own, *others}
        return list(dict.fromkeys([*(name for name in ranked if name in shown), *own]))

    @cached_property
    def _ranked(self) -> list[str]:
        order = np.argsort(-self.opinion.scores, kind="stable").tolist() if self.opinion else self.palette.order
        return [self.training.history.label_names[label] for label in order]

    def _label(self, name: str) -> dict[str, Any]:
        label, opinion = self._numbers.get(name), self.opinion
        if label is None or not opinion:
            return self._chip(name)
        return self._chip(name) | {"score": float(opinion.scores[label]), "isPredicted": bool(opinion.labels[label])}

    def _evidence_by_title(self, review: Review) -> dict[str, str]:
        if not (self.explanation and self.explanation.evidence):
            return {}
        labels = {name: self._numbers[name] for name in self._offered(review) if name in self._numbers}
        for label in set(labels.values()) - self._evidence.keys():
            self._evidence[label] = evidence_html(self.explanation, label, self.palette.names[label])
        return {review.history.title(name): self._evidence[label] for name, label in labels.items()}

    def _remark(self, review: Review) -> str:
        opinion, held = self.opinion, self.training
        if self.is_blind:
            return "Hidden, so that it cannot sway you. Choose the labels that you find true."
        if not opinion:
            if held.prediction and review.known[self.node]:
                return "This node is known. What the method would say of it comes with the quality check."
            return "There is no prediction for this node until you retrain."
        said = []
        if opinion.is_held_out:
            said.append("This is what the method said while this node's labels were hidden.")
        elif held.before and self.node in held.changed:
            earlier = Review(held.history, held.before).predicted(self.node)
            said.append(f"Before retraining: {', '.join(map(held.history.title, earlier or ())) or 'no label'}.")
        if not opinion.is_reached:
            fallback = FALLBACKS.get(opinion.setup[UNREACHED], "the first labels")
            said.append(f"No evidence reaches this node, so it gets {fallback}.")
        elif not self.explanation:
            said.append(f"{held.method.title} does not show its evidence.")
        elif not self.explanation.evidence:
            said.append(f"{held.method.title}'s arithmetic is below the desk.")
        return " ".join(said)

    @cached_property
    def _influence(self) -> dict[int, float]:
        if not (voters := self.explanation and self.explanation.voters):
            return {}
        return dict(zip(voters.neighbors.tolist(), abs(voters.parts).sum(axis=1), strict=True))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.training.history.label_names)}

    def _chip(self, name: str) -> dict[str, Any]:
        color = self.palette.color(self._numbers[name]) if name in self._numbers else OTHER
        return {"name": self.training.history.title(name), "color": color}
