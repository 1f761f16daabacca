"""How well each node fits the members of one label. See docs/candidates.md.

Every signal is a weighted sum of the other nodes' answers, so a node's own answer can be taken out exactly. The members
then look as they would if they were hidden, and a logistic regression learns from them what each signal is worth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.special import expit, logit
from sklearn.preprocessing import normalize

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Matrix, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.hierarchy import raise_parents
from mlviz.core.links import Links
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import balanced, degrees
from mlviz.methods import inputs
from mlviz.methods.blend.descriptions import PARAMETERS, describe
from mlviz.methods.blend.logistic import fit_weights
from mlviz.methods.blend.ridge import PENALTY

LINKS, TYPES, NEIGHBORS, PLACE, ATTRIBUTES, LABELS = "links", "types", "neighbors", "place", "attributes", "labels"
TRUST = 1.0  # in the mean likeness and in the mean diffusion, before any member has been seen
ENOUGH_MEMBERS = 100
MOST_TYPES = 8
SPREAD, STEPS, GROUPS = 0.85, 16, 8
MOST_OTHERS = 20_000  # nodes without the label that the regression sees
SHRINKAGE = 5  # nodes that are added to each other label, so that a rare one implies little


@dataclass(frozen=True)
class Likeness:
    """Nodes × nodes weights `left @ right`, which are never multiplied out."""

    kind: str
    left: Matrix
    right: Matrix
    is_ridge: bool = False

    @cached_property
    def _diagonal(self) -> Floats:
        if self.is_ridge:
            return np.einsum("ij,ji->i", self.left, self.right)
        return np.asarray(self.left.multiply(self.right.T).sum(axis=1)).ravel()

    def of_others(self, answers: Floats) -> Floats:
        sums = self.left @ (self.right @ answers) - self._diagonal * answers
        # A ridge regression that never saw the node predicts this (Allen, 1974).
        return sums / (1 - self._diagonal) if self.is_ridge else sums

    def row(self, node: int) -> Floats:
        weights = self.left[[node]] @ self.right
        return (weights.toarray() if sparse.issparse(weights) else weights)[0]


@cached_on(*PARAMETERS, labels=False)
def likenesses(setup: Setup) -> list[Likeness]:
    with progress.part("Describing the nodes", 0, 1), one_blas_thread():
        described = describe(setup)
        walk, even = described.walk, _balanced(setup)
        itself = sparse.eye_array(setup.data.n_nodes, dtype=np.float32, format="csr")
        found = [Likeness(LINKS, each, itself) for each in (walk, even)]
        found += [Likeness(NEIGHBORS, *pair) for pair in ((walk, walk), (even, even))]
        for rows in described.place:
            found.append(Likeness(NEIGHBORS, rows, rows.T) if sparse.issparse(rows) else _ridge(PLACE, rows))
        if attributes := described.attributes:
            found.append(Likeness(ATTRIBUTES, attributes.rows, attributes.rows.T))
            found += [_ridge(ATTRIBUTES, attributes.topics.values), _ridge(PLACE, attributes.smoothed)]
        for one_way in _by_type(setup.data.links) if setup.data.links else ():
            found += [Likeness(TYPES, one_way, itself), Likeness(TYPES, one_way, normalize(one_way.T, "l1"))]
    return found


def _by_type(links: Links) -> Iterator[Sparse]:
    """For the commonest pairs of type and sign, in each direction: the mean over a node's neighbors."""
    codes = 2 * links.type.astype(int) + (links.weight < 0)
    for code in pd.Series(codes).value_counts().index[:MOST_TYPES]:
        matrix = links.matrix(abs(links.weight) * (codes == code)).astype(np.float32)
        yield from (normalize(each, "l1") for each in ([matrix, matrix.T] if links.directed else [matrix]))


def _ridge(kind: str, rows: Floats) -> Likeness:
    """The hat matrix of a ridge regression on these rows."""
    progress.checkpoint()
    rows = rows - rows.mean(axis=0)
    factor = linalg.cholesky(rows.T @ rows + PENALTY * np.eye(rows.shape[1]))
    whitened = rows @ linalg.inv(factor).astype(np.float32)
    return Likeness(kind, whitened, whitened.T, is_ridge=True)


@dataclass(frozen=True)
class Membership:
    scores: Floats
    answers: Floats
    """Each node's yes or no as 1 or 0, less their mean, and 0 where it is not known."""
    parts: dict[str, Floats]
    """What each kind of evidence adds to each node's logit."""


