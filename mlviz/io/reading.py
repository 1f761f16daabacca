"""The record of reading one input: the options that applied, the roles of its columns, questions and notes."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pandas as pd

from mlviz.core import limits
from mlviz.core.errors import DataError, Question
from mlviz.core.schema import FileSchema
from mlviz.core.wording import broken_text, counted
from mlviz.io.options import NONE, OPTIONS, ReadOptions
from mlviz.io.tables.cells import CellError
from mlviz.io.tables.text_table import TextTable

SAMPLE_ROWS = 20
_ADDING_UP = ("ignore_columns", "keep_columns", "category_columns", "number_columns", "evidence_columns", "confirmed")
"""One answer adds to these, and settles no other question."""


@dataclass(frozen=True)
class Setting:
    """The value that an option took, and the values worth offering in its place."""

    value: Any
    guessed: bool
    choices: tuple[str, ...]


@dataclass
class Reading:
    name: str
    options: ReadOptions
    prefix: str = ""
    """Starts the names of the options that this input has for itself, as in `label_separator`."""
    counts_columns: bool = False
    """Whether a column number means this input's, in an option that all inputs share."""
    asks_first: bool = False
    """Whether to stop at a question rather than do long work on an assumption."""
    with_labels: bool = True
    """Whether to look for labels in it. Not so if another input has them."""
    label_headings: tuple[str, ...] = ()
    """In an update, the headings that the project's labels have had. Such a column is no feature."""
    node_ids: pd.Series | None = None
    """The ids that its rows are about, if it is not the source."""
    layout: dict[str, Any] = field(default_factory=dict)
    """The options that a known format or layout implies."""
    schema: FileSchema | None = None
    """What an earlier file in this one's place was read as."""
    replayed: dict[str, Any] = field(default_factory=dict)
    """The options that `schema` implies for this file's table."""
    settings: dict[str, Setting] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    possible_roles: tuple[str, ...] = ()
    matched: set[tuple[str, str]] = field(default_factory=set)
    """The shared options' column names that this input has."""
    table: TextTable | None = None
    unused: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """Files, sheets or variables in it that nothing may read, each with the answers that would use it."""
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)

    def option_name(self, option: str) -> str:
        return self.prefix + option if self.prefix + option in OPTIONS else option

    def given(self, option: str) -> Any:
        """The user's value, or else the known layout's, or else the schema's."""
        value = getattr(self.options, self.option_name(option))
        return self.layout.get(option, self.replayed.get(option)) if value is None else value

    @property
    def bookkeeping(self) -> set[str]:
        """The columns that the layout or the schema leaves out of the evidence."""
        return {*self.layout.get("bookkeeping", ()), *self.replayed.get("bookkeeping", ())}

    def choose(self, option: str, guess: Any, choices: Iterable[str] = ()) -> Any:
        """Return the given value for `option`, or else `guess`, and record which it was."""
        name, given = self.option_name(option), self.given(option)
        value = guess if given is None else given
        self.settings[name] = Setting(value, getattr(self.options, name) is None, (*choices,) or OPTIONS[name].choices)
        return value

    def choose_among(
        self, option: str, guess: str, names: list[str], optional: bool = False, places: Sequence[int] = ()
    ) -> str:
        """Like `choose`, for one of the input's own columns, sheets, files or variables."""
        choices = [*names, NONE] if optional else names
        found = self.find(option, self.choose(option, guess, choices), choices, places)
        self.settle(option, found)
        return found

    def settle(self, option: str, value: Any) -> None:
        """Record what a chosen value turned out to mean, such as the column that a number stands for."""
        name = self.option_name(option)
        self.settings[name] = Setting(value, self.settings[name].guessed, self.settings[name].choices)

    def find(self, option: str, wanted: str, names: list[str], places: Sequence[int] = ()) -> str:
        """The one of `names` that the user means by a name in any letter case, or by its number in `places`."""
        if found := matching(wanted, names, places, is_pattern=False):
            return found[0]
        raise self.refusal(f"{self.option_name(option)} is {wanted!r}, not one of {listing(names, 12)}.")

    def pick(self, option: str, names: list[str], places: Sequence[int] = ()) -> list[str]:
        """Those of `names` that an option means which all inputs share."""
        wanted, chosen = self.given(option) or (), []
        for pattern in [wanted] if isinstance(wanted, str) else wanted:
            is_place = re.fullmatch(r"(column )?\d+" if option == "ignore_columns" else r"\d+", pattern)
            if (self.counts_columns or not is_place) and (found := matching(pattern, names, places)):
                chosen += found
                self.matched.add((option, pattern))
        return chosen

    def assign(self, role: str, *columns: str | None) -> None:
        self.roles |= {column: role for column in columns if column}

    def show_lines(self, text: str) -> None:
        self.sample = pd.DataFrame({"line": [line[:200] for line in text[:20_000].split("\n")[:SAMPLE_ROWS]]})

    def ask(self, text: str, choices: Mapping[str, Mapping[str, Any]], place: str = "") -> bool:
        """Raise a question, unless an option has answered it. Return whether it was raised."""
        if any(self.given(name) is not None for each in choices.values() for name in each if name not in _ADDING_UP):
            return False
        self._add_question(text, choices, place)
        return True

    def doubt(self, check: str, text: str, confirmation: str, choices: Mapping[str, Mapping[str, Any]]) -> None:
        """Ask about an outcome that no option explains, until it changes or is confirmed."""
        if check not in (self.options.confirmed or ()):
            self._add_question(text, {confirmation: {"confirmed": (check,)}, **choices})

    def offer(self, name: str, option: str) -> None:
        """Record a file or sheet beside the one that is read."""
        uses = {"attributes": f"attribute_{option}", "labels": f"label_{option}", "links or table": option}
        self.unused[name] = {f"{name!r} holds the {what}": {option: name} for what, option in uses.items()}

    def _add_question(self, text: str, choices: Mapping[str, Mapping[str, Any]], place: str = "") -> None:
        answers = {
            answer: {
                self.option_name(name): (*(self.given(name) or ()), *value) if name in _ADDING_UP else value
                for name, value in keywords.items()
            }
            for answer, keywords in choices.items()
        }
        if (question := Question(str(self.refusal(text, place)), answers)) not in self.questions:
            self.questions.append(question)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    def count(self, count: Any, noun: str, fate: str) -> None:
        """Note what became of `count` things, if there were any."""
        if count:
            self.note(f"{counted(count, noun)} {fate}.")

    def refusal(self, cause: str, place: str = "", choices: Mapping[str, Mapping[str, Any]] | None = None) -> DataError:
        """`choices` are the ways past it."""
        if choices:
            self.ask(cause, choices, place)
        return DataError(f"{self.name}{', ' if place else ''}{place}: {cause}")

    @contextmanager
    def parsing(self, format_name: str) -> Iterator[None]:
        """Turn a parser's failure into a refusal. On damaged bytes, parsers raise every kind of error."""
        try:
            with self.checking_values():
                yield
        except DataError:
            raise
        except Exception as error:
            cause = str(error).strip().rstrip(".")[:200] or type(error).__name__
            raise self.refusal(f"cannot be read as {format_name} ({cause}).") from error

    @contextmanager
    def checking_values(self) -> Iterator[None]:
        """Refuse what no cell or name may hold, wherever it comes to light."""
        try:
            yield
        except CellError as error:
            raise self.refusal(str(error)) from error
        except RecursionError as error:
            most = limits.LIMITS[limits.NESTING]
            raise self.refusal(f"lists or objects are nested too deeply; the limit is {most} levels.") from error
        except UnicodeEncodeError as error:
            raise self.refusal(broken_text(error)) from error


def listing(names: Iterable[Any], most: int = 3) -> str:
    """The first few names, quoted, for a message."""
    first = [repr(str(name)[:60]) for name in islice(names, most + 1)]
    return ", ".join(first[:most] + ["…"] * (len(first) > most))


def matching(wanted: str, names: list[str], places: Sequence[int] = (), is_pattern: bool = True) -> list[str]:
    """The names that are meant: exactly, or else in another letter case, by a pattern or by number."""
    if wanted in names:
        return [wanted]
    folded = wanted.strip().casefold()
    if found := [name for name in names if name.casefold() == folded]:
        return found[-1:]
    if parts := [name for name in names if is_pattern and name.casefold().startswith(f"{folded}: ")]:
        return parts  # of a header with two rows
    by_pattern = [name for name in names if is_pattern and fnmatch.fnmatchcase(name.casefold(), folded)]
    numbered = zip(places or range(1, len(names) + 1), names, strict=False)
    return by_pattern or [name for place, name in numbered if str(place) == folded]
