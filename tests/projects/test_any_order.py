"""Edits of every kind, from two browsers and in any order, against a plain dictionary of answers."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import mlviz
from mlviz.prediction.hand_over import hand_over_table, writer_for
from mlviz.prediction.review import Review
from mlviz.projects.history import BULK, LABEL, SPOT_CHECK, Verdict

NODES = list("abcdefgh")
LINKS = pd.DataFrame({"source": NODES[:-1], "target": NODES[1:]})
ORDINARY = ["x", "y", "2"]

nodes = st.sampled_from(NODES)
selections = st.lists(nodes, min_size=1, max_size=4, unique=True)
browsers = st.sampled_from(["mine", "yours"])
single_labels = st.sampled_from([*ORDINARY, "shortlist", "a|b"])
subsets = st.lists(st.sampled_from(ORDINARY), unique=True)


def dataset(rows):
    """From each node's y, n or ? for the ordinary labels. Every label has a yes and a no."""
    cells = np.array([list(row) for row in ["yny", "nyn", *rows]])
    return mlviz.load(LINKS).with_labels(cells == "y", (cells != "?").any(axis=1), ORDINARY, lacks=cells == "n")


datasets = st.lists(st.sampled_from(["???", "???", "ynn", "yyn", "nnn", "y?n", "?n?"]), min_size=6, max_size=6).map(
    dataset
)


def answers_of(data):
    pairs = zip(*np.nonzero(data.labels | data.lacks), strict=True)
    return {(data.node_ids[node], data.label_names[label]): bool(data.labels[node, label]) for node, label in pairs}


def bulk_of(data):
    return {data.node_ids[node]: set(each.labels) for node, each in data.answers.in_bulk.items()}


class Plain:
    """What the edits in force come to, in dictionaries."""

    def __init__(self, given, edits):
        self.answers, self.bulk = answers_of(given), bulk_of(given)
        self.names = list(given.label_names)
        self.before_mark = {}
        for name, *arguments in edits:
            getattr(self, name)(*arguments)
        self.bulk = {node: names for node, names in self.bulk.items() if self.is_left(node)}

    def is_left(self, node):
        return any((node, name) not in self.answers for name in ORDINARY)

    def put(self, node, name, has):
        self.before_mark.pop((node, name), None)
        self.answers.pop((node, name), None)
        if has is not None:
            self.answers[node, name] = has

    def label(self, node, names, is_blind):
        self.bulk.pop(node, None)
        for name in self.names:
            is_hidden_member = is_blind and name not in ORDINARY and self.answers.get((node, name))
            if not is_hidden_member:
                self.put(node, name, None if names is None else name in names)

    def answer(self, members, name, has):
        self.names += [name] * (name not in self.names)
        for node in members:
            self.put(node, name, has)

    def mark(self, members, name, has):
        self.names += [name] * (name not in self.names)
        for node in members:
            before = self.answers.get((node, name))
            if bool(before) == has:
                continue
            if (node, name) in self.before_mark:
                self.put(node, name, self.before_mark[node, name])
            else:
                self.put(node, name, has)
                self.before_mark[node, name] = before

    def accept(self, predicted):
        self.bulk |= {node: set(names) for node, names in predicted.items() if self.is_left(node)}


