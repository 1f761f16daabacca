"""The user's choices: checked parameter values, for all methods or for one."""

import difflib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Parameter, Parameters, Setup, Value
from mlviz.evaluation.decisions import DECISION_PARAMETERS
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS, find_method

PARAMETERS: dict[str, Parameter[Any]] = {
    parameter.name: parameter
    for group in (SPLIT_PARAMETERS, DECISION_PARAMETERS, *(method.parameters for method in METHODS.values()))
    for parameter in group
}
ALIASES = {"iterations": "max_iter", "clusters": "n_clusters", "lambda": "lam", "theta": "threshold"}
OWN_FLAGS = ("labeled", "folds", "seed", "decision", "unreached")
"""The parameters that the command line takes without `--set`."""


def find_parameter(name: str) -> Parameter[Any]:
    name = name.strip().lower().replace("-", "_")
    if parameter := PARAMETERS.get(ALIASES.get(name, name)):
        return parameter
    close = difflib.get_close_matches(name, PARAMETERS, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(PARAMETERS)}."
    raise DataError(f"There is no parameter called {name!r}. {hint}")


def parameters_of(method: Method) -> Parameters:
    """Everything that a method's measured quality depends on."""
    return *SPLIT_PARAMETERS, *method.parameters, *DECISION_PARAMETERS


@dataclass(frozen=True)
class Settings:
    """Values under names such as `beta`, or `wvrn.beta` for one method. What is left out has its default."""

    values: Mapping[str, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", dict(_checked(name, value) for name, value in self.values.items()))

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
        added = Settings({name: value for name, value in values.items() if value is not None}).values
        return Settings({**self.without(added).values, **added})

    def without(self, names: Container[str]) -> "Settings":
        """Put these parameters back to their defaults, for every method."""
        return Settings({name: value for name, value in self.values.items() if name.split(".")[-1] not in names})

    def setup(self, data: Dataset, method: Method | None = None) -> Setup:
        prefix = f"{method.name}." if method else "."
        shared = {name: value for name, value in self.values.items() if "." not in name}
        own = {name.removeprefix(prefix): value for name, value in self.values.items() if name.startswith(prefix)}
        return Setup(data, shared | own)


def as_settings(settings: Settings | Mapping[str, Value] | None, values: Mapping[str, Value | None]) -> Settings:
    """Merge the two ways in which the public functions take settings."""
    return (settings if isinstance(settings, Settings) else Settings(settings or {})).updated(values)


def _checked(name: str, value: Any) -> tuple[str, Value]:
    method_name, _, parameter_name = name.rpartition(".")
    parameter = find_parameter(parameter_name)
    if not method_name:
        return parameter.name, parameter.check(value)
    method = find_method(method_name)
    if any(parameter.name == shared.name for shared in SPLIT_PARAMETERS):
        raise DataError(f"{parameter.name} cannot be set for one method: all methods get the same splits.")
    if all(parameter.name != own.name for own in parameters_of(method)):
        raise DataError(f"{method.title} has no parameter called {parameter.name}.")
    return f"{method.name}.{parameter.name}", parameter.check(value)
