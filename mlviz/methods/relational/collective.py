"""Turns a relaxation run into a registry entry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Parameters, Setup
from mlviz.methods.base import Method, Path
from mlviz.methods.relational.arithmetic import contributions
from mlviz.methods.relational.relaxation import MAX_ITER, Step


@dataclass(frozen=True, kw_only=True)
class CollectiveMethod(Method):
    """A method whose steps can be watched."""

    steps: Callable[[Setup], Iterator[Step]]


def collective_method(
    name: str,
    title: str,
    summary: str,
    parameters: Parameters,
    steps: Callable[[Setup], Iterator[Step]],
) -> CollectiveMethod:
    def scores_by_step(setup: Setup, rows: Ints, counts: Sequence[int]) -> Iterator[Floats]:
        run = steps(setup.replacing(max_iter=counts[-1]))
        step = next(run)
        for count in counts:
            # A run that has settled early has no further step, and its last one stands.
            while step.number < count and (following := next(run, None)):
                step = following
            yield step.after[rows]

    return CollectiveMethod(
        name,
        title,
        summary,
        parameters,
        scores=lambda setup, rows: next(scores_by_step(setup, rows, [setup[MAX_ITER]])),
        path=Path(MAX_ITER, scores_by_step),
        contributions=lambda setup, node: contributions(steps(setup), node),
        steps=steps,
    )
