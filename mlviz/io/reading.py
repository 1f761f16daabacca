"""The record of reading one input: the options that applied, the guesses and the notes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pandas as pd

from mlviz.core.errors import DataError
from mlviz.core.wording import counted
from mlviz.io.options import NONE, OPTIONS, ReadOptions

SAMPLE_ROWS = 20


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
    settings: dict[str, Setting] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)

    def option_name(self, option: str) -> str:
        return self.prefix + option if self.prefix + option in OPTIONS else option

    def given(self, option: str) -> Any:
        return getattr(self.options, self.option_name(option))

    def choose(self, option: str, guess: Any, choices: Iterable[str] = ()) -> Any:
        """Return the user's value for `option`, or else `guess`, and record which it was."""
        name, given = self.option_name(option), self.given(option)
        value = guess if given is None else given
        self.settings[name] = Setting(value, given is None, tuple(choices) or OPTIONS[name].choices)
        return value

    def choose_among(self, option: str, guess: str, names: list[str], optional: bool = False) -> str:
        """Like `choose`, for one of the input's own columns, sheets, files or variables."""
        choices = [*names, NONE] if optional else names
        self.choose(option, guess, choices)
        found = self.find(option, self.given(option) or guess, choices)
        self.settle(option, found)
        return found

    def settle(self, option: str, value: Any) -> None:
        """Record what a chosen value turned out to mean, such as the column that a number stands for."""
        name = self.option_name(option)
        self.settings[name] = Setting(value, self.settings[name].guessed, self.settings[name].choices)

    def find(self, option: str, wanted: str, names: list[str]) -> str:
        """The one of `names` that the user means by a name in any letter case, or by a number."""
        if wanted in names:
            return wanted
        spellings = {str(number): name for number, name in enumerate(names, 1)}
        spellings |= {name.casefold(): name for name in names}
        if (found := spellings.get(wanted.strip().casefold())) is None:
            raise self.refusal(f"{self.option_name(option)} is {wanted!r}, not one of {listing(names, 12)}.")
        return found

    def note(self, text: str) -> None:
        self.remarks.append(f"{self.name}: {text}")

    def count(self, count: Any, noun: str, fate: str) -> None:
        """Note what became of `count` things, if there were any."""
        if count:
            self.note(f"{counted(count, noun)} {fate}.")

    @property
    def notes(self) -> list[str]:
        guesses = [
            f"{name.replace('_', ' ')} {_shown(setting.value)}"
            for name, setting in self.settings.items()
            if setting.guessed and setting.value != NONE and (setting.value or name.endswith("header"))
        ]
        return [f"{self.name}: assumed {'; '.join(guesses)}."] * bool(guesses) + self.remarks

    def refusal(self, cause: str, place: str = "") -> DataError:
        return DataError(f"{self.name}{', ' if place else ''}{place}: {cause}")

    @contextmanager
    def parsing(self, format_name: str) -> Iterator[None]:
        """Turn a parser's failure into a refusal. On damaged bytes, parsers raise every kind of error."""
        try:
            yield
        except DataError:
            raise
        except Exception as error:
            cause = str(error).strip().rstrip(".")[:200] or type(error).__name__
            raise self.refusal(f"cannot be read as {format_name} ({cause}).") from error


def listing(names: Iterable[Any], most: int = 3) -> str:
    """The first few names, quoted, for a message."""
    first = [repr(str(name)[:60]) for name in islice(names, most + 1)]
    return ", ".join(first[:most] + ["…"] * (len(first) > most))


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value)
    return listing(value if isinstance(value, tuple) else [value], 6)
