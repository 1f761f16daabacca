"""One node's explanation with the names that go with it: as data, and as a notebook shows it."""

from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pandas as pd

from mlviz.core.arrays import Bools, Floats
from mlviz.core.dataset import Dataset
from mlviz.core.display import NO_MATHEMATICS, table_html
from mlviz.core.hierarchy import raise_parents
from mlviz.core.parameters import Setup
from mlviz.evaluation.decisions import gives_classes
from mlviz.evaluation.shares import SHARES
from mlviz.methods import running
from mlviz.methods.base import Method
from mlviz.methods.explanation import Explanation, Line, Sheet
from mlviz.methods.own_evidence import node_text
from mlviz.prediction.evidence_html import STYLE, evidence_html

MOST_LABELS, MOST_TERMS = 5, 20


@dataclass(frozen=True, kw_only=True, repr=False)
class NodeExplanation(Explanation):
    """What `Prediction.explain` gives."""

    data: Dataset
    node: int
    labels: Bools
    """What was predicted."""
    remark: str = ""
    """Why there is no evidence, if there is none."""

    def table(self) -> pd.DataFrame:
        """A row for each piece of evidence, the weightiest first, and one for all else.

        Each label has a column `score:LABEL`, which adds up to its score.
        """
        evidence = sorted(self.evidence, key=lambda each: -np.abs(each.parts).max())
        parts = np.array([*(each.parts for each in evidence), self.scores - sum(each.parts for each in evidence)])
        columns = {
            "evidence": [*(each.name for each in evidence), "all else"],
            "kind": [*(each.kind for each in evidence), "rest"],
        }
        return pd.DataFrame(columns | {f"score:{name}": parts[:, i] for i, name in enumerate(self.data.label_names)})

    def __repr__(self) -> str:
        return f"<Explanation of {self._heading}>"

    def _repr_html_(self) -> str:
        best = np.lexsort((-self.scores, ~self.labels))[: min(self.labels.sum() + 1, MOST_LABELS)].tolist()
        if self.evidence:
            parts = [STYLE, *(evidence_html(self, label, self.data.titles[label]) for label in best)]
        else:
            parts = [self._sheet_html(sheet, best) for sheet in self.sheets]
        heading = f"<p><b>{escape(self._heading)}</b> {escape(self.remark)}</p>"
        return f'<div class="{NO_MATHEMATICS}">{heading}{"".join(parts)}</div>'

    @property
    def _heading(self) -> str:
        labels = [self.data.titles[label] for label in np.flatnonzero(self.labels)]
        return f"{self.data.names[self.node]}: {', '.join(labels) or 'no label'}"

    def _sheet_html(self, sheet: Sheet, labels: list[int]) -> str:
        rows = []
        for entry in sheet.rows:
            if isinstance(entry, Line):
                rows.append([entry.heading, *entry.values[labels]])
                continue
            names = entry.headings if entry.nodes is None else [self.data.names[node] for node in entry.nodes]
            order = np.argsort(-np.abs(entry.values).sum(axis=1), kind="stable")
            rows += [[names[term], *entry.values[term, labels]] for term in order[:MOST_TERMS]]
            if len(rest := order[MOST_TERMS:]):
                rows.append([f"Other {entry.noun}, summed", *entry.values[rest].sum(axis=0)[labels]])
        columns = [sheet.heading, *(self.data.titles[label] for label in labels)]
        return table_html(pd.DataFrame(rows, columns=columns), sheet.text.replace("**", ""))


def explanation_of(method: Method, setup: Setup, node: int, scores: Floats) -> Explanation | None:
    """Carried on to the scores that a prediction shows, with the voters as evidence where there is no other."""
    if not (found := running.explain(method, setup, node)):
        return None
    return as_shown(_with_similar_texts(found.with_voters_as_evidence(setup.data), setup.data), setup, scores)


def as_shown(found: Explanation, setup: Setup, scores: Floats) -> Explanation:
    """From a method's own scores on to the `scores` that a prediction shows."""
    raised = raise_parents(found.scores[None], setup.data.parent_pairs)[0]
    if (raised > found.scores).any():
        rows = [Line("Its own score", found.scores), Line("Score", raised, strong=True)]
        sheet = Sheet("**A label scores at least as high as its children.**", "", rows)
        found = replace(found, scores=raised, sheets=[*found.sheets, sheet])
    found = found.as_shares() if gives_classes(setup) and found.scores.any() else found
    return replace(found, scores=scores) if setup[SHARES] and found.scores.any() else found


def _with_similar_texts(explanation: Explanation, data: Dataset) -> Explanation:
    """A row's id says nothing of why it is similar, and its text does."""
    if data.is_network or not data.text_columns:
        return explanation
    evidence = [
        each if each.node is None else replace(each, text=node_text(data, each.node)) for each in explanation.evidence
    ]
    return replace(explanation, evidence=evidence)


def explain_node(method: Method, setup: Setup, node: int, labels: Bools, scores: Floats) -> NodeExplanation:
    found = None
    if setup.data.answers.settled[node]:
        remark = "This node is known, so its labels are given and not predicted."
    elif not (found := explanation_of(method, setup, node, scores)):
        remark = f"{method.title} does not show its evidence."
    elif not found.scores.any():
        found, remark = None, "No evidence reaches this node."
    else:
        remark = "The rest includes the correction for the expected shares." if setup[SHARES] else ""
    fields = vars(found or Explanation(scores, []))
    return NodeExplanation(**fields, data=setup.data, node=node, labels=labels, remark=remark)
