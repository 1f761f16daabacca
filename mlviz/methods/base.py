"""What the rest of mlviz needs to know about a method."""

import pkgutil
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Parameter, Parameters, Setup


@dataclass(frozen=True)
class Contributions:
    """Why one node got its scores: `parts` is neighbors × labels, and its columns add up to them."""

    neighbors: Ints
    parts: Floats


@dataclass(frozen=True)
class Path:
    """A parameter along which many values cost little more than one."""

    parameter: Parameter[Any]
    scores: Callable[[Setup, Ints, Sequence[Any]], Sequence[Floats] | Iterator[Floats]]
    """`Method.scores` at each of the given values, which ascend."""


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    parameters: Parameters
    """Every parameter that the scores can depend on."""
    scores: Callable[[Setup, Ints], Floats]
    """Non-negative scores of the given unknown nodes, as rows × labels. A zero row is unreached."""
    gives_probabilities: bool = False
    path: Path | None = None
    contributions: Callable[[Setup, int], Contributions] | None = None
    is_direct: bool = False
    """Whether only known nodes contribute, so that no label comes by a longer way."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled by name, so that results can be cached and sent to other processes."""
        return pkgutil.resolve_name("mlviz.methods.registry:find_method"), (self.name,)

    def key(self, setup: Setup) -> Hashable:
        """Equal for two setups only if they give the same scores."""
        return self.name, setup.data.digest, *setup.pick(self.parameters).items()