@cached_on(*PARAMETERS)
def membership(setup: Setup, label: int, with_labels: bool = True) -> Membership:
    data, has = setup.data, setup.data.labels[:, label]
    # A list does not say who lacks the label, so its members are set against all other nodes.
    is_training = data.is_predicted if data.is_list[label] else has | data.lacks_label(label)
    answers = np.where(is_training, has - has[is_training].mean(), 0).astype(np.float32)
    sources = likenesses(setup)
    with one_blas_thread():
        signals = [_standardized(each.of_others(answers), is_training) for each in sources]
        is_trusted = np.array([each.kind != TYPES for each in sources])
        trust = [*(TRUST * is_trusted / is_trusted.sum()), TRUST / 2, TRUST / 2]
        signals += _diffusion(setup, has)
        log_degrees = np.log1p(degrees(inputs.graph(setup)))
        by_labels = _from_other_labels(setup, label, answers, is_training) if with_labels else []
        columns = np.array([*signals, *by_labels, log_degrees - log_degrees.mean(), np.ones(data.n_nodes)])
        base = logit((has.sum() + 0.5) / (is_training.sum() + 1))
        weights = _weights(columns, np.pad(trust, (0, len(columns) - len(trust))), base, has, is_training, setup[SEED])
    terms = (weights[:, None] * columns).astype(np.float32)
    scores = expit(base + terms.sum(axis=0, dtype=float))
    for parent in (parent for child, parent in data.parent_pairs if child == label):
        scores = np.where(
            data.labels[:, parent], scores, np.minimum(scores, membership(setup, parent, with_labels).scores)
        )
    kinds = np.array([*(each.kind for each in sources), PLACE, PLACE, *[LABELS] * len(by_labels), "", ""])
    return Membership(
        scores, answers, {kind: terms[kinds == kind].sum(axis=0) for kind in dict.fromkeys(kinds[:-2].tolist())}
    )


def _diffusion(setup: Setup, has: Bools) -> list[Floats]:
    """F = Y + a S F, which reaches far from a short list. Members spread in groups; each ignores its own group."""
    members, links = np.flatnonzero(has), _balanced(setup)
    groups = np.arange(len(members)) % GROUPS
    given = mass = sparse.coo_array((has[members], (members, groups)), (len(has), GROUPS), np.float32).toarray()
    for _ in range(STEPS):
        progress.checkpoint()
        mass = given + SPREAD * (links @ mass)
    n_others = len(members) - np.bincount(groups)[groups]
    mass[members, groups] = 0
    received = mass.sum(axis=1)
    received[members] *= len(members) / n_others.clip(1)
    logs = np.log(received + received.mean() / 100 + 1e-30)
    return [_standardized(received - received.mean(), np.ones_like(has)), (logs - logs.mean()) / max(logs.std(), 0.5)]


@cached_on(*PARAMETERS, labels=False)
def _balanced(setup: Setup) -> Sparse:
    return balanced(inputs.counting_graph(setup)).astype(np.float32)


def _standardized(signal: Floats, is_training: Bools) -> Floats:
    return np.arcsinh(signal / max(signal[is_training].std(), 0.1 * signal.std(), 1e-6))


def _weights(columns: Floats, trust: Floats, base: float, has: Bools, is_training: Bools, seed: int) -> Floats:
    """A few members correct only the intercept and the scale of `trust`. More of them also move each single weight."""
    members, others = np.flatnonzero(has), np.flatnonzero(is_training & ~has)
    kept = np.random.default_rng(seed).permutation(others)[:MOST_OTHERS]
    rows, single = np.concatenate([members, kept]), np.eye(len(trust))
    # All directions share one penalty, so a longer one moves more freely.
    directions = np.vstack([min(len(members) / ENOUGH_MEMBERS, 1) * single, trust, 10 * single[-1]])
    start = base + np.log(max(len(others), 1) / max(len(kept), 1)) + trust @ columns[:, rows]
    moves = fit_weights((directions @ columns[:, rows])[..., None], start[:, None], has[rows, None], np.zeros(1))
    return trust + moves[:, 0] @ directions


@cached_on()
def _all_labels(setup: Setup) -> Sparse:
    return sparse.csr_array(setup.data.labels, dtype=np.float32)


def only_of_members(setup: Setup, label: int) -> Bools:
    """The labels that only members have, such as this one's descendants. They would give a member away."""
    return ~setup.data.labels[:, label] @ _all_labels(setup) == 0


def other_labels(setup: Setup, label: int) -> Sparse:
    """Nodes × labels, without those and without the ancestors, which members have only for being members."""
    above = raise_parents(np.arange(setup.data.n_labels)[None] == label, setup.data.parent_pairs)[0]
    return _all_labels(setup) @ sparse.diags_array(~(above | only_of_members(setup, label)), dtype=np.float32)


def _from_other_labels(setup: Setup, label: int, answers: Floats, is_training: Bools) -> list[Floats]:
    """How often the node's other labels come with this one, and how many it has."""
    others = other_labels(setup, label)
    if not others.count_nonzero():
        return []
    shares = others @ sparse.diags_array(1 / (others.T @ is_training.astype(np.float32) + SHRINKAGE))
    implied, count = Likeness(LABELS, shares, others.T).of_others(answers), others.sum(axis=1)
    counts = [each - each[is_training].mean() for each in (np.log1p(count), np.sign(count))]
    signals = [*(_standardized(each, is_training) for each in (implied, implied / np.maximum(count, 1))), *counts]
    return [each * (is_training | setup.data.known) for each in signals]
