"""A project as programs use it."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset, require_dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import Value
from mlviz.core.wording import check_text
from mlviz.features.meaning import with_meaning
from mlviz.io.label_names import with_label_names
from mlviz.io.options import OPTIONS
from mlviz.io.reader import warn_of_questions
from mlviz.projects.adding import read_added
from mlviz.projects.changes import Changes, changes
from mlviz.projects.database import texts
from mlviz.projects.history import ANSWER, LABEL, MARK, UNDO, UPDATE, WITHDRAW, History, HistoryStep, Verdict, in_force
from mlviz.projects.project_file import ProjectFile
from mlviz.projects.steps import (
    LONGEST_NAME,
    add_step,
    check_nodes,
    data_prefixes,
    drop_oldest_data,
    stored_names,
    take_back,
)
from mlviz.projects.stored_data import read_data, replace_data, with_tuples
from mlviz.projects.updating import completed, read_newer

SUFFIX = ".mlviz"
HANDED_OVER = "handed over"
REGION_NAMES = "region names"


def is_project(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def names_project(reading: Mapping[str, Any]) -> bool:
    """Whether these arguments of `mlviz.load` are a project's file and nothing else."""
    return len(reading) == 1 and is_project(reading.get("source"))


def file_name_for(name: str) -> str:
    """
    >>> file_name_for("Q3: tags / topics")
    'Q3-tags-topics.mlviz'
    """
    return ("-".join(re.findall(r"\w+", name))[:60] or "project") + SUFFIX


