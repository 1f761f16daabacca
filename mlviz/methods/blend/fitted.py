"""Blend's model of ordinary labels, as scores and evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.cache import cached_on
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import Setup
from mlviz.methods.base import Fitted
from mlviz.methods.blend import explanation
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.model import Model, audible, fit_model
from mlviz.methods.blend.source import LINKS, MOST_NAMED_NODES, Trace
from mlviz.methods.explanation import Evidence, Explanation


class FittedBlend(Fitted):
    def scores(self, rows: Ints) -> Floats:
        if not self.setup.data.n_labels:
            return np.zeros((len(rows), 0))
        return fit_model(self.setup).probabilities[rows].astype(float)

    def explain(self, node: int) -> Explanation:
        model = fit_model(self.setup)
        probabilities = model.probabilities[node].astype(float)
        if not probabilities.any():
            return Explanation(probabilities, [])
        heard, start, together = _heard(model, node)
        return explanation.added_up(self.setup, node, heard, start, probabilities, together)

    def sources(self, label: int) -> Mapping[str, Floats]:
        return _source_parts(self.setup, label)

    def evidence_by_source(self, node: int, label: int) -> Mapping[str, Sequence[Evidence]]:
        heard, _, _ = _heard(fit_model(self.setup), node)
        return {
            title: [replace(each, parts=each.parts[[label]]) for each in evidence]
            for title, evidence in explanation.by_source(self.setup, node, heard).items()
        }


@cached_on(*PARAMETERS)
def _source_parts(setup: Setup, label: int) -> dict[str, Floats]:
    """What each source adds to every node's logit, before the labels are weighed against each other."""
    model, labels = fit_model(setup), slice(label, label + 1)
    titles = np.array([source.title for source in model.sources for _ in source.trust])
    with one_blas_thread():
        signals = np.concatenate([audible(each, each.signals(labels), model.is_joined) for each in model.sources])

    def logits(is_heard: np.ndarray) -> Floats:
        first, extra = model.stack.own_logits(signals * is_heard[:, None, None], model.log_degrees, labels)
        return (first + extra)[:, 0]

    silent = logits(np.zeros(len(titles), bool))
    return {
        explanation.shown_title(title, setup.data): logits(titles == title) - silent
        for title in dict.fromkeys(titles.tolist())
    }


def _heard(model: Model, node: int) -> tuple[list[explanation.Heard], Floats, Floats]:
    """The node's signals, its probabilities without any, and what its labels add to each other."""
    titles, traces = [], []
    for source in model.sources:
        is_silent = source.needs_known_component and not model.is_joined[node]
        for trace in source.traces(node):
            titles.append(source.title)
            traces.append(Trace(0 * trace.signal) if is_silent else trace)
    signals = np.array([trace.signal for trace in traces], np.float32)
    start, gains, together = model.stack.gains(signals, model.log_degrees[node])
    heard = list(map(explanation.Heard, titles, traces, gains))
    from_stack = start + together + sum(each.gain * each.trace.signal for each in heard)
    copies, parts = model.copies.parts(node, from_stack)
    if len(copies):
        trace = Trace(parts.sum(axis=0), labels_of=[(copies[:MOST_NAMED_NODES], parts[:MOST_NAMED_NODES])])
        heard.append(explanation.Heard(LINKS, trace, np.ones(len(start))))
    return heard, start, together
