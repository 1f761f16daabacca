"""One node as the desk shows it. desk.js has the type of what `Card.as_json` gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.columns import cell_texts
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import UNREACHED
from mlviz.figures.palette import OTHER, Palette
from mlviz.methods import inputs
from mlviz.methods.explanation import Explanation
from mlviz.prediction.evidence_html import evidence_html
from mlviz.prediction.hand_over import feature_texts
from mlviz.prediction.node_explanation import explanation_of
from mlviz.prediction.review import Review
from mlviz.prediction.training import Opinion, Training
from mlviz.ui.shared.text import Html, tag

NUMBERED_LABELS = 9
MOST_NEIGHBORS = 30
MOST_FEATURES = 100
MOST_CHARACTERS = 5000  # of a cell
FALLBACKS = {"prior": "the prior: the labels that are commonest among the known nodes", "none": "no label"}


@dataclass(frozen=True)
class Card:
    node: int
    review: Review
    training: Training
    opinion: Opinion | None
    """None on a blind card, and where the method has said nothing yet."""
    palette: Palette
    is_blind: bool = False

    def as_json(self) -> dict[str, Any]:
        data, node, labels = self.review.history.given, self.node, self._labels()
        return {
            "node": node,
            "name": data.names[node],
            "status": "" if self.is_blind else self._status(),
            "isKnown": bool(self.review.known[node]),
            "current": self._current and list(map(self.review.history.title, self._current)),
            "labels": labels,
            "remark": self._remark(),
            "row": row_html(data, node),
            "neighborhood": self._neighborhood(),
        }

    @cached_property
    def explanation(self) -> Explanation | None:
        if not (self.opinion and self.opinion.is_reached):
            return None
        return explanation_of(self.training.method, self.opinion.setup, self.node, self.opinion.scores)

    @cached_property
    def _current(self) -> tuple[str, ...] | None:
        return None if self.is_blind else self.review.labels(self.node)

    def _status(self) -> str:
        review, node = self.review, self.node
        if review.known[node]:
            return review.status(node)
        if self._current is None:
            return "unknown"
        status = review.status(node) + " in bulk" * bool(review.in_bulk[node])
        return f"{status}, confidence {review.confidence[node]:.2f}"

    def _labels(self) -> list[dict[str, Any]]:
        """The node's own and the best scored; without scores, the commonest. The rest can be typed."""
        opinion, trained = self.opinion, list(self._numbers)
        order = np.argsort(-opinion.scores, kind="stable").tolist() if opinion else self.palette.order
        own = dict.fromkeys(self._current or ())
        ranked = [*(trained[label] for label in order), *self.review.history.label_names[len(trained) :]]
        others = [name for name in ranked if name not in own][: max(NUMBERED_LABELS - len(own), 1)]
        shown = {*own, *others}
        return [self._label(name) for name in dict.fromkeys([*(name for name in ranked if name in shown), *own])]

    def _label(self, name: str) -> dict[str, Any]:
        label, opinion, explanation = self._numbers.get(name), self.opinion, self.explanation
        if label is None or not opinion:
            return self._chip(name)
        return {
            **self._chip(name),
            "score": float(opinion.scores[label]),
            "isPredicted": bool(opinion.labels[label]),
            "evidence": evidence_html(explanation, label, self.palette.names[label])
            if explanation and explanation.evidence
            else "",
        }

    def _remark(self) -> str:
        opinion, held = self.opinion, self.training
        if self.is_blind:
            return "Hidden, so that it cannot sway you. Choose the labels that you find true."
        if not opinion:
            if held.prediction and self.review.known[self.node]:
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

    def _neighborhood(self) -> dict[str, Any]:
        graph, review = inputs.graph(self.training.setup), self.review
        slots = slice(*graph.indptr[self.node : self.node + 2])
        nodes, weights = graph.indices[slots], graph.data[slots]
        noun = "neighbor" if review.history.given.is_network else "similar row"
        order = np.lexsort((-weights, -self._influence(nodes), ~review.known[nodes]))[:MOST_NEIGHBORS]
        shown = f"; {MOST_NEIGHBORS} shown" * (len(nodes) > MOST_NEIGHBORS)
        return {
            "summary": f"{counted(len(nodes), noun)}, {review.known[nodes].sum():,} known{shown}",
            "nodes": [self._neighbor(int(nodes[each]), weights[each] / weights.max()) for each in order],
        }

    def _influence(self, nodes: Ints) -> Floats:
        voters = self.explanation.voters if self.explanation else None
        by_node = dict(zip(voters.neighbors.tolist(), abs(voters.parts).sum(axis=1), strict=True)) if voters else {}
        return np.array([by_node.get(node, 0) for node in nodes.tolist()], float)

    def _neighbor(self, node: int, strength: float) -> dict[str, Any]:
        is_known = bool(self.review.known[node])
        names = self.review.labels(node) if is_known or not self.is_blind else None
        return {
            "node": node,
            "name": self.review.history.given.names[node],
            "isKnown": is_known,
            "strength": float(strength),
            "labels": list(map(self._chip, names or ())),
        }

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.training.history.label_names)}

    def _chip(self, name: str) -> dict[str, str]:
        color = self.palette.color(self._numbers[name]) if name in self._numbers else OTHER
        return {"name": self.review.history.title(name), "color": color}


def row_html(data: Dataset, node: int) -> Html:
    if data.rows is not None:
        cells = data.rows.iloc[[node]].items()
        own = [(str(name), text) for name, cell in cells if (text := cell_texts(cell).iloc[0])]
    elif texts := feature_texts(data, node):
        more = [f"and {len(texts) - MOST_FEATURES:,} more"] * (len(texts) > MOST_FEATURES)
        own = [("attributes" if data.is_network else "features", " · ".join([*texts[:MOST_FEATURES], *more]))]
    else:
        own = []
    pairs = [
        ("id", data.node_ids[node]),
        *own[:MOST_FEATURES],
        *[("…", "more columns")] * (len(own) > MOST_FEATURES),
    ]
    clipped = ((name, text[:MOST_CHARACTERS] + "…" * (len(text) > MOST_CHARACTERS)) for name, text in pairs)
    return tag("dl", *(part for name, text in clipped for part in (tag("dt", name), tag("dd", text))))
