"""The files and choices of an upload that is not in use yet. They outlive a change of page."""

import threading
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.projects.shelf import Shelf
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.state import session, shared_dataset


@dataclass
class Draft:
    files: dict[str, io.Upload] = field(default_factory=dict)
    base: str | None = None
    """The named dataset that the files are laid over, if there is no file of links."""
    options: dict[str, Any] = field(default_factory=dict)
    revision: int = 0
    """Counts the changes. It is in the controls' keys, since one change may move any of them."""
    saved_in: str = ""
    """The key of the project that this reading started or updated."""
    _preview: io.Preview | None = None
    _saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def origin(self) -> Origin:
        names = {role: file.name for role, file in self.files.items()}
        return Origin(names.pop("source", self.base or ""), names | self.options)

    @property
    def preview(self) -> io.Preview:
        if self._preview is None:
            inputs: dict[str, Any] = {"source": shared_dataset(self.base)} if self.base else {}
            with st.spinner("Reading"):
                self._preview = io.preview(**inputs | self.files, options=io.ReadOptions(**self.options))
        return self._preview

    @property
    def is_in_use(self) -> bool:
        return self.saved_in == session().choice

    def project_key(self, data: Dataset) -> str:
        """One reading makes one project, however often it is asked for."""
        current = session()
        with self._saving:
            if not Shelf.usual().has(self.saved_in):
                self.saved_in = current.new_project(data, self.origin)
            return self.saved_in

    def set_file(self, role: str, file: io.Upload | None) -> None:
        """Choices about the links hold while the other files come and go."""
        about_source = self._preview.files[0].settings if self._preview and role != "source" else {}
        self.options = {n: value for n, value in self.options.items() if n in about_source and "label" not in n}
        self.files = {other: kept for other, kept in (self.files | {role: file}).items() if kept}
        self.lay_over(self.base if self.files and "source" not in self.files else None)

    def lay_over(self, name: str | None) -> None:
        self.base = name
        self.choose({})

    def choose(self, changes: dict[str, Any]) -> None:
        self.options = {name: value for name, value in (self.options | changes).items() if value is not None}
        self._preview, self.saved_in, self.revision = None, "", self.revision + 1

    def forget_choices(self) -> None:
        self.choose(dict.fromkeys(self.options))


def draft() -> Draft:
    return st.session_state.setdefault("draft", Draft())
