"""A method that is also a scikit-learn estimator, whose constructor arguments are its parameters."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator

from mlviz.core.parameters import Setup, Value
from mlviz.methods.base import Method


class EstimatorMethod(BaseEstimator, Method):
    parameter_names: ClassVar[Mapping[str, str]] = {}
    """For the constructor arguments that the settings call something else."""
    _passed: frozenset[str]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        method = super().__new__(cls)
        # A default that was passed must be told from one left out, which gives way to the settings and the data.
        method._passed = frozenset([*list(cls._defaults())[: len(args)], *kwargs])
        return method

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: each.default for name, each in list(inspect.signature(cls.__init__).parameters.items())[1:]}

    @property
    def values(self) -> Mapping[str, Value]:
        if self._values is not None:
            return self._values
        return {
            self.parameter_names.get(name, name): getattr(self, name)
            for name, default in self._defaults().items()
            if name in self._passed or getattr(self, name) != default
        }

    def configured(self, setup: Setup) -> Self:
        """An unfitted estimator with the setup's values."""
        own = {parameter.name: parameter for parameter in self.parameters}
        names = {name: self.parameter_names.get(name, name) for name in self._defaults()}
        return type(self)(**{argument: setup[own[name]] for argument, name in names.items() if name in own})
