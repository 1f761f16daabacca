"""The files and choices of an upload that is not in use yet. They outlive a change of page."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core import memory, turns
from mlviz.core.dataset import Dataset
from mlviz.projects.shelf import Shelf
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.state import session, shared_dataset

_ABOUT_LABELS = "label_columns", "label_layout", "label_variable", "list_separator", "missing_label", "empty_labels"


@dataclass
class Draft:
    files: dict[str, io.Upload] = field(default_factory=dict)
    more_links: list[io.Upload] = field(default_factory=list)
    base: str | None = None
    """The named dataset that the files are laid over, if there is no file of links."""
    options: dict[str, Any] = field(default_factory=dict)
    _owners: dict[tuple[str, Any], str] = field(default_factory=dict)
    """The file that each choice is about, by the option and its value, or each of its values."""
    revision: int = 0
    """Counts the changes. It is in the controls' keys, since one change may move any of them."""
    saved_in: str = ""
    """The key of the project that this reading started or updated."""
    _saved_as: str = ""
    """The digest of that project's data then. An update or its undoing changes it."""
    _preview: io.Preview | None = None
    _saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def origin(self) -> Origin:
        names: dict[str, Any] = {role: file.name for role, file in self.files.items()}
        more = {"more_links": tuple(file.name for file in self.more_links)} if self.more_links else {}
        return Origin(names.pop("source", self.base or ""), names | more | self.options)

    @property
    def preview(self) -> io.Preview:
        if self._preview is None:
            inputs: dict[str, Any] = {"source": shared_dataset(self.base)} if self.base else {}
            with self.reading():
                self._preview = io.preview(
                    **inputs | self.files, more_links=self.more_links, options=io.ReadOptions(**self.options)
                )
        return self._preview

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Wait for the memory that reading the files takes, and show that they are being read."""
        n_bytes = sum(len(file.content) for file in (*self.files.values(), *self.more_links))
        with turns.claiming(memory.for_files(n_bytes)), st.spinner("Reading"):
            yield

    @property
    def is_in_use(self) -> bool:
        current = session()
        return self.saved_in == current.choice and self._saved_as == current.history.given.digest

    def project_key(self, data: Dataset) -> str:
        """One reading makes one project, however often it is asked for."""
        current = session()
        with self._saving:
            if not (Shelf.usual().has(self.saved_in) and _digest_in(self.saved_in) == self._saved_as):
                self.note_saved(current.new_project(data, self.origin))
            return self.saved_in

    def note_saved(self, key: str) -> None:
        self.saved_in = key
        self._saved_as = _digest_in(key)

    def set_file(self, role: str, file: io.Upload | None) -> None:
        """Choices about one file hold while the others come and go. A label file replaces the source's labels."""
        for name, value in self.options.items():
            owners = {each: self._owners.get((name, each)) for each in _values(value)}
            is_replaced = role == "labels" and name in _ABOUT_LABELS
            kept = [each for each, owner in owners.items() if owner != role and not is_replaced]
            self.options[name] = None if not kept else tuple(kept) if isinstance(value, tuple) else value
        self.files = {other: kept for other, kept in (self.files | {role: file}).items() if kept}
        self.more_links = self.more_links if "source" in self.files else []
        self.lay_over(self.base if self.files and "source" not in self.files else None)

    def set_more_links(self, files: list[io.Upload]) -> None:
        self.more_links = files
        self.choose({})

    def lay_over(self, name: str | None) -> None:
        self.base = name
        self.choose({})

    def choose(self, changes: dict[str, Any], role: str = "source") -> None:
        for name, value in changes.items():
            self._owners |= {(name, each): role for each in {*_values(value)} - {*_values(self.options.get(name))}}
        self.options = {name: value for name, value in (self.options | changes).items() if value is not None}
        self._preview, self.saved_in, self.revision = None, "", self.revision + 1

    def forget_choices(self) -> None:
        self.choose(dict.fromkeys(self.options))


def _digest_in(key: str) -> str:
    return Shelf.usual().open(key).history.given.digest


def _values(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def draft() -> Draft:
    return st.session_state.setdefault("draft", Draft())
