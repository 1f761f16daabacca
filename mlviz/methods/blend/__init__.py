"""Blend: learns from the known nodes how far to trust each source of evidence. See docs/blend.md."""

from functools import partial

from mlviz.core.arrays import Floats
from mlviz.core.dataset import Dataset
from mlviz.core.memory import Rates
from mlviz.core.parameters import Setup
from mlviz.methods import running
from mlviz.methods.base import Fitted, Method
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.fitted import FittedBlend
from mlviz.methods.blend.lists import FittedLists
from mlviz.methods.blend.meaning import readable_names
from mlviz.methods.blend.search_words import without_search_words
from mlviz.methods.blend.student import Student, learn_student
from mlviz.methods.explanation import Explanation
from mlviz.methods.inputs import has_meaning
from mlviz.methods.new_nodes import Learned, Scorer


class Blend(Method):
    """The best labels for most data, and the default of `mlviz.predict`.

    Args:
        **values: `seed`, and for a table, how its rows are linked: `graph`, `graph_lam`, `k` and `scaling`.

    >>> import mlviz
    >>> blend, prior = mlviz.evaluate(mlviz.load("karate"), [Blend(seed=1), "prior"], labeled=0.5, folds=2)
    >>> blend.mean("accuracy") > prior.mean("accuracy")
    True
    """

    summary = "Learns how far to trust neighbors, place in the network and attributes, and gives probabilities."
    parameters = PARAMETERS
    gives_probabilities = True
    uses_attributes = True
    reads_link_types = True
    takes_gaps = True
    memory_rates = Rates(node=1500, link=250, score=32)
    revision = 4

    def fitted(self, setup: Setup) -> Fitted:
        """Where there are lists, it scores those alone. `running.fitted` asks for the other labels apart."""
        if setup.data.is_list.any():
            return FittedLists(self, without_search_words(setup))
        return FittedBlend(self, setup)

    def explain(self, setup: Setup, node: int) -> Explanation | None:
        return self.fitted(setup).explain(node)

    def learn(self, setup: Setup, beliefs: Floats) -> Learned:
        return learn_student(setup, beliefs, partial(running.beliefs, self))

    def scorer(self, setup: Setup, learned: Learned) -> Scorer:
        return Student(setup, learned)

    def works_without_labels(self, data: Dataset) -> bool:
        return has_meaning(data) and not data.is_list.any() and len(readable_names(data)) > 1
