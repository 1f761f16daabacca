"""How a parameter is declared. Sliders, `--set`, links and sweeps all derive from the declaration."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError

Value: TypeAlias = float | int | str
T = TypeVar("T", float, int, str)


@dataclass(frozen=True)
class Parameter(Generic[T]):
    """A number between `low` and `high`, or one of `choices`. Its type is that of `default`.

    A method lists its parameters, and reads each as `setup[parameter]`.

    >>> Parameter("far", "Second hop", 0.5, "What a vote from two links away weighs.", high=1).check("0.25")
    0.25
    """

    name: str
    """Its keyword, and its name after `--set` and in links."""
    title: str
    """The label of its control."""
    default: T
    help: str
    """One line that says what it does."""
    low: float = 0
    high: float = float("inf")
    choices: tuple[str, ...] = ()
    stops: tuple[T, ...] = ()
    """The values that a slider offers and that a sweep picks from. Evenly spaced, unless given."""
    suited_default: Callable[["Setup"], T] | None = None
    """Replaces `default` where the right value depends on the data."""
    suited_stops: Callable[["Setup"], Iterable[T]] | None = None
    """Replaces `stops`, or narrows `choices`, where they depend on the data."""
    applies: Callable[["Setup"], bool] = lambda setup: True
    """Whether the parameter has any effect, given the data and the other values."""
    one_for_each: Callable[[Dataset], Sequence[str]] | None = None
    """Makes it stand for a parameter for each of these things in the data, such as `weight_cites` for a link type."""
    choice_titles: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What pages call its choices. One that is left out is shown as it is."""
    is_tuned: bool = True
    """Whether a search may change it. A seed has a best value only by luck."""

    def __post_init__(self) -> None:
        if not (self.stops or self.choices or self.suited_stops):
            top = self.high if np.isfinite(self.high) else self.low + 4 * (float(self.default) - self.low or 1)
            stops = (type(self.default)(round(value, 6)) for value in np.linspace(self.low, top, 21).tolist())
            object.__setattr__(self, "stops", tuple(dict.fromkeys(stops)))

    def members(self, data: Dataset) -> "Parameters":
        """The parameters that it stands for on this data."""
        if not self.one_for_each:
            return (self,)
        members: dict[str, Parameter[Any]] = {}
        for place, thing in enumerate(self.one_for_each(data), 1):
            words = re.findall(r"\w+", thing.lower()) or [str(place)]
            name = f"{self.name}_{'_'.join(words)}"
            while name in members:
                name += f"_{place}"
            members[name] = replace(self, name=name, title=f"{self.title} {thing}", one_for_each=None)
        return tuple(members.values())

    def called(self, name: str) -> "Parameter[T] | None":
        """Itself, or the member that it has on some data, if that is its name."""
        if not self.one_for_each:
            return self if name == self.name else None
        if not (found := re.fullmatch(rf"{self.name}_(\w+)", name)) or name != name.lower():
            return None
        return replace(self, name=name, title=f"{self.title} {found[1].replace('_', ' ')}", one_for_each=None)

    def check(self, value: Any) -> T:
        """Return `value`, which may be text, as this parameter's type, or refuse it."""
        if self.choices:
            choice = str(value).strip().lower()
            if choice not in self.choices:
                raise DataError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
            return cast(T, choice)
        whole = isinstance(self.default, int)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = np.nan
        if not (np.isfinite(number) and self.low <= number <= self.high) or (whole and number % 1):
            kind = "a whole number" if whole else "a number"
            span = f"from {self.low:g} to {self.high:.10g}" if self.high < np.inf else f"of {self.low:g} or more"
            raise DataError(f"{self.name} must be {kind} {span}, not {value!r}.")
        return cast(T, int(number) if whole else number)

    def options(self, setup: "Setup") -> list[T]:
        """The values worth offering on this data, the default and the current one included."""
        if self.choices:
            suited: Iterable[Any] = self.suited_stops(setup) if self.suited_stops else self.choices
            offered = {*suited, setup[self]}
            return cast(list[T], [choice for choice in self.choices if choice in offered])
        stops: Iterable[Any] = self.suited_stops(setup) if self.suited_stops else self.stops
        return sorted({*stops, self.default_for(setup), setup[self]})

    @property
    def short_title(self) -> str:
        """The symbol, where the title is a symbol and what it stands for."""
        symbol, comma, _ = self.title.partition(", ")
        return symbol if comma and len(symbol) == 1 else self.title

    def text(self, value: Value) -> str:
        """A value as pages show it."""
        if isinstance(value, str):
            return self.choice_titles.get(value, value)
        return f"{value:,.10g}"

    def default_for(self, setup: "Setup") -> T:
        return self.suited_default(setup) if self.suited_default else self.default


Parameters: TypeAlias = tuple[Parameter[Any], ...]


@dataclass(frozen=True)
class Setup:
    """What a method is given: the data it may see, and parameter values, as in `setup[BETA]`."""

    data: Dataset
    """Held-out nodes are unknown here, and their labels are erased."""
    values: Mapping[str, Value] = field(default_factory=dict)
    declared: frozenset[str] | None = None
    """The names that may be read, if not all."""

    def __getitem__(self, parameter: Parameter[T]) -> T:
        if self.declared is not None and parameter.name not in self.declared:
            raise DataError(
                f"The parameter {parameter.name} is read but not declared, so cached results would go stale. "
                "Add it to the method's parameters."
            )
        if parameter.name in self.values:
            return cast(T, self.values[parameter.name])
        return parameter.default_for(Setup(self.data, self.values))

    def replacing(self, **values: Value) -> "Setup":
        return Setup(self.data, {**self.values, **values}, self.declared)

    def on(self, data: Dataset) -> "Setup":
        return Setup(data, self.values, self.declared)

    def pick(self, parameters: Iterable[Parameter[Any]]) -> dict[str, Value]:
        """The values of those of `parameters` that have an effect here."""
        return {parameter.name: self[parameter] for parameter in self.effective(parameters)}

    def effective(self, parameters: Iterable[Parameter[Any]]) -> Parameters:
        """Those of `parameters`, or of their members, that have an effect here."""
        unlimited = Setup(self.data, self.values)
        return tuple(
            each for parameter in parameters if parameter.applies(unlimited) for each in parameter.members(self.data)
        )

    def limited_to(self, parameters: Sequence[Parameter[Any]]) -> "Setup":
        """Only these can be read, and those without an effect have their defaults. So `values` says it all."""
        names = frozenset(each.name for parameter in parameters for each in parameter.members(self.data))
        return Setup(self.data, self.pick(parameters), names)


def called(name: str, parameters: Iterable[Parameter[Any]]) -> list[Parameter[Any]]:
    """Those of `parameters`, or of their members, that have this name."""
    return [found for parameter in parameters if (found := parameter.called(name))]


def only_if(condition: Callable[[Setup], bool], *parameters: Parameter[Any]) -> Parameters:
    """The same parameters, for a method that uses them only under `condition`."""

    def narrowed(parameter: Parameter[Any]) -> Parameter[Any]:
        return replace(parameter, applies=lambda setup: condition(setup) and parameter.applies(setup))

    return tuple(map(narrowed, parameters))


def steps(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(round(float(value), 6) for value in np.arange(first, last + step / 2, step))


SEED = Parameter(
    "seed", "Seed", 0, "Fixes every random choice: the split and the clustering.", high=2**31 - 1,
    stops=tuple(range(21)), is_tuned=False,
)  # fmt: skip
