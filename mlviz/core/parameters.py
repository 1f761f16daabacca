"""How a parameter is declared. Sliders, `--set`, links and sweeps all derive from the declaration."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError

Value: TypeAlias = float | int | str
T = TypeVar("T", float, int, str)


@dataclass(frozen=True)
class Parameter(Generic[T]):
    """A number between `low` and `high`, or one of `choices`. Its type is that of `default`."""

    name: str
    title: str
    default: T
    help: str
    low: float = 0
    high: float = float("inf")
    choices: tuple[str, ...] = ()
    stops: tuple[T, ...] = ()
    """The values that a slider offers and that a sweep picks from."""
    suited_default: Callable[["Setup"], T] | None = None
    """Replaces `default` where the right value depends on the data."""
    suited_stops: Callable[["Setup"], Iterable[T]] | None = None
    applies: Callable[["Setup"], bool] = lambda setup: True
    """Whether the parameter has any effect, given the data and the other values."""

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
            return cast(list[T], list(self.choices))
        stops: Iterable[Any] = self.suited_stops(setup) if self.suited_stops else self.stops
        return sorted({*stops, self.default_for(setup), setup[self]})

    def default_for(self, setup: "Setup") -> T:
        return self.suited_default(setup) if self.suited_default else self.default


Parameters: TypeAlias = tuple[Parameter[Any], ...]


@dataclass(frozen=True)
class Setup:
    """What a method is given: the data it may see, and parameter values, as in `setup[BETA]`."""

    data: Dataset
    values: Mapping[str, Value] = field(default_factory=dict)

    def __getitem__(self, parameter: Parameter[T]) -> T:
        if parameter.name in self.values:
            return cast(T, self.values[parameter.name])
        return parameter.default_for(self)

    def replacing(self, **values: Value) -> "Setup":
        return Setup(self.data, {**self.values, **values})

    def pick(self, parameters: Iterable[Parameter[Any]]) -> dict[str, Value]:
        """The values of those of `parameters` that have an effect here."""
        return {parameter.name: self[parameter] for parameter in parameters if parameter.applies(self)}


def steps(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(round(float(value), 6) for value in np.arange(first, last + step / 2, step))


SEED = Parameter(
    "seed", "Seed", 0, "Fixes every random choice: the split and the clustering.", high=2**31 - 1,
    stops=tuple(range(21)),
)  # fmt: skip