class AnyOrder(RuleBasedStateMachine):
    @initialize(data=datasets)
    def start(self, data):
        self.folder = tempfile.TemporaryDirectory()
        self.n_projects = 0
        self.begin(data)

    def begin(self, data):
        self.n_projects += 1
        path = Path(self.folder.name, f"{self.n_projects}.mlviz")
        self.projects = {"mine": mlviz.Project.create(path, data), "yours": mlviz.Project.open(path)}
        self.given = data
        self.edits = {}
        self.in_force = {"mine": [], "yours": []}
        self.undone = {"mine": [], "yours": []}

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    @property
    def plain(self):
        numbers = sorted(self.in_force["mine"] + self.in_force["yours"])
        return Plain(self.given, [self.edits[number] for number in numbers])

    def note(self, number, by, *edit):
        self.edits[number] = edit
        self.in_force[by].append(number)
        self.undone[by].clear()

    def review(self, by):
        history = self.projects[by].history
        return Review(history, mlviz.predict(history.data, "wvrn") if history.data.labels.any() else None)

    @rule(by=browsers, node=nodes, names=st.none() | subsets.map(tuple), is_blind=st.booleans())
    def label(self, by, node, names, is_blind):
        is_blind &= names is not None
        number = self.projects[by].record(SPOT_CHECK if is_blind else LABEL, [Verdict(node, names)], by=by)
        self.note(number, by, "label", node, names, is_blind)

    @rule(by=browsers, node=nodes, name=single_labels, has=st.booleans())
    def answer(self, by, node, name, has):
        self.note(self.projects[by].answer(node, name, has, by=by), by, "answer", [node], name, has)

    @rule(by=browsers, members=selections, name=single_labels, has=st.booleans())
    def mark(self, by, members, name, has):
        changed = [node for node in members if self.plain.answers.get((node, name), False) != has]
        number = self.projects[by].mark(members, name, has, by=by)
        assert bool(number) == bool(changed)
        if changed:
            self.note(number, by, "mark", changed, name, has)

    @rule(by=browsers, members=selections)
    def start_list(self, by, members):
        name = f"list {self.n_projects} {len(self.projects[by].history.steps)}"
        self.note(self.projects[by].start_list(name, members, by=by), by, "answer", members, name, True)

    @rule(by=browsers, least=st.sampled_from([0, 0.6]))
    def accept_in_bulk(self, by, least):
        review = self.review(by)
        verdicts = [review.verdict(node, review.predicted(node)) for node in review.acceptable(least).tolist()]
        assert not any((each.node, name) in self.plain.answers for each in verdicts for name in each.labels)
        if verdicts:
            number = self.projects[by].record(BULK, verdicts, by=by)
            self.note(number, by, "accept", {each.node: each.labels for each in verdicts})

    @rule(by=browsers)
    def undo(self, by):
        step = self.projects[by].undo(by=by)
        if self.in_force[by]:
            self.undone[by].append(self.in_force[by].pop())
            assert step.number == self.undone[by][-1]
        else:
            assert step is None

    @rule(by=browsers)
    def redo(self, by):
        step = self.projects[by].redo(by=by)
        if self.undone[by]:
            self.in_force[by].append(self.undone[by].pop())
            assert step.number == self.in_force[by][-1]
        else:
            assert step is None

    @rule(by=browsers, data=datasets)
    def update(self, by, data):
        self.projects[by].replace_data(data, by=by)
        self.given = data
        self.undone[by].clear()

    @rule(by=browsers, name=st.sampled_from(["out.csv", "out.xlsx"]), goes_on=st.booleans())
    def hand_over_and_load(self, by, name, goes_on):
        plain, review = self.plain, self.review(by)
        if not review.prediction:
            return
        table = hand_over_table(review)
        back = mlviz.load(LINKS, labels=mlviz.io.Upload(name, writer_for(name)(table)))
        assert answers_of(back) == plain.answers
        assert {name for name, is_list in zip(back.label_names, back.is_list, strict=True) if not is_list} == {
            *ORDINARY
        }
        assert bulk_of(back) == {
            node: {name for name in names if (node, name) not in plain.answers} for node, names in plain.bulk.items()
        }
        with_a_yes = table["node"].isin([node for (node, _), has in plain.answers.items() if has])
        assert not table["status"][with_a_yes].isin(["predicted", "unreached"]).any()
        again = mlviz.hand_over(back, "wvrn")
        assert again["status"][with_a_yes].equals(table["status"][with_a_yes])
        if goes_on and not back.answers.marked.any():  # the file does not say what a mark replaced
            self.begin(back)

    @invariant()
    def every_reader_has_the_plain_answers(self):
        plain, path = self.plain, self.projects["mine"].path
        for data in (self.projects["mine"].data, self.projects["yours"].data, mlviz.load(path)):
            assert (answers_of(data), bulk_of(data)) == (plain.answers, plain.bulk)


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(max_examples=25, stateful_step_count=25)
