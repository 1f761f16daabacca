"""Which words, columns and nodes raised or lowered a node's probabilities.

Each signal is a sum of terms, and the logit a sum over signals. Wherever a sum passes through a curve, its terms share
the change in proportion (the rescale rule of Shrikumar, Greenside and Kundaje, 2017), so the parts add up exactly.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mlviz.core.arrays import Floats, Ints
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import Setup
from mlviz.graph.links import neighbors
from mlviz.methods import inputs
from mlviz.methods.blend.descriptions import describe
from mlviz.methods.blend.relations import Relation
from mlviz.methods.blend.source import LINKS, PLACE, Trace
from mlviz.methods.explanation import Contributions, Evidence, Explanation, Line, Sheet, Terms
from mlviz.methods.own_evidence import own_evidence

_TABLE_TITLES = {LINKS: "Members among its nearest rows", PLACE: "Group of similar rows"}


class Heard(NamedTuple):
    """One signal of one node."""

    title: str
    """Of its source."""
    trace: Trace
    gain: Floats
    """What a unit of it adds to each label."""
    relation: Relation | None = None
    """If it follows only one."""


def shown_title(title: str, data: Dataset) -> str:
    """What a source is called on this data."""
    return title if data.is_network else _TABLE_TITLES.get(title, title)


def added_up(
    setup: Setup,
    node: int,
    heard: Sequence[Heard],
    start: Floats,
    probabilities: Floats,
    together: Floats | None = None,
) -> Explanation:
    """`start` has the probabilities without evidence, and `together` what the labels add to each other."""
    evidence = _evidence(setup, node, heard) if heard else []
    voters = _summed(heard, lambda trace: trace.labels_of)
    known = Contributions(np.array(list(voters), int), np.reshape(list(voters.values()), (-1, len(start))))
    return Explanation(probabilities, [evidence_sheet(evidence, start, probabilities, together)], known, evidence)


def evidence_sheet(
    evidence: Sequence[Evidence], start: Floats, probabilities: Floats, together: Floats | None
) -> Sheet:
    """The arguments are as for `added_up`."""
    rest = probabilities - start - sum(each.parts for each in evidence)
    rows: list[Line | Terms] = [Line("Before any evidence", start), Evidence.as_terms(evidence, len(start))]
    if together is not None:
        rows.append(Line("Its other labels", together))
        rest -= together
    rows += [Line("All else: far nodes, absent attributes", rest), Line("Probability", probabilities, strong=True)]
    return Sheet("**What raised or lowered each label.** The parts add up to the probability.", "Evidence", rows)


def by_source(setup: Setup, node: int, heard: Sequence[Heard]) -> dict[str, list[Evidence]]:
    """The evidence under each source's title."""
    titles = dict.fromkeys(each.title for each in heard)
    return {
        shown_title(title, setup.data): _evidence(setup, node, [each for each in heard if each.title == title])
        for title in titles
    }


def _evidence(setup: Setup, node: int, heard: Sequence[Heard]) -> list[Evidence]:
    data, groups = setup.data, describe(setup).groups
    evidence = _own_features(setup, node, heard)
    by_count = [each.gain * each.trace.counts for each in heard if np.ndim(each.trace.counts)]
    if groups and by_count:
        parts = np.sum(by_count, axis=0)
        evidence += [Evidence("its links", text, parts[relation]) for relation, text in groups.tally(node).items()]
    by_label = _summed(heard, lambda trace: trace.other_labels)
    evidence += [Evidence("its label", data.titles[label], parts) for label, parts in by_label.items()]
    for name in dict.fromkeys(name for each in heard for name in each.trace.named):
        parts = sum(each.gain * each.trace.named[name] for each in heard if name in each.trace.named)
        evidence.append(Evidence("pattern", name, np.asarray(parts)))
    return evidence + _other_nodes(setup, node, heard)


def _own_features(setup: Setup, node: int, heard: Sequence[Heard]) -> list[Evidence]:
    own = inputs.comparable_attributes(setup)[[node]].indices

    def terms_of(trace: Trace) -> list[tuple[Ints, Floats]]:
        return [*trace.features, (own, np.asarray(trace.own))] if np.ndim(trace.own) else trace.features

    parts = _summed(heard, terms_of)
    return own_evidence(setup.data, node, np.array(list(parts)), np.array(list(parts.values()))) if parts else []


def _other_nodes(setup: Setup, node: int, heard: Sequence[Heard]) -> list[Evidence]:
    data, groups = setup.data, describe(setup).groups
    voters = _summed(heard, lambda trace: trace.labels_of)
    near, far = ("neighbor", "node farther away") if data.is_network else ("similar row", "less similar row")
    if groups:
        relations = {each.relation for each in heard}
        only = relations.pop() if len(relations) == 1 else None
        phrases = groups.phrases(node, data.names, only)
        around = set(phrases)
        phrases = groups.shared(node, list(voters), data.names, only) | phrases
    else:
        phrases = {}
        around = set(neighbors(inputs.graph(setup), node).tolist())
    by_kind = {
        "its link": _summed(heard, lambda trace: trace.links_to),
        "known {}": voters,
        "attributes of a {}": _summed(heard, lambda trace: trace.attributes_of),
    }
    return [
        Evidence(kind.format(near if other in around else far), phrases.get(other, data.names[other]), parts, other)
        for kind, found in by_kind.items()
        for other, parts in found.items()
        if other != node  # a partly known node speaks only for the labels that it has an answer for
    ]


def _summed(heard: Sequence[Heard], terms_of: Callable[[Trace], list[tuple[Ints, Floats]]]) -> dict[int, Floats]:
    """What each node, or each label, adds over all signals."""
    parts: dict[int, Floats] = defaultdict(lambda: np.zeros(len(heard[0].gain)))
    for each in heard:
        for places, values in terms_of(each.trace):
            for place, value in zip(places.tolist(), values, strict=True):
                parts[place] += each.gain * value
    return parts
