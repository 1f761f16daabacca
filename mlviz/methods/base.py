"""The one definition of a method, which serves Python, the command line and every page."""

import copy
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.memory import Rates
from mlviz.core.parameters import Parameter, Parameters, Setup, Value, called
from mlviz.methods.explanation import Contributions, Evidence, Explanation
from mlviz.methods.new_nodes import Learned, Scorer

_WAYS_TO_SCORE = {"scores", "stepwise", "fitted", "voter", "social_features"}


@dataclass(frozen=True)
class Step:
    """One state of a method that works in steps. The next step may reuse its array, so copy what you keep."""

    number: int
    """0 for the start."""
    scores: Floats
    """Nodes × labels. Only the rows of unknown nodes are read."""
    explain: Callable[[int], Explanation] | None = None
    """Gives this step's arithmetic for an unknown node. It is called before the next step is taken."""


class Method:
    """A way to score the labels of unknown nodes. Subclass it, and write `scores` or `stepwise`.

    `stepwise`, `explain`, `contributions` and `scores_along` are optional, and pages use whichever there is. A method
    that learns once for both its scores and its explanations writes `fitted` instead. One that has a `scorer` can be
    kept as a model.

    Args:
        **values: Values of its parameters, which hold for this object whatever the shared settings say.

    >>> import mlviz
    >>> class OneHop(Method):
    ...     def scores(self, setup, rows):
    ...         return setup.data.adjacency[rows] @ setup.data.labels
    >>> mlviz.evaluate(mlviz.load("karate"), OneHop(), labeled=0.5)[0].mean("accuracy") > 0.7
    True
    """

    name: str = ""
    """What `--method` and links call it. The class's name in lower case, unless set."""
    title: str = ""
    full_title: str = ""
    """What the letters of `title` stand for, if it is an abbreviation."""
    summary: str = ""
    """One line on how it works."""
    parameters: Parameters = ()
    """Every parameter that it reads. Controls, checks, sweeps and cache keys follow from them."""
    gives_probabilities: bool = False
    """Whether the `cardinality` rule may take the scores as they are, and not as shares of their row."""
    is_direct: bool = False
    """Whether only known nodes contribute, so that no label comes by a longer way."""
    uses_attributes: bool = False
    """Whether it has something to go by where no link leads to a known node."""
    reads_link_types: bool = False
    """Whether the types, directions and signs of links change its scores, even with no parameter set."""
    takes_gaps: bool = False
    """Whether it learns from `data.answers` with gaps and lists. Otherwise it is only ever handed complete labels."""
    memory_rates: Rates = Rates()
    """The bytes that it needs for each node, link and score, so that too large a job is refused beforehand."""
    why_it_collapses: str = ""
    """Shown beside its curve if its quality falls far from step to step."""
    path_parameter: Parameter[Any] | None = None
    """A parameter along which `scores_along` gives many values for little more than the price of one."""

    revision: int = 1
    """Raise it when the scores change, so that a resumed sweep does not mix old cells with new ones."""

    _values: Mapping[str, Value] | None = None
    _former_name = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.title = vars(cls).get("title", cls.__name__)
        cls.name = vars(cls).get("name", cls.__name__.lower())

    def __init__(self, **values: Value) -> None:
        if unknown := [name for name in values if not called(name, self.parameters)]:
            own = ", ".join(dict.fromkeys(parameter.name for parameter in self.parameters))
            raise DataError(f"{self.title} has no parameter called {min(unknown)}. It has {own or 'none'}.")
        self._values = {name: called(name, self.parameters)[0].check(value) for name, value in values.items()}

    def __repr__(self) -> str:
        return f"{self.title}({', '.join(f'{name}={value!r}' for name, value in self.values.items())})"

    def scores(self, setup: Setup, rows: Ints) -> Floats:
        """Non-negative scores of the unknown nodes in `rows`, as rows × labels. A row of zeros is unreached."""
        if self._defines("fitted"):
            return self.fitted(setup).scores(rows)
        return deque(self.stepwise(setup), maxlen=1)[0].scores[rows]

    def fitted(self, setup: Setup) -> "Fitted":
        """Its scores and explanations on this setup."""
        return Fitted(self, setup)

    def stepwise(self, setup: Setup) -> Iterator[Step]:
        """Yield the start as step 0, then each step as it is taken. The last one has the `scores`."""
        raise DataError(f"{self.title} needs a method called scores, or one called stepwise.")

    def scores_along(self, setup: Setup, rows: Ints, values: Sequence[Any]) -> Iterable[Floats]:
        """`scores` at each of the ascending `values` of `path_parameter`."""
        assert self.path_parameter
        return (self.scores(setup.replacing(**{self.path_parameter.name: value}), rows) for value in values)

    def contributions(self, setup: Setup, node: int) -> Contributions | None:
        """An unknown node's scores split among other nodes, where they are such a sum."""
        return None

    def explain(self, setup: Setup, node: int) -> Explanation | None:
        """Why an unknown node got its scores: by default its `contributions`, or else the last step's arithmetic."""
        if voters := self.contributions(setup, node):
            sheet = voters.sheet("**The neighbors' contributions** add up to the score.", setup.data.known)
            return Explanation(voters.parts.sum(axis=0), [sheet], voters)
        last = deque(self.stepwise(setup), maxlen=1)[0] if self.has_steps else None
        return last.explain(node) if last and last.explain else None

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        """What a model keeps beside the data, for `scorer`. `beliefs` has every node's labels, or else its scores."""
        return {}

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        """Scores new nodes. Without it, `mlviz.fit` refuses the method."""
        raise NotImplementedError

    @property
    def scores_new_nodes(self) -> bool:
        """Whether it has a `scorer`. An inherited one does not count if the subclass scores in a way of its own."""
        for kind in type(self).__mro__:
            if kind is Method or "scorer" in vars(kind) or _WAYS_TO_SCORE & vars(kind).keys():
                return kind is not Method and "scorer" in vars(kind)
        return False

    def works_without_labels(self, data: Dataset) -> bool:
        """Whether it can label this data with no known node, as from the labels' names."""
        return False

    def caveat(self, setup: Setup) -> str | None:
        """What a reader of its results on this data needs to know, if anything."""
        return None

    @property
    def has_steps(self) -> bool:
        return self._defines("stepwise")

    @property
    def values(self) -> Mapping[str, Value]:
        """The parameter values that this object was given."""
        return self._values or {}

    @property
    def setting_prefixes(self) -> tuple[str, ...]:
        """What stands before the dot in a setting for this method alone."""
        return self._former_name or self.name.lower(), self.name.lower()

    def renamed(self, name: str, title: str | None = None) -> Self:
        other = copy.copy(self)
        other.name, other.title, other._former_name = name, title or name, self.setting_prefixes[0]
        return other

    def with_values(self, values: Mapping[str, Value]) -> Self:
        other = copy.copy(self)
        other._values = values
        return other

    def _defines(self, ability: str) -> bool:
        return getattr(type(self), ability) is not getattr(Method, ability)


