"""The user's choices: checked parameter values, for all methods or for one."""

import difflib
import warnings
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import Parameter, Parameters, Setup, Value, called
from mlviz.evaluation.decisions import DECISION_PARAMETERS
from mlviz.evaluation.shares import SHARES
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS, find_method


class _Parameters(Mapping[str, Parameter[Any]]):
    """Those of every registered method, a plugin's included."""

    def __getitem__(self, name: str) -> Parameter[Any]:
        if not (found := called(name, _declared_by(METHODS.values()))):
            raise KeyError(name)
        return found[0]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(each.name for each in _declared_by(METHODS.values()) if not each.one_for_each))

    def __len__(self) -> int:
        return len(list(iter(self)))


PARAMETERS = _Parameters()
ALIASES = {"iterations": "max_iter", "clusters": "n_clusters", "lambda": "lam", "theta": "threshold"}
OWN_FLAGS = ("labeled", "folds", "seed", "decision", "unreached")
"""The parameters that the command line takes without `--set`."""


def _declared_by(methods: Iterable[Method]) -> list[Parameter[Any]]:
    own = (each for method in methods for each in method.parameters)
    return [*SPLIT_PARAMETERS, *DECISION_PARAMETERS, SHARES, *own]


def find_parameter(name: str, methods: Sequence[Method] = ()) -> Parameter[Any]:
    return _parameters_called(name, methods)[0]


def _parameters_called(name: str, methods: Sequence[Method]) -> list[Parameter[Any]]:
    """Those of `methods` first. Two methods may each have a parameter of one name, with ranges of their own."""
    declared, spelled = _declared_by([*methods, *METHODS.values()]), name.strip().lower().replace("-", "_")
    for wanted in (name, spelled, ALIASES.get(spelled, spelled)):
        if found := called(wanted, declared):
            return found
    names = list(dict.fromkeys(each.name + "_TYPE" * bool(each.one_for_each) for each in declared))
    close = difflib.get_close_matches(spelled, names, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."
    raise DataError(f"There is no parameter called {spelled!r}. {hint}")


def parameters_of(method: Method) -> Parameters:
    """Everything that a method's measured quality depends on."""
    return *SPLIT_PARAMETERS, *method.parameters, *DECISION_PARAMETERS


@dataclass(frozen=True)
class Settings:
    """Values under names such as `beta`, or `wvrn.beta` for one method. What is left out has its default.

    >>> Settings({"iterations": "20", "wvrn.beta": 1}).values
    {'max_iter': 20, 'wvrn.beta': 1.0}
    """

    values: Mapping[str, Value] = field(default_factory=dict)
    methods: tuple[Method, ...] = field(default=(), compare=False, repr=False)
    """Methods whose names and parameters may occur, beside the registered ones."""

    def __post_init__(self) -> None:
        checked = dict(_checked(name, value, self.methods) for name, value in self.values.items())
        object.__setattr__(self, "values", checked)

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> "Settings":
        """Read texts such as "beta=0.3"."""
        values = {}
        for assignment in assignments:
            name, equals, values[name] = assignment.partition("=")
            if not equals:
                raise DataError(f"Write a setting as NAME=VALUE, such as beta=0.3, not {assignment!r}.")
        return cls(values)

    def updated(self, values: Mapping[str, Value | None]) -> "Settings":
        """Add the values that are not None. One for all methods replaces earlier ones for single methods."""
        added = replace(self, values={name: value for name, value in values.items() if value is not None}).values
        return replace(self, values={**self.without(added).values, **added})

    def without(self, names: Container[str]) -> "Settings":
        """Put these parameters back to their defaults, for every method."""
        kept = {name: value for name, value in self.values.items() if name.split(".")[-1] not in names}
        return replace(self, values=kept)

    def setup(self, data: Dataset, method: Method | None = None) -> Setup:
        """The shared values, overruled by those for `method` alone, and then by those that it was made with."""
        values = {name: value for name, value in self.values.items() if "." not in name}
        if method:
            scoped = [(*name.rpartition("."), value) for name, value in self.values.items()]
            for prefix in method.setting_prefixes:
                values |= {name: value for owner, _, name, value in scoped if owner == prefix}
            values |= method.values
            values |= {each.name: each.check(values[each.name]) for each in method.parameters if each.name in values}
            _warn_of_absent_members(values, method, data)
        return Setup(data, values)

    def unused_by(self, methods: Sequence[Method]) -> list[str]:
        """The names that none of `methods` has."""

        def uses(method: Method, name: str) -> bool:
            prefix, _, own_name = name.rpartition(".")
            return prefix in ("", *method.setting_prefixes) and bool(called(own_name, (*parameters_of(method), SHARES)))

        return [name for name in self.values if not any(uses(method, name) for method in methods)]


def _warn_of_absent_members(values: Mapping[str, Value], method: Method, data: Dataset) -> None:
    for parameter in method.parameters:
        if parameter.one_for_each:
            names = [each.name for each in parameter.members(data)]
            for name in filter(parameter.called, values.keys() - names):
                there = f"It has {', '.join(names)}." if names else "Its links have no types."
                warnings.warn(f"{name} has no effect on {data.name}. {there}", Notice, stacklevel=1)


def as_settings(
    settings: Settings | Mapping[str, Value] | None, values: Mapping[str, Value | None], methods: Sequence[Method] = ()
) -> Settings:
    """Merge the two ways in which the public functions take settings, and warn of those that `methods` do not use."""
    given = settings if isinstance(settings, Settings) else Settings(settings or {}, tuple(methods))
    merged = replace(given, methods=(*methods, *given.methods)).updated(values)
    if methods and (unused := merged.unused_by(methods)):
        titles = ", ".join(method.title for method in methods)
        warnings.warn(f"None of the chosen methods ({titles}) uses {' or '.join(unused)}.", Notice, stacklevel=3)
    return merged


def _checked(name: str, value: Any, methods: Sequence[Method]) -> tuple[str, Value]:
    prefix, _, parameter_name = name.rpartition(".")
    if not prefix:
        refusals = []
        for parameter in _parameters_called(parameter_name, methods):
            try:
                return parameter.name, parameter.check(value)
            except DataError as error:
                refusals.append(error)
        raise refusals[0]
    prefix = prefix.strip().lower()
    method = next((each for each in methods if prefix in each.setting_prefixes), None) or find_method(prefix)
    parameter = find_parameter(parameter_name, [method])
    if any(parameter.name == shared.name for shared in SPLIT_PARAMETERS):
        raise DataError(f"{parameter.name} cannot be set for one method: all methods get the same splits.")
    if not called(parameter.name, parameters_of(method)):
        raise DataError(f"{method.title} has no parameter called {parameter.name}.")
    return f"{prefix}.{parameter.name}", parameter.check(value)
