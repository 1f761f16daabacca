"""One visitor's choices. They are mirrored in the page's address, so that a link restores them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.edits import Edit
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.datasets.loading import load_named
from mlviz.evaluation.settings import PARAMETERS, Settings
from mlviz.ui.shared.recipes import Origin

DEFAULT_DATA = "world"
UNNAMED_DATA = "films"  # what a link without `data` has always meant
UPLOAD = "upload"
# View choices that name a node, a label or a cluster, and so mean nothing in other data.
_TIED_TO_DATA = ("node", "step", "focus", "center", "search", "among", "row", "region", "expanded", "picked")

shared_dataset = cached(load_named)


@dataclass
class Session:
    choice: str = DEFAULT_DATA
    """The name of the current dataset, or UPLOAD."""
    settings: Settings = field(default_factory=Settings)
    view: dict[str, str] = field(default_factory=dict)
    """Choices that change what is shown, and no result."""
    upload: tuple[Dataset, Origin] | None = None
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    """By dataset, so that looking at other data loses none."""
    notices: list[str] = field(default_factory=list)
    local_settings: list[str] = field(default_factory=list)
    """The view choices that stand in for `settings` on the current page, as in the sandbox."""
    page: str = ""
    has_own_data: bool = False
    """Whether the current page ignores the chosen dataset."""
    mirrored: dict[str, str] = field(default_factory=dict)
    """The link parameters that the address stands for."""
    n_arrivals: int = 0
    drawn_widgets: list[str] = field(default_factory=list)
    """The keys of those that the browser has been given on this page."""
    is_dragging: bool = False
    moved_at: float = 0
    """When a slider last moved, by the browser's clock."""
    _named: Dataset | None = None

    @property
    def data(self) -> Dataset:
        if self.choice == UPLOAD and self.upload:
            return self.upload[0]
        self._named = self._named or shared_dataset(self.choice)
        return self._named

    @property
    def origin(self) -> Origin:
        return self.upload[1] if self.choice == UPLOAD and self.upload else Origin(self.choice)

    @property
    def setup(self) -> Setup:
        return self.settings.setup(self.data)

    def set(self, values: Mapping[str, Value]) -> None:
        before, self.settings = self.settings, self.settings.updated(values)
        if replaced := [name for name in before.values if name not in self.settings.values]:
            self.notices.append(f"The new value holds for every method, and replaces {', '.join(replaced)}.")

    def switch_to(self, choice: str) -> None:
        """Make other data current. If it cannot be loaded, nothing changes."""
        self._named = None if choice == UPLOAD else shared_dataset(choice)
        self.choice = choice
        self.view = {name: text for name, text in self.view.items() if not name.endswith(_TIED_TO_DATA)}
        suited = [name for name, parameter in PARAMETERS.items() if parameter.suited_default]
        self.settings = self.settings.without([*suited, *(() if self.data.n_features else ("context", "description"))])

    def link_parameters(self) -> dict[str, str]:
        chosen = {} if self.has_own_data and self.choice == UPLOAD else {"data": self.choice}
        return chosen | {name: str(value) for name, value in self.settings.values.items()} | self.view

    def restore(self, parameters: dict[str, str], is_first_screen: bool = False) -> None:
        """Take the state of a link. The upload and the edits stay."""
        name = parameters.get("data", self.choice if self.has_own_data or is_first_screen else UNNAMED_DATA)
        try:
            if name == UPLOAD and not self.upload:
                raise DataError("This link was made with uploaded data, which links do not carry. Upload it again.")
            if name != self.choice:
                self.switch_to(name)
        except DataError as error:
            if not self.has_own_data:
                self.switch_to(UNNAMED_DATA)
                self.notices.append(f"{error} Showing {UNNAMED_DATA} instead.")
        values: dict[str, Value] = {}
        self.view, self.is_dragging = {}, False
        for key, text in parameters.items():
            if key.rpartition(".")[2] in PARAMETERS:
                try:
                    values |= Settings({key: text}).values
                except DataError as error:
                    self.notices.append(f"A setting in the link is ignored: {error}")
            elif key != "data":
                self.view[key] = text
        self.settings = Settings(values)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


def remember(name: str, value: Any, default: Any = None) -> None:
    """Keep a view choice. Defaults stay out of the link."""
    if value is None or value == default:
        session().view.pop(name, None)
    else:
        session().view[name] = ",".join(map(str, value)) if isinstance(value, list) else str(value)


def remembered_number(name: str, below: float) -> int | None:
    text = session().view.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) < below else None