class Fitted:
    """One method's scores and explanations on one setup. By default, each is asked of the method when it is needed."""

    def __init__(self, method: Method, setup: Setup) -> None:
        self.method = method
        self.setup = setup

    def scores(self, rows: Ints) -> Floats:
        """As `Method.scores`."""
        return self.method.scores(self.setup, rows)

    def scores_along(self, rows: Ints, values: Sequence[Any]) -> Iterator[Floats]:
        """As `Method.scores_along`."""
        return iter(self.method.scores_along(self.setup, rows, values))

    def steps(self) -> Iterator[Step]:
        """As `Method.stepwise`."""
        return self.method.stepwise(self.setup)

    def explain(self, node: int) -> Explanation | None:
        """As `Method.explain`."""
        return self.method.explain(self.setup, node)

    def label_scores(self, rows: Ints, label: int) -> Floats:
        """One column of `scores`, which may be quicker to get."""
        return self.scores(rows)[:, label]

    def sources(self, label: int) -> Mapping[str, Floats]:
        """By title, what each kind of evidence adds to every node's log odds for one label, if the method can say."""
        return {}

    def evidence_by_source(self, node: int, label: int) -> Mapping[str, Sequence[Evidence]]:
        """What stands behind one node's `sources`. Each piece has one part, for this label."""
        return {}
