"""What a reviewer can decide about a node: all of its labels, or a yes or a no for one."""

from dataclasses import dataclass
from typing import TypeAlias

from mlviz.prediction.review import Review
from mlviz.projects.history import LABEL, SPOT_CHECK, History, Verdict, same_labels
from mlviz.projects.project import Project
from mlviz.ui.predict.ranking import answer_of, as_viewed
from mlviz.ui.shared.history_view import labels_now, labels_text


@dataclass(frozen=True)
class AllLabels:
    verdict: Verdict
    is_blind: bool
    agrees: bool
    """Whether the node had these labels already, given or predicted."""

    @classmethod
    def of(cls, review: Review, node: int, labels: tuple[str, ...] | None, is_blind: bool) -> "AllLabels":
        return cls(review.verdict(node, labels), is_blind, same_labels(labels, review.labels(node)))

    @property
    def node_id(self) -> str:
        return self.verdict.node

    @property
    def chosen(self) -> str:
        return labels_text(self.verdict.labels)

    def standing(self, history: History, node: int) -> str:
        return f"now has: {labels_now(history, node)}"

    def contradicts(self, history: History, node: int) -> bool:
        return not self.agrees

    def write(self, project: Project, by: str, seen: History) -> None:
        project.record(SPOT_CHECK if self.is_blind else LABEL, [self.verdict], by=by, seen=seen)

    def confirmation(self, name: str) -> str:
        if self.verdict.labels is None:
            return f"Made {name} unknown."
        verb = "Accepted" if self.agrees and not self.is_blind else "Saved"
        return f"{verb} {name}: {self.chosen}."


@dataclass(frozen=True)
class OneLabel:
    node_id: str
    label: str
    title: str
    has: bool

    @property
    def chosen(self) -> str:
        return self._text(self.has)

    def standing(self, history: History, node: int) -> str:
        answer = answer_of(as_viewed(history), node, self.label)
        return "now has no answer" if answer is None else f"now has a {self._text(answer)}"

    def contradicts(self, history: History, node: int) -> bool:
        return answer_of(as_viewed(history), node, self.label) not in (None, self.has)

    def write(self, project: Project, by: str, seen: History) -> None:
        project.answer(self.node_id, self.label, self.has, by=by, seen=seen)

    def confirmation(self, name: str) -> str:
        return f"Saved {name}: {self.chosen}."

    def _text(self, has: bool) -> str:
        return f"{'yes' if has else 'no'} to {self.title}"


Decision: TypeAlias = AllLabels | OneLabel
