"""Which sources Blend uses on some data, and how far it trusts each before it has learned anything."""

from collections.abc import Callable
from functools import partial

from mlviz.core.arrays import Bools
from mlviz.core.dataset import Dataset
from mlviz.core.parallel import imap
from mlviz.methods.blend import trees
from mlviz.methods.blend.descriptions import Descriptions
from mlviz.methods.blend.meaning import meaning_sources
from mlviz.methods.blend.patterns import AttributePatterns
from mlviz.methods.blend.regressions import FarAttributes, NearAttributes, Place
from mlviz.methods.blend.source import Known, Source
from mlviz.methods.blend.typed import LinkPatterns, OwnLinks, TypedVotes
from mlviz.methods.blend.votes import Votes

# The trust of a further source, and the share of their own that it leaves the others.
TREES_ON_COLUMNS = 1.4, 0.2
TREES_BESIDE_TEXT = 0.28, 1.0
MEANING_IN_A_TABLE = (0.5, 1.2), 0.4
MEANING_IN_A_NETWORK = (0.4, 0.3), 0.8


def make_sources(
    data: Dataset, descriptions: Descriptions, known: Known, folds: list[Bools], seed: int
) -> list[Source]:
    """Each with its trust."""
    sources = _usual_sources(descriptions, known, data.is_network, seed)
    if trees.suits(data, descriptions, known):
        trust, share_left = TREES_BESIDE_TEXT if data.n_text_features else TREES_ON_COLUMNS
        _trust_less(sources, share_left)
        walk = descriptions.walk if data.is_network else None
        sources.append(trees.Trees(trees.describe(data, descriptions), walk, known, folds, trust, seed))
    if descriptions.meaning:
        trusts, share_left = MEANING_IN_A_NETWORK if data.is_network else MEANING_IN_A_TABLE
        _trust_less(sources, share_left)
        sources += meaning_sources(data, descriptions.meaning, known, trusts)
    return sources


def _usual_sources(descriptions: Descriptions, known: Known, is_network: bool, seed: int) -> list[Source]:
    """The regressions' trusts add up to about 2, since their signals come shrunk."""
    attributes, walk, place = descriptions.attributes, descriptions.walk, descriptions.place
    makers: list[Callable[[], Source]] = [partial(Votes, walk, known, 0.7)]
    makers += [partial(Place, (rows,), known, (0.6 if attributes else 2) / len(place)) for rows in place]
    if groups := descriptions.groups:
        makers.append(partial(TypedVotes, groups, known, 0.7 if groups.is_predicted.all() else 1.4))
        makers += [
            partial(OwnLinks, groups, known, 0.2 if attributes else 0.6),
            partial(LinkPatterns, groups, known, 0.2, seed),
        ]
    elif is_network:
        # Here a voter's voice is split among its links: one with few links says more about each neighbor.
        makers.append(partial(Votes, walk.T.tocsr(), known, 0))
    if attributes:
        makers.append(partial(NearAttributes, attributes.rows, None, known, 0.3 if is_network else 0.8))
        makers.append(partial(AttributePatterns, attributes, walk, known, 0.2 if is_network else 0.4, seed))
    if attributes and is_network:
        makers.append(partial(NearAttributes, attributes.rows, attributes.with_neighbors, known, 0.3))
        makers.append(partial(FarAttributes, attributes, known, 0.6))
    return list(imap(lambda make: make(), makers if len(known.nodes) else makers[:1]))


def _trust_less(sources: list[Source], factor: float) -> None:
    for source in sources:
        source.trust = tuple(factor * each for each in source.trust)
