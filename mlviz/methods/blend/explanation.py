"""Which words, columns and nodes raised or lowered a node's probabilities.

Each signal is a sum of terms, and the logit a sum over signals. Wherever a sum passes through a curve, its terms share
the change in proportion (the rescale rule of Shrikumar, Greenside and Kundaje, 2017), so the parts add up exactly.
"""

from collections import defaultdict

import numpy as np
from scipy.special import expit

from mlviz.core.arrays import Floats, Ints
from mlviz.core.parameters import Setup
from mlviz.graph.links import neighbors
from mlviz.methods import inputs
from mlviz.methods.blend.model import Model, fitted
from mlviz.methods.blend.source import Trace
from mlviz.methods.explanation import Contributions, Evidence, Explanation, Line, Sheet, Terms
from mlviz.methods.own_evidence import own_evidence


def explain(setup: Setup, node: int) -> Explanation:
    model, data = fitted(setup), setup.data
    probabilities = model.probabilities[node].astype(float)
    if not probabilities.any():
        return Explanation(probabilities, [])
    traces = [
        trace if model.is_joined[node] or not source.needs_known_component else Trace(0 * trace.signal)
        for source in model.sources
        for trace in source.traces(node)
    ]
    start, gains, together = _gains(model, node, np.array([trace.signal for trace in traces], np.float32))

    own = inputs.comparable_attributes(setup)[[node]]
    by_attribute = sum(
        (gain * trace.own for gain, trace in zip(gains, traces, strict=True)), np.zeros((own.nnz, data.n_labels))
    )
    evidence = own_evidence(data, node, own.indices, by_attribute)
    voters = _by_node(gains, [trace.labels_of for trace in traces])
    around = set(neighbors(inputs.graph(setup), node).tolist())
    near, far = ("neighbor", "node farther away") if data.is_network else ("similar row", "less similar row")
    phrases: dict[int, str] = {}
    if model.groups:
        phrases = model.groups.phrases(node, data.names)
        around, phrases = set(phrases), model.groups.shared(node, list(voters), data.names) | phrases
        by_count = np.asarray(sum(gain * trace.counts for gain, trace in zip(gains, traces, strict=True)))
        evidence += [
            Evidence("its links", text, by_count[relation]) for relation, text in model.groups.tally(node).items()
        ]
    for found, kind in (
        (_by_node(gains, [trace.links_to for trace in traces]), "its link"),
        (voters, "known {}"),
        (_by_node(gains, [trace.attributes_of for trace in traces]), "attributes of a {}"),
    ):
        evidence += [
            Evidence(
                kind.format(near if other in around else far), phrases.get(other, data.names[other]), parts, node=other
            )
            for other, parts in found.items()
        ]
    rest = probabilities - start - together - sum(each.parts for each in evidence)
    rows: list[Line | Terms] = [
        Line("Before any evidence", start),
        Evidence.as_terms(evidence, data.n_labels),
        Line("Its other labels", together),
        Line("All else: far nodes, absent attributes", rest),
        Line("Probability", probabilities, strong=True),
    ]
    sheet = Sheet("**What raised or lowered each label.** The parts add up to the probability.", "Evidence", rows)
    known = Contributions(np.array(list(voters), int), np.reshape(list(voters.values()), (-1, data.n_labels)))
    return Explanation(probabilities, [sheet], known, evidence)


def _gains(model: Model, node: int, signals: Floats) -> tuple[Floats, Floats, Floats]:
    """The probabilities without evidence, their gain for each unit of each signal, and the part of the other labels."""
    stack, n_signals = model.stack, len(signals)
    # As nodes: silence, each signal alone, and all of them.
    audible = np.column_stack([np.zeros(n_signals), np.eye(n_signals), np.ones(n_signals)])
    first, extra = stack.own_logits(audible[:, :, None] * signals[:, None], model.log_degrees[[node] * (n_signals + 2)])
    silent, heard = stack.final_logits(first[[0, -1]], extra[[0, -1]])
    alone = stack.final_logits(first[[-1]], extra[[-1]], others=first[[0]])[0]
    slope = _ratio(alone - silent - (extra[-1] - extra[0]), first[-1] - first[0], 1)
    by_signal = slope * (first[1:-1] - first[0]) + extra[1:-1] - extra[0]
    start = expit(silent)
    steepness = _ratio(expit(heard) - start, heard - silent, start * (1 - start))
    return start, steepness * _ratio(by_signal, signals, 0), steepness * (heard - alone)


def _ratio(rise: Floats, run: Floats, if_level: Floats | float) -> Floats:
    is_level = np.abs(run) < 1e-9
    return np.where(is_level, if_level, rise / np.where(is_level, 1, run))


def _by_node(gains: Floats, terms_by_signal: list[list[tuple[Ints, Floats]]]) -> dict[int, Floats]:
    parts: dict[int, Floats] = defaultdict(lambda: np.zeros(gains.shape[1]))
    for gain, terms in zip(gains, terms_by_signal, strict=True):
        for nodes, values in terms:
            for node, value in zip(nodes.tolist(), values, strict=True):
                parts[node] += gain * value
    return parts
