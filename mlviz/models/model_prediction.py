"""What a model says of some new nodes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlviz.core.arrays import Floats, Ints
from mlviz.core.errors import DataError
from mlviz.io.node_lists import find_node
from mlviz.methods.explanation import Evidence, Explanation
from mlviz.methods.new_nodes import NewNodes, Scorer
from mlviz.methods.own_evidence import node_text
from mlviz.models.remarks import UNLIKE
from mlviz.prediction.confidence import confidence
from mlviz.prediction.node_explanation import NodeExplanation, as_shown
from mlviz.prediction.predict import Prediction


@dataclass(frozen=True, repr=False)
class ModelPrediction(Prediction):
    """A `Prediction` whose `data` has the new nodes and no others."""

    familiarity: Floats
    """1 for a node like those that the model learned from, and toward 0 for one that is unlike them all."""
    notes: list[str]
    """What was left out, and why the labels may not be trusted."""
    _new: NewNodes
    _scorer: Scorer

    @cached_property
    def confidence(self) -> Floats:
        """The score of each node's weakest predicted label, times its `familiarity`; 0 if the node is unreached."""
        return confidence(self.labels, self.scores, self.reached) * self.familiarity

    def table(self, nodes: Ints | None = None) -> pd.DataFrame:
        """A row for each new node, or for each position in `nodes`: its labels, their confidence, and every score."""
        table = super().table(nodes)
        place = table.columns.get_loc("labels") + 1
        table.insert(place, "confidence", self.confidence if nodes is None else self.confidence[nodes])
        return table

    def shares(self) -> pd.DataFrame:
        return super().shares().assign(known=self._scorer.setup.data.label_frequencies)

    def explain(self, node: str | int) -> NodeExplanation:
        place = find_node(self.data, node)
        found = self._scorer.explain(self._new.between(place, place + 1)) if self.reached[place] else None
        remark = ""
        if found:
            found = as_shown(self._with_names(found), self._scorer.setup, self.scores[place])
        else:
            remark = f"{self.method.title} does not show its evidence."
        if not self.reached[place]:
            remark = "No evidence reaches this node."
        elif self.familiarity[place] < UNLIKE:
            remark = f"It is unlike anything that the model learned from. {remark}".strip()
        fields = vars(found or Explanation(self.scores[place], []))
        return NodeExplanation(**fields, data=self.data, node=place, labels=self.labels[place], remark=remark)

    def _with_names(self, found: Explanation) -> Explanation:
        """The old nodes have no place in `data`, so their evidence carries their names and texts."""
        evidence = found.evidence
        if found.voters and not evidence:
            kind = "neighbor" if self._scorer.setup.data.is_network else "similar row"
            voters = zip(found.voters.neighbors.tolist(), found.voters.parts, strict=True)
            evidence = [Evidence(kind, "", parts, voter) for voter, parts in voters]
        return replace(found, voters=None, evidence=list(map(self._named, evidence)))

    def _named(self, evidence: Evidence) -> Evidence:
        old, node = self._scorer.setup.data, evidence.node
        if node is None:
            return evidence
        if node >= old.n_nodes:
            return replace(evidence, kind=f"new {evidence.kind}", name=self.data.names[node - old.n_nodes], node=None)
        status = "known " if old.known[node] else "predicted " * bool(old.is_predicted[node])
        text = node_text(old, node) if evidence.kind != "neighbor" else ""
        return replace(evidence, kind=status + evidence.kind, name=old.names[node], node=None, text=text)

    def what_helps(self) -> pd.DataFrame:
        raise DataError("A model learns no more. Ask the prediction of mlviz.predict what helps.")

    def next_to_label(self, count: int = 10) -> pd.DataFrame:
        """The new nodes that the model is least sure of."""
        nodes = np.argsort(self.confidence, kind="stable")[:count]
        return self.table(nodes).set_axis(nodes)
