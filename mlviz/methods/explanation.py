"""Why a node got its scores, as tables that any page can show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, normalize_rows
from mlviz.core.dataset import Dataset


@dataclass(frozen=True)
class Line:
    """One row of a `Sheet`, with a number for each label."""

    heading: str
    values: Floats
    note: str = ""
    strong: bool = False
    """Whether it is a result, and not a part of one."""


@dataclass(frozen=True)
class Terms:
    """Rows of one kind, of which a page may show the largest and the sum of the rest."""

    noun: str
    """What they are, in the plural."""
    values: Floats
    """Terms × labels."""
    nodes: Ints | None = None
    """The node of each term, whose name heads it. Other terms have `headings`."""
    headings: Sequence[str] = ()
    notes: Sequence[str] | Floats = ()


@dataclass(frozen=True)
class Sheet:
    """One table of an `Explanation`, with a column for each label."""

    text: str
    """Markdown above the table. Names from the data belong in the rows, where they stay text."""
    heading: str
    rows: Sequence[Line | Terms]
    note_heading: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Contributions:
    """A node's scores split among other nodes: `parts` is neighbors × labels, and its columns add up to them."""

    neighbors: Ints
    parts: Floats

    def sheet(self, text: str, known: Bools) -> Sheet:
        status = np.where(known[self.neighbors], "known", "inferred").tolist()
        total = Line("Score", self.parts.sum(axis=0), strong=True)
        return Sheet(text, "Contribution of", [Terms("neighbors", self.parts, self.neighbors, notes=status), total])


@dataclass(frozen=True)
class Span:
    """Where a word stands in one of a node's texts."""

    column: str
    text: str
    start: int
    stop: int


@dataclass(frozen=True)
class Evidence:
    """A word, a column or another node, and what it added to each label's score."""

    kind: str
    name: str
    parts: Floats
    node: int | None = None
    spans: Sequence[Span] = ()
    text: str = ""
    """The other node's own text, where it counts for being similar."""

    @staticmethod
    def as_terms(evidence: Sequence["Evidence"], n_labels: int) -> Terms:
        values = np.reshape([each.parts for each in evidence], (len(evidence), n_labels))
        names, kinds = [each.name for each in evidence], [each.kind for each in evidence]
        return Terms("pieces of evidence", values, headings=names, notes=kinds)


@dataclass(frozen=True)
class Explanation:
    """The arithmetic behind one node's scores.

    >>> votes = Line("Neighbors' mean", np.array([0.75, 0.25]), strong=True)
    >>> Explanation(votes.values, [Sheet("The neighbors vote.", "Term", [votes])]).scores
    array([0.75, 0.25])
    """

    scores: Floats
    sheets: Sequence[Sheet]
    voters: Contributions | None = None
    """The nodes that spoke, for a page to draw."""
    evidence: Sequence[Evidence] = ()
    """The words, columns and nodes behind the scores, where the method can name them."""

    def with_voters_as_evidence(self, data: Dataset) -> "Explanation":
        if self.evidence or not self.voters:
            return self
        noun = "neighbor" if data.is_network else "similar row"
        evidence = [
            Evidence(f"{'known' if data.known[voter] else 'predicted'} {noun}", data.names[voter], parts, voter)
            for voter, parts in zip(self.voters.neighbors.tolist(), self.voters.parts, strict=True)
        ]
        return replace(self, evidence=evidence)

    def as_yes_or_no(self) -> "Explanation":
        """Of a label and its absence as two classes: the part that is about the label."""

        def first(row: Line | Terms) -> Line | Terms:
            return replace(row, values=row.values[..., :1])

        total = self.scores.sum() or 1
        sheets = [replace(sheet, rows=list(map(first, sheet.rows))) for sheet in self.sheets]
        if not np.isclose(total, 1, atol=5e-4):
            rows = [Line("Score for yes", self.scores[:1]), Line("Score for no", self.scores[1:])]
            rows.append(Line("Probability", self.scores[:1] / total, strong=True))
            sheets.append(Sheet("**The label is a yes or a no,** so the two scores are scaled to sum to 1.", "", rows))
        voters = self.voters and Contributions(self.voters.neighbors, self.voters.parts[:, :1] / total)
        evidence = [replace(each, parts=each.parts[:1] / total) for each in self.evidence]
        return Explanation(self.scores[:1] / total, sheets, voters, evidence)

    def as_shares(self) -> "Explanation":
        """Carried on to probabilities that sum to 1, as single-label data gets."""
        if np.isclose(self.scores.sum(), 1, atol=5e-4):
            return self
        shares = normalize_rows(self.scores)
        rows = [Line("Score", self.scores), Line("Probability", shares, strong=True)]
        sheet = Sheet("**Each node has one label,** so the scores are scaled to sum to 1.", "", rows)
        evidence = [replace(each, parts=each.parts / (self.scores.sum() or 1)) for each in self.evidence]
        return replace(self, scores=shares, sheets=[*self.sheets, sheet], evidence=evidence)
