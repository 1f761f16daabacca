"""A collective method is a relational classifier and an inference, chosen independently."""

from collections.abc import Iterator

from mlviz.core.parameters import SEED, Setup
from mlviz.methods.explanation import Contributions
from mlviz.methods.relational.inference import ALPHA, BETA, INFERENCE, Inference
from mlviz.methods.relational.iteration import MAX_ITER, TOL, IteratingMethod
from mlviz.methods.relational.vote_step import VoteStep, contributions
from mlviz.methods.relational.voter import Voter


class CollectiveMethod(IteratingMethod):
    """Write `voter`, and declare `inference_parameters(usual_inference)` among the parameters."""

    usual_inference = "relaxation"

    def voter(self, setup: Setup) -> Voter:
        """The classifier, trained on the known nodes."""
        raise NotImplementedError

    def stepwise(self, setup: Setup) -> Iterator[VoteStep]:
        kind, data = setup[INFERENCE].replace("usual", self.usual_inference), setup.data
        inference = Inference(kind, setup[MAX_ITER], setup[BETA], setup[ALPHA], setup[TOL], setup[SEED])
        return inference.run(self.voter(setup), data.labels.astype(float), data.known)

    def contributions(self, setup: Setup, node: int) -> Contributions | None:
        return contributions(self.stepwise(setup), node)