class Project:
    """A dataset with every edit, the settings and the pinned runs, in one file.

    A change is on disk when its call returns. Any number of threads and processes may have the file open, and each
    sees the others' changes. Make one with `create` or `open`.

    Raises:
        DataError: If the file is damaged, foreign or newer, or the disk is full. The file stays as it was.

    >>> import mlviz, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     project = Project.create(f"{folder}/work.mlviz", mlviz.load("karate"))
    ...     step = project.label("9", ["undecided"])
    ...     mlviz.load(f"{folder}/work.mlviz")
    <Dataset karate: 34 nodes, 78 links, 3 labels>
    """

    def __init__(
        self, path: str | os.PathLike[str], called: str = "", room: Callable[[], int | None] = lambda: None
    ) -> None:
        self._file = ProjectFile(path, called, room)
        self.path = self._file.path

    def __repr__(self) -> str:
        return f"<Project {self._file.called}>"

    @classmethod
    def create(cls, path: str | os.PathLike[str], data: Dataset, reading: Mapping[str, Any] | None = None) -> "Project":
        """Start a project.

        Args:
            path: A file that does not exist yet, ending in `.mlviz`.
            data: What `mlviz.load` gave.
            reading: The arguments that it was given, as a record.
        """
        if not is_project(path):
            raise DataError(f"A project's file name ends in {SUFFIX}, and {path} does not.")
        project = cls(path)
        project.fill(data, reading)
        return project

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Project":
        """Open the project in the file `path`, and check all of it."""
        return cls(path).checked()

    def fill(
        self,
        data: Dataset,
        reading: Mapping[str, Any] | None,
        method: str | None = None,
        values: Mapping[str, Value] | None = None,
    ) -> None:
        """Write the file for the first time. It appears whole or not at all."""
        require_dataset(data)
        settings = {"method": method, "values": dict(values or {})}
        self._file.create(data, name=data.name, reading=_plain(reading), settings=settings, pins=[], trained=None)

    def checked(self) -> "Project":
        with self._file.reading() as database:
            database.check_pages()
        _ = self.history, self.reading, self.settings, self.pins, self.trained, self.region_names
        return self

    @property
    def history(self) -> History:
        """The given data and all steps, as they are on disk now."""
        with self._file.reading() as database:
            return self._file.caught_up(database)

    @property
    def data(self) -> Dataset:
        """The data with every edit. Nodes that were accepted in bulk stay unknown."""
        return self.history.data

    def edits(self) -> pd.DataFrame:
        """A row for each edit in force, oldest first: its step, time, kind, node and labels."""
        rows: list[tuple[Any, ...]] = []
        for step in self.history.standing:
            if step.kind in (UPDATE, WITHDRAW) and (dropped := set(step.nodes)):
                spared = {(label,) for label in step.spared}
                rows = [row for row in rows if row[3] not in dropped or row[4] in spared]
            rows += [(step.number, step.time, step.kind, each.node, each.labels) for each in step.verdicts]
            if step.kind in (ANSWER, MARK):
                kind = step.kind if step.has else f"{step.kind} no"
                rows += [(step.number, step.time, kind, node, (step.label,)) for node in step.nodes]
        return pd.DataFrame(rows, columns=["step", "time", "kind", "node", "labels"])

    def label(self, node: str | int, labels: str | Iterable[str] | None) -> int:
        """Give a node its true labels, and return the number of that step.

        Args:
            node: Its id.
            labels: Names, which may be new. An empty list means known to have none, and None means unknown.
        """
        names = None if labels is None else [labels] if isinstance(labels, str) else list(map(str, labels))
        return self.record(LABEL, [Verdict(str(node), None if names is None else tuple(names))])

    def record(self, kind: str, verdicts: Sequence[Verdict], *, by: str = "", seen: History | None = None) -> int:
        """Add the verdicts as one step, and return its number.

        Args:
            by: Stands for the browser that takes the step.
            seen: The history that was on screen. `NewerDecision` is raised if these nodes have changed since.
        """
        with self._file.writing() as (database, history):
            check_nodes(history, [each.node for each in verdicts], seen)
            names = stored_names(history, (name for each in verdicts for name in each.labels or ()))
            verdicts = [replace(each, labels=each.labels and _unique(map(names.get, each.labels))) for each in verdicts]
            return add_step(database, kind, by, verdicts=[each.as_json() for each in verdicts])

    def answer(self, node: str | int, label: str, has: bool, *, by: str = "", seen: History | None = None) -> int:
        """Say whether a node has one label, and leave its other labels alone. Return the number of that step."""
        with self._file.writing() as (database, history):
            check_nodes(history, [str(node)], seen)
            label = stored_names(history, [label])[label]
            return add_step(database, ANSWER, by, nodes=[str(node)], label=label, has=bool(has))

    def start_list(self, label: str, nodes: Iterable[str | int], *, by: str = "") -> int:
        """Add a label from some of its members, as one step. It is not known of the other nodes."""
        ids = _unique(map(str, nodes))
        with self._file.writing() as (database, history):
            check_nodes(history, ids, None)
            if (label := stored_names(history, [label])[label]) in history.label_names:
                raise DataError(f"There is a label called {label!r} already. Give the list another name.")
            return add_step(database, ANSWER, by, nodes=ids, label=label, starts_list=True)

    def mark(self, nodes: Iterable[str | int], label: str, has: bool = True, *, by: str = "") -> int | None:
        """Give a label to many nodes that nobody has looked at one by one, or take it from them, as one step.

        Methods learn from such nodes, and are never scored on them. Return the step's number, or None if it would
        change no node.
        """
        ids: Sequence[str] = [nodes] if isinstance(nodes, str) else _unique(map(str, nodes))
        with self._file.writing() as (database, history):
            check_nodes(history, ids, None)
            label = stored_names(history, [label])[label]
            changed = history.changed_by_mark(np.array([history.positions[node] for node in ids], int), label, has)
            ids = [history.given.node_ids[node] for node in changed.tolist()]
            return add_step(database, MARK, by, nodes=ids, label=label, has=bool(has)) if ids else None

    def undo(self, step: int | None = None, *, by: str = "") -> HistoryStep | None:
        """Take back an edit or an update. Return it, or None if there is none.

        Args:
            step: Its number. By default, the last one in force.
            by: As for `record`. The default is then that browser's own last edit.
        """
        with self._file.writing() as (database, history):
            found = next((each for each in reversed(history.standing) if step in (None, each.number)), None)
            if found := history.to_undo(by) if by and step is None else found:
                take_back(database, history, found, found, by)
            return found

    def redo(self, step: int | None = None, *, by: str = "") -> HistoryStep | None:
        """Restore the step that was last undone, or the one numbered `step`. Return it, or None if there is none.

        It returns to its own place in the history, so a later decision about the same node still stands.
        """
        with self._file.writing() as (database, history):
            number = last.number if step is None and (last := history.to_redo(by)) else step
            undo = next((each for each in in_force(history.steps) if each.undoes == number), None) if number else None
            if not undo or (found := history.steps[undo.undoes - 1]).kind == UNDO:
                return None
            take_back(database, history, undo, found, by)
            return found

    def read_newer(
        self, source: Any = None, labels: Any = None, attributes: Any = None, *, add: bool = False, **options: Any
    ) -> Dataset:
        """Read newer files as the project's own were read, for `compare` or `replace_data`. What is left out stays.

        The arguments are those of `mlviz.load`. An option overrules the project's, and None has it guessed again.
        With `add`, the files hold further rows, links or labels, and the result has the project's too.
        """
        old = self.history.given
        label_names, more_links = options.pop("label_names", None), options.pop("more_links", ())
        text_model = options.pop("text_model", None)
        files = {"source": [source, *more_links] if more_links else source, "labels": labels, "attributes": attributes}
        files = {role: file for role, file in files.items() if file is not None}
        if (not files and label_names is None) or (more_links and source is None):
            raise DataError("An update needs newer links (all their files), a table, labels or attributes.")
        if unknown := set(options) - set(OPTIONS):
            raise DataError(f"There is no reading option called {min(unknown)!r}.")
        read = read_added if add and files else read_newer
        data = read(old, old.reading | self.reading, files, options)
        if text_model:
            data = with_meaning(data, os.fspath(text_model), old)
        return warn_of_questions(data if label_names is None else with_label_names(data, label_names))

    def add(
        self, source: Any = None, labels: Any = None, attributes: Any = None, *, edits_win: bool = True, **options: Any
    ) -> Changes:
        """Append rows, links or labels, and remove nothing. `undo` takes it back.

        The arguments are those of `read_newer`. A `source` that is laid out like the project's labels or attributes
        is read as such. Rows without ids are numbered on.

        Warns:
            QuestionWarning: For each assumption, such as where a row has an id of the project and other cells.
        """
        seen = self.history
        data = self.read_newer(source, labels, attributes, add=True, **options)
        return self.replace_data(data, data.reading, edits_win=edits_win, seen=seen).settled(edits_win)

    def compare(self, data: Dataset) -> Changes:
        """What `replace_data` would add, remove and find in conflict, given the same `data`."""
        require_dataset(data)
        history = self.history
        return changes(history, completed(data, history.given))

    def replace_data(
        self,
        data: Dataset,
        reading: Mapping[str, Any] | None = None,
        *,
        edits_win: bool = True,
        by: str = "",
        seen: History | None = None,
    ) -> Changes:
        """Go on with a newer version of the data, and keep the edits by id. `undo` takes it back.

        If the new version has no labels, or no attributes, the old ones stay.

        Args:
            data: The new version.
            reading: As for `create`.
            edits_win: Whether an edit stands where the new version gives its node other labels.
            by: As for `record`.
            seen: The history whose conflicts were on screen. An edit that was made since stands in any case.

        Warns:
            Notice: If most of the data is removed, unless the changes were `seen`.
        """
        require_dataset(data)
        data = _with_meaning_as_before(completed(data, self.history.given), self.history.given)
        with self._file.writing() as (database, history):
            if seen and seen.given.digest != history.given.digest:
                raise DataError("The project has been updated meanwhile. Look at the changes again.")
            found = changes(history, data)
            drop_oldest_data(database, history, self._file.prefix)
            unseen = history.changed_since(seen) if seen else set()
            withdrawn = [] if edits_win else [each.node for each in found.conflicts if each.node not in unseen]
            report = str(found.without_edits(withdrawn))
            lists = compress(history.label_names, history.answers.is_list)
            spared = [name for name in lists if name not in data.label_names]
            number = add_step(database, UPDATE, by, nodes=withdrawn, report=report, added=found.added, spared=spared)
            version = database.under(f"update {number}/")
            replace_data(version, data)
            version.write_json("reading", _plain(reading))
            database.write_json("trained", None)
        if found.great_loss and not seen:
            advice = "To append the files instead, call undo and then add."
            warnings.warn(f"This update {found.great_loss}. {advice}", Notice, stacklevel=2)
        return found

    def save_hand_over(self, history: History, labels: Mapping[str, Sequence[str]]) -> None:
        """Note the labels that each node was handed over with, for `last_hand_over` to give after the next update."""
        with self._file.writing() as (database, _):
            *earlier, present = data_prefixes(history.standing)
            noted = [prefix for prefix in earlier if database.size_under(prefix + HANDED_OVER)]
            for prefix in noted[:-1]:
                database.delete_under(prefix + HANDED_OVER)
            database.write_json(present + HANDED_OVER, labels)

    def last_hand_over(self, history: History) -> dict[str, list[str]] | None:
        """Each node's labels in the last hand-over before the last update, if there was one."""
        with self._file.reading() as database:
            for prefix in reversed(data_prefixes(history.standing)[:-1]):
                if database.size_under(prefix + HANDED_OVER):
                    return {node: texts(names) for node, names in database.read_json(prefix + HANDED_OVER).items()}
        return None

    def before_update(self, history: History) -> History | None:
        """The project as it was just before the last update, if there was one."""
        if not (update := history.last_update):
            return None
        steps = history.steps[: update.number - 1]
        with self._file.reading() as database:
            version = database.under(data_prefixes(in_force(steps))[-1])
            return History.of(read_data(version, history.given.name), steps) if version.size_under("data/") else None

    @property
    def name(self) -> str:
        return self._file.part("name", str)

    def rename(self, name: str) -> None:
        """Change what the project and its data are called. The file keeps its name."""
        if not 0 < len(name.strip()) <= LONGEST_NAME:
            raise DataError(f"A project's name needs 1 to {LONGEST_NAME} characters.")
        check_text([name])
        self._file.store("name", name.strip())

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments of `mlviz.load` that gave the data, where they were recorded."""
        with self._file.reading() as database:
            self._file.caught_up(database)
            return with_tuples(database.under(self._file.prefix).read_json("reading"))

    @property
    def settings(self) -> tuple[str | None, dict[str, Value]]:
        """The name of the method that predicts, if one was chosen, and the parameter values."""
        return self._file.part("settings", lambda part: (part["method"] and str(part["method"]), dict(part["values"])))

    def save_settings(self, method: str | None, values: Mapping[str, Value]) -> None:
        self._file.store("settings", {"method": method, "values": dict(values)})

    @property
    def trained(self) -> int | None:
        """The last step that the predictions under review have learned from, once a review has begun."""
        return self._file.part("trained", lambda number: None if number is None else max(int(number), 0))

    def save_trained(self, step: int) -> None:
        self._file.store("trained", step)

    def layout(self, source: str) -> Floats | None:
        """The stored map, if it was made of what has the digest `source`."""
        return self._positions("map/", source)

    def save_layout(self, source: str, positions: Floats) -> None:
        with self._file.writing() as (database, _):
            database.write_json("map/of", source)
            database.write("map/positions", positions.astype("<f4").tobytes())

    def released_layout(self, data: Dataset) -> Floats | None:
        """The map that an earlier release stored of the same links and features. Its addresses may refer to it."""
        return self._positions("layout/", data.structure_digest)

    def _positions(self, prefix: str, source: str) -> Floats | None:
        with self._file.reading() as database:
            if database.size_under(prefix) and database.read_json(f"{prefix}of") == source:
                return np.frombuffer(database.read(f"{prefix}positions"), "<f4").reshape(-1, 2)
        return None

    @property
    def region_names(self) -> list[dict[str, Any]]:
        """Each name that was given to a region of the map, oldest first, with its level, size and some members."""
        with self._file.reading() as database:
            return [
                {
                    "level": int(each["level"]),
                    "name": str(each["name"]),
                    "size": int(each["size"]),
                    "members": texts(each["members"]),
                }
                for each in (database.read_json(REGION_NAMES) if database.size_under(REGION_NAMES) else [])
            ]

    def add_region_name(self, named: Mapping[str, Any]) -> None:
        with self._file.writing() as (database, _):
            earlier = database.read_json(REGION_NAMES) if database.size_under(REGION_NAMES) else []
            database.write_json(REGION_NAMES, [*earlier, dict(named)])

    @property
    def pins(self) -> list[dict[str, Any]]:
        """The pinned runs, as the Tune page describes them."""
        return self._file.part("pins", lambda pins: list(map(dict, pins)))

    def pin(self, run: Mapping[str, Any]) -> None:
        with self._file.writing() as (database, _):
            database.write_json("pins", [*database.read_json("pins"), dict(run)])

    def unpin(self, run: Mapping[str, Any]) -> None:
        with self._file.writing() as (database, _):
            if run in (pins := database.read_json("pins")):
                pins.remove(run)
                database.write_json("pins", pins)

    def to_bytes(self) -> bytes:
        """A copy of the file, whole even while others write to it."""
        return self._file.to_bytes()


def _with_meaning_as_before(new: Dataset, old: Dataset) -> Dataset:
    """Only the texts that are new are encoded. A project that had texts without meaning stays so."""
    if new.meaning or (old.text_columns and not old.meaning):
        return new
    return with_meaning(new, earlier=old)


def _unique(names: Iterable[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _plain(reading: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: os.fspath(each) if isinstance(each, os.PathLike) else each for name, each in (reading or {}).items()}
