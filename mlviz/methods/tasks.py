"""Labels with gaps or lists, cut into tasks that a method can take.

Most methods need complete labels: a known node lacks each label that it does not have. So a label is learned from the
nodes that have an answer for it, and a list from its members among the other nodes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mlviz.core.arrays import Bools, Floats, Ints, alike_columns, normalize_rows
from mlviz.core.dataset import Dataset
from mlviz.core.draws import uniform_by_name
from mlviz.core.labels import Labels
from mlviz.methods.explanation import Contributions, Evidence, Explanation, Line, Sheet

HALVES_SEED = 2**31  # beyond the seeds of methods, whose own folds must not follow the halves
MOST_WIDE_TASKS = 24  # with more, giving each task all labels would cost the square of their number


@dataclass(frozen=True)
class Task:
    """The labels that a method is handed, and which of its scores count."""

    answers: Labels
    places: Ints
    """The columns of `answers` whose scores count."""
    labels: Ints
    """The same labels, as columns of the dataset."""
    nodes: Bools
    """The nodes whose scores count."""
    coverage: Floats | None = None
    """If it is one of several tasks on the same labels: the share of its known nodes that have an answer for each."""

    @property
    def is_wide(self) -> bool:
        return self.coverage is not None

    def widened(self, values: Floats, n_labels: int) -> Floats:
        """Values for the task's labels as values for the dataset's, with zeros for those that do not count."""
        wide = np.zeros((*values.shape[:-1], n_labels))
        wide[..., self.labels] = values[..., self.places]
        return wide


def tasks_for(data: Dataset, takes_gaps: bool) -> list[Task]:
    """Each pair that is not known is in one task, unless it follows from the node's class."""
    answers = data.answers
    ordinary, lists = np.flatnonzero(~answers.is_list), np.flatnonzero(answers.is_list)
    tasks = list(_ordinary_tasks(answers, ordinary, takes_gaps)) if len(ordinary) else []
    if len(lists) and takes_gaps:
        tasks.append(Task(answers, lists, lists, ~np.all(answers.is_answered[:, lists], axis=1)))
    elif len(lists):
        tasks += _list_tasks(data, lists)
    return tasks


def _ordinary_tasks(whole: Labels, columns: Ints, takes_gaps: bool) -> Iterator[Task]:
    answers = whole.of_labels(columns).with_other_classes_refused()
    places = np.arange(len(columns))
    if takes_gaps or not answers.has_gaps:
        yield Task(answers, places, columns, ~answers.settled)
        return
    alike = sorted(alike_columns(answers.is_answered), key=len, reverse=True)
    for own in alike:
        known = answers.is_answered[:, own[0]]
        if len(alike) <= MOST_WIDE_TASKS:
            # Methods weigh labels against each other, so the others come along. Their scores are not read.
            n_answers = answers.is_sampled[known].sum(axis=0).clip(1)
            complete = Labels.complete(answers.names, answers.yes, known)
            yield Task(complete, own, columns[own], ~known, coverage=n_answers / n_answers.max())
            continue
        for place in own:
            alone = Labels.complete([answers.names[place]], answers.yes[:, [place]], known)
            yield Task(alone, np.zeros(1, int), columns[[place]], ~known)


def _list_tasks(data: Dataset, columns: Ints) -> Iterator[Task]:
    """Some nodes are scored while all others stand in for those that lack the labels. Then it is their turn."""
    answers = data.answers.of_labels(columns)
    is_open = data.is_predicted & ~answers.is_answered.all(axis=1)
    is_member = answers.yes.any(axis=1)
    draws = uniform_by_name(data.node_ids, HALVES_SEED)
    # Members go apart from the others, who are thus scored with every member known.
    for nodes in (is_open & ~is_member, is_open & is_member):
        if nodes.any():
            is_first = draws <= np.median(draws[nodes])
            for half in (nodes & is_first, nodes & ~is_first):
                others = Labels.complete(answers.names, answers.yes, data.is_predicted & ~half)
                yield Task(others, np.arange(len(columns)), columns, half)


def on_one_scale(rows: Ints, tasks: list[Task], found: list[Floats]) -> list[Floats]:
    """Scores that are no probabilities shrink with fewer known nodes, so a label with gaps would lose to the others.

    In wide tasks, each node's scores therefore get the sum that they have in the first one, which has the most labels.
    A label counts toward that sum as if it had no gaps. A node that only other tasks reach gets the prior.
    """
    totals = np.zeros(len(rows))
    for task, scores in reversed(list(zip(tasks, found, strict=True))):
        if task.coverage is not None:
            own = task.nodes[rows]
            are_shares = np.isclose(scores.sum(axis=1), 1)
            sums = np.where(are_shares, 1, scores @ (1 / task.coverage))
            totals[own] = np.where(sums > 0, sums, totals[own])
    scaled = []
    for task, scores in zip(tasks, found, strict=True):
        if task.coverage is not None:
            n_yes, _ = task.answers.counts
            is_reached = scores.any(axis=1, keepdims=True)
            shares = normalize_rows(np.where(is_reached, scores, n_yes) / task.coverage)
            scores = np.minimum(shares * totals[task.nodes[rows], None], 1)
        scaled.append(scores)
    return scaled


def joined_explanation(data: Dataset, node: int, found: list[tuple[Task, Explanation]], final: Floats) -> Explanation:
    """One explanation over all labels, from those of the tasks that score the node. It ends at the `final` scores."""
    n_labels = data.n_labels
    scores = np.zeros(n_labels)
    sheets: list[Sheet] = []
    evidence: dict[tuple[str, str, int | None], Evidence] = {}
    voters: dict[int, Floats] = {}
    for task, explanation in found:
        scores += task.widened(explanation.scores, n_labels)
        for sheet in explanation.sheets:
            rows = [replace(row, values=task.widened(row.values, n_labels)) for row in sheet.rows]
            sheets.append(replace(sheet, rows=rows))
        for each in explanation.evidence:
            key = _kind_in(data, each), each.name, each.node
            earlier = evidence[key].parts if key in evidence else 0
            evidence[key] = replace(each, kind=key[0], parts=earlier + task.widened(each.parts, n_labels))
        if spoke := explanation.voters:
            for voter, parts in zip(spoke.neighbors.tolist(), task.widened(spoke.parts, n_labels), strict=True):
                voters[voter] = voters.get(voter, 0) + parts
    if not np.allclose(scores, final):
        lines = [Line("Predicted", scores), Line("Score", final, strong=True)]
        text = "**Each label is learned from its own answers,** and put on one scale. A known yes scores 1, and a no 0."
        sheets.append(Sheet(text, "", lines))
    parts = np.reshape(list(voters.values()), (len(voters), n_labels))
    contributions = Contributions(np.array(list(voters), int), parts) if voters else None
    return Explanation(final, sheets, contributions, list(evidence.values()))


def _kind_in(data: Dataset, evidence: Evidence) -> str:
    """A task on lists has the nodes outside them as known ones."""
    is_outside = evidence.node is not None and not data.answers.origin[evidence.node]
    return evidence.kind.replace("known ", "unlisted ") if is_outside else evidence.kind
