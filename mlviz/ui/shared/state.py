"""One visitor's choices. They are mirrored in the page's address, so that a link restores them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

from mlviz.core import memory, turns
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.datasets.generator import SYNTHETIC, size_named
from mlviz.datasets.loading import load_named
from mlviz.evaluation.settings import PARAMETERS, Settings
from mlviz.methods.base import Method
from mlviz.methods.inputs import SCALING
from mlviz.methods.registry import METHODS, find_method
from mlviz.methods.relational.typed_links import TYPE_WEIGHT
from mlviz.projects.history import History, current_action
from mlviz.projects.project import Project, file_name_for
from mlviz.projects.shelf import SERVED_VARIABLE, Shelf, is_key
from mlviz.ui.live import old_links
from mlviz.ui.shared.browser_id import browser_id
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.text import refusal

DEFAULT_DATA = "world"
STAND_IN = "films"  # for a link's data that cannot be loaded
DELETED = "The project {name} has been deleted, in another tab or by someone else. Nothing more can be saved in it."
LENGTH = "length"
# Marks a project's address that holds all its settings, defaults included. One without it gets the project's own.
OWN_SETTINGS = "settings"
BASELINE = "baseline"  # the settings that the Playground is held against
SEARCH_START = "tuned_from"
ALL_DEFAULTS = "defaults"
PREDICT_PAGE = "Predict"
PREDICT_METHOD = "predict_method"  # the view choice that a project keeps with its settings
# View choices that name a node, a label or a cluster, and so mean nothing in other data.
_TIED_TO_DATA = re.compile(
    "(node|step|focus|center|search|among|row|region|expanded|picked|camera)$"
    "|^(select|color|size|sort|page|find|opened|charts|links|small_maps|candidate_label|lists_incomplete)$"
    "|^(baseline|tuned_from|uploaded)$"
)


@cached
def shared_dataset(name: str) -> Dataset:
    """Any visitor can name generated data, so it is refused unless every page could work on it."""
    if name.partition(":")[0] != SYNTHETIC:
        return load_named(name)
    size = size_named(name)
    all_rates = [method.memory_rates for method in METHODS.values()]
    memory.check(memory.for_any_method(all_rates, size), f"Running the methods on {size}")
    with turns.claiming(memory.for_dataset(size)):
        return load_named(name)


@dataclass
class Session:
    choice: str = DEFAULT_DATA
    """The name of the current dataset, or the key of `project`."""
    project: Project | None = None
    browser: str = field(default_factory=browser_id)
    settings: Settings = field(default_factory=Settings)
    view: dict[str, str] = field(default_factory=dict)
    """The address's entries that change what is shown, and no result. Such a choice is kept nowhere else."""
    last_drawn: dict[str, Any] = field(default_factory=dict)
    """What a page notes to tell whether a gesture has changed something. Arriving by an address clears it."""
    notices: list[str] = field(default_factory=list)
    local_settings: list[str] = field(default_factory=list)
    """The view choices that stand in for `settings` on the current page, as in the sandbox."""
    page: str = ""
    has_own_data: bool = False
    """Whether the current page ignores the chosen dataset."""
    mirrored: dict[str, str] = field(default_factory=dict)
    """The link parameters that the address stands for."""
    is_link_cut: bool = False
    n_arrivals: int = 0
    drawn_widgets: list[str] = field(default_factory=list)
    """The keys of those that the browser has been given on this page."""
    is_dragging: bool = False
    moved_at: float = 0
    """When a slider last moved, by the browser's clock."""
    fault: str = ""
    """Why the project cannot be read any more. The pages then show this in place of their content."""
    n_restores: int = 0
    """How often an earlier copy of the project's file has been put back."""
    _named: Dataset | None = None
    _history: History | None = None
    _stored_choices: object = None

    @property
    def data(self) -> Dataset:
        if self.project:
            return self.history.data
        self._named = self._named or shared_dataset(self.choice)
        return self._named

    @property
    def history(self) -> History:
        """As of the last `refresh`, so that another tab's edit cannot change the data in the middle of a page."""
        self._history = self._history or (self.project.history if self.project else History.of(self.data))
        return self._history

    @property
    def origin(self) -> Origin:
        """The files that were read, for as long as they give this data, and then the project's own."""
        if not self.project:
            return Origin(self.choice)
        reading = self.project.reading
        if "source" in reading and self.history.data is self.history.given and not self.history.last_update:
            return Origin(reading.pop("source"), reading)
        return Origin(file_name_for(self.data.name))

    def recognize(self, browser: str) -> None:
        """Go on as the browser that had this id on an earlier visit."""
        self.browser = browser
        if self.project:
            Shelf.usual().enlist(browser, self.choice)

    @property
    def pins(self) -> list[dict[str, Any]]:
        """Outside a project, they are kept for the browser."""
        return self.project.pins if self.project else Shelf.usual().pins(self.browser)

    def pin(self, run: dict[str, Any]) -> None:
        if self.project:
            self.project.pin(run)
        else:
            Shelf.usual().save_pins(self.browser, [*self.pins, run])

    def unpin(self, run: dict[str, Any]) -> None:
        if self.project:
            self.project.unpin(run)
        elif run in (pins := self.pins):
            pins.remove(run)
            Shelf.usual().save_pins(self.browser, pins)

    @property
    def setup(self) -> Setup:
        return self.settings.setup(self.data)

    def setup_of(self, method: Method | None) -> Setup:
        """With the values that `method` has of its own, as it does once it is tuned."""
        return self.settings.setup(self.data, method)

    def set(self, values: Mapping[str, Value]) -> None:
        """Change some settings for every method, and say so if one had its own value."""
        before = self.settings
        self.settings = before.updated(values)
        replaced = before.values.keys() - self.settings.values.keys()
        if owners := sorted({find_method(name.partition(".")[0]).title for name in replaced}):
            self.notices.append(f"The new value holds for every method, not only for {' and '.join(owners)}.")

    def set_for(self, method: Method, values: Mapping[str, Value]) -> None:
        """Change some settings for `method` alone."""
        own = {f"{method.name}.{name}": value for name, value in values.items()}
        self.settings = self.settings.updated(own)

    def remember(self, name: str, value: Any, default: Any = None) -> None:
        """Keep a view choice. Defaults stay out of the link."""
        if value is None or value == default:
            self.view.pop(name, None)
        else:
            self.view[name] = ",".join(map(str, value)) if isinstance(value, list) else str(value)

    def spell_out(self, name: str, value: Any) -> None:
        """Keep even a choice's default in the address, where leaving it out would mean something else."""
        if old_links.would_assume(name, self.view, self.page):
            self.remember(name, value)

    @contextmanager
    def noting_refusals(self) -> Iterator[None]:
        """For callbacks, which cannot draw: a refusal goes to the top of the page."""
        try:
            yield
        except DataError as error:
            self.notices.append(refusal(error))

    def switch_to(self, choice: str) -> None:
        """Make other data, or the project with this key, current. If it cannot be loaded, nothing changes."""
        if is_key(choice):
            self._open(choice)
        else:
            self._named = shared_dataset(choice)
            self.project = None
            self._history = None
            self.choice = choice
        self.fault = ""
        self.view = {name: text for name, text in self.view.items() if not _TIED_TO_DATA.search(name)}
        if self.project:
            self._take_choices(self.project)
        else:
            self.settings = self._settings_for(self.data)

    def new_project(self, data: Dataset, origin: Origin | None = None) -> str:
        """Make a project that starts from the present settings, and return its key."""
        shelf = Shelf.usual()
        action = current_action.get()
        key = self._made_by(action)
        if not key:
            settings = self.settings if data is self.data else self._settings_for(data)
            reading = origin.reading if origin else None
            key = shelf.add(data, reading, self.view.get(PREDICT_METHOD), _stored(settings, data))
        if action:
            shelf.note(f"{self.browser} {action}", key)
        shelf.enlist(self.browser, key)
        return key

    def editable(self) -> Project:
        """The open project. Named data becomes one now, and the page stays as it is."""
        if self.project:
            return self.project
        pins = [run for run in self.pins if run["saved"]["dataset"]["name"] == self.data.name]
        project = self._open(self.new_project(self.data, self.origin))
        for run in pins:
            project.pin(run)
        return project

    def has_stored(self, action: str) -> bool:
        """Whether the project has a step of this action, whose acknowledgment then never reached the browser."""
        if not self.project and (key := self._made_by(action)):
            self._open(key)
        self.refresh()
        return self.project is not None and any(step.action == action for step in self.history.steps)

    def refresh(self) -> None:
        """Take in what has been written to the project since, by anyone."""
        held = self._history
        self.fault = ""
        try:
            self._history = self.project.history if self.project else held
        except DataError as error:
            self.fault = str(error) if Shelf.usual().has(self.choice) else DELETED.format(name=self.data.name)
        if held and not self.history.continues(held):
            self.n_restores += 1
            self.notices.append("An earlier copy of the project has been put back. Later edits are not in it.")

    def store_choices(self) -> None:
        """Write the method and settings to the project, once this tab has changed them and predicts with them.

        The other pages only look at the project.
        """
        if self.page != PREDICT_PAGE or self.fault:
            return
        if self.project and self._choices != self._stored_choices:
            self._stored_choices = self._choices
            with self.noting_refusals():
                self.project.save_settings(*self._choices)

    def link_parameters(self) -> dict[str, str]:
        """The address of what is on screen."""
        values = {name: str(value) for name, value in _stored(self.settings, self.data).items()}
        link = self._data_parameters() | values | self.view | old_links.marks_for(self.view)
        if self.has_own_data and self.view:
            # These links are handed out through chat and mail, which may cut them. The length comes first to survive.
            return {LENGTH: str(link_length(link))} | link
        return link

    def _data_parameters(self) -> dict[str, str]:
        if not self.project:
            return {"data": self.choice}
        if self.has_own_data:  # a link to a lesson or a sketch must not give a project away
            return {}
        return {"project": self.choice, OWN_SETTINGS: "link"}

    def restore(self, parameters: dict[str, str]) -> None:
        """Take the state of a link. One that only names a project gets the project's own method and settings."""
        before = self.choice
        try:
            self._follow(parameters)
        except DataError as error:
            if not self.has_own_data:
                self.switch_to(STAND_IN)
                self.notices += [refusal(error), f"Showing {STAND_IN} instead."]
        values = {name: text for name, text in parameters.items() if name.rpartition(".")[2] in PARAMETERS}
        no_view_choices = (*values, "data", "project", LENGTH, OWN_SETTINGS)
        view = {name: text for name, text in parameters.items() if name not in no_view_choices}
        is_opening = self.project is not None and self.choice != before
        inherits = is_opening and OWN_SETTINGS not in parameters
        if inherits and PREDICT_METHOD in self.view:
            view.setdefault(PREDICT_METHOD, self.view[PREDICT_METHOD])
        self.view = view
        self.last_drawn.clear()
        self.is_dragging = False
        if values or not inherits:
            self.settings = self._usable(values, "link")
        if is_opening:
            self._stored_choices = self._choices

    def keep_settings(self, name: str, settings: Settings | None = None) -> None:
        """Keep some settings, by default the present ones, in the address under a name of their own."""
        values = _stored(settings or self.settings, self.data)
        assignments = [f"{key}:{quote(str(value))}" for key, value in values.items()]  # label shares hold commas
        self.view[name] = ",".join(assignments) or ALL_DEFAULTS

    def kept_settings(self, name: str) -> Settings | None:
        """What `keep_settings` kept, if anything."""
        if name not in self.view:
            return None
        assignments = [text.partition(":") for text in self.view[name].split(",") if text != ALL_DEFAULTS]
        return self._usable({key: unquote(value) for key, _, value in assignments}, "link")

    def _made_by(self, action: str) -> str | None:
        """The key of the project that this action started, before a restart."""
        return Shelf.usual().recall(f"{self.browser} {action}") if action else None

    def _follow(self, parameters: dict[str, str]) -> None:
        usual = self.choice
        if not self.has_own_data:
            usual = os.environ.get(SERVED_VARIABLE) or old_links.unnamed_data(parameters, usual)
        choice = parameters.get("project") or parameters.get("data", usual)
        old_links.check_data(choice)
        if "project" in parameters:
            Shelf.usual().require(choice)
        if choice != self.choice:
            self.switch_to(choice)

    def _open(self, key: str) -> Project:
        shelf = Shelf.usual()
        project = shelf.open(key)
        self._history = project.history
        self._named = None
        self.project = project
        self.choice = key
        shelf.enlist(self.browser, key)
        return project

    @property
    def _choices(self) -> tuple[str | None, Mapping[str, Value]]:
        return self.view.get(PREDICT_METHOD), _stored(self.settings, self.data)

    def _take_choices(self, project: Project) -> None:
        method, values = project.settings
        self.settings = self._usable(values, "project")
        self.view.pop(PREDICT_METHOD, None)
        if method:
            self.view[PREDICT_METHOD] = method
        self._stored_choices = self._choices

    def _settings_for(self, data: Dataset) -> Settings:
        """Without the values that suit only the data that they were chosen for."""
        suited = [name for name, parameter in PARAMETERS.items() if parameter.suited_default]
        suited += filter(TYPE_WEIGHT.called, (name.rpartition(".")[2] for name in self.settings.values))
        if not data.n_features:
            suited += ["context", "description"]  # they may name attributes
        return self.settings.without([*suited, SCALING.name])

    def _usable(self, values: Mapping[str, Value], source: str) -> Settings:
        usable: dict[str, Value] = {}
        for name, value in old_links.read_settings(values, self.data).items():
            try:
                usable |= Settings({name: value}).values
            except DataError as error:
                self.notices.append(f"A setting in the {source} is ignored: {error}")
        return Settings(usable)


def _stored(settings: Settings, data: Dataset) -> dict[str, Value]:
    return old_links.written_settings(settings.values, data)


def link_length(link: Mapping[str, str]) -> int:
    return sum(len(name) + len(text) for name, text in link.items() if name != LENGTH)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


def remember(name: str, value: Any, default: Any = None) -> None:
    session().remember(name, value, default)


def remembered_number(name: str, below: float) -> int | None:
    text = session().view.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) < below else None
