"""Blend on a list, where members are set against all other nodes. See docs/blend.md.

The nodes to rank are thus among those that it learns from. So every signal leaves out the node's own answer: a member
looks as it would if it were hidden, and a logistic regression learns from that what each signal is worth.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit, logit

from mlviz.core import progress
from mlviz.core.arrays import Bools, Floats, Ints, Sparse
from mlviz.core.cache import cached_on
from mlviz.core.hierarchy import raise_parents
from mlviz.core.labels import Origin
from mlviz.core.parallel import one_blas_thread
from mlviz.core.parameters import SEED, Setup
from mlviz.graph.links import degrees
from mlviz.methods import inputs
from mlviz.methods.base import Fitted
from mlviz.methods.blend import explanation
from mlviz.methods.blend.descriptions import PARAMETERS
from mlviz.methods.blend.likeness import Likeness, balanced_links, likenesses
from mlviz.methods.blend.logistic import fit_weights
from mlviz.methods.blend.search_words import marked_members
from mlviz.methods.blend.source import ATTRIBUTES, LINKS, OTHER_LABELS, PLACE, Trace, largest
from mlviz.methods.explanation import Evidence, Explanation

TRUST = 1.0  # in the mean likeness and in the mean diffusion, before any member has been seen
ENOUGH_MEMBERS = 100
SPREAD, STEPS, GROUPS = 0.85, 16, 8
MOST_OTHERS = 20_000  # nodes outside the list that the regression sees
SHRINKAGE = 5  # nodes that are added to each other label, so that a rare one implies little
LEAST_SELECTED = 0.2
MOST_EXPLAINED = 5  # lists for which an explanation names the evidence


class FittedLists(Fitted):
    """It scores the lists among the labels. The others are evidence only."""

    def scores(self, rows: Ints) -> Floats:
        return _all_scores(self.setup)[rows].astype(float)

    def label_scores(self, rows: Ints, label: int) -> Floats:
        data = self.setup.data
        scores = _fit_once(self.setup, label).scores[rows].astype(float)
        for parent in _listed_parents(self.setup, label):
            scores = np.where(data.labels[rows, parent], scores, np.minimum(scores, self.label_scores(rows, parent)))
        return scores

    def explain(self, node: int) -> Explanation:
        data, scores = self.setup.data, self.scores(np.array([node]))[0]
        open_lists = np.flatnonzero(data.is_list & ~data.answers.is_answered[node])
        start, heard = scores.copy(), []
        for label in open_lists[np.argsort(-scores[open_lists], kind="stable")[:MOST_EXPLAINED]].tolist():
            model = _fit_once(self.setup, label)
            lift = float(model.terms[:, node].sum())
            start[label] = expit(model.start[node])
            steepness = (model.scores[node] - start[label]) / lift if lift else 0.0
            for_label = steepness * (np.arange(data.n_labels) == label)
            heard += [each._replace(gain=each.gain * for_label) for each in self._heard(node, label)]
        return explanation.added_up(self.setup, node, heard, start, scores)

    def sources(self, label: int) -> Mapping[str, Floats]:
        model = _fit_once(self.setup, label)
        titles = np.array(model.titles)
        return {
            explanation.shown_title(title, self.setup.data): model.terms[titles == title].sum(axis=0)
            for title in dict.fromkeys(model.titles)
        }

    def evidence_by_source(self, node: int, label: int) -> Mapping[str, Sequence[Evidence]]:
        return explanation.by_source(self.setup, node, list(self._heard(node, label)))

    def _heard(self, node: int, label: int) -> Iterator[explanation.Heard]:
        """The members, attributes and labels behind each signal, with what a unit of it adds to the logit."""
        setup, model = self.setup, _fit_once(self.setup, label)
        members = np.flatnonzero(setup.data.labels[:, label])
        sources = [*likenesses(setup), _label_likeness(setup, label)]
        for source, term in zip(sources, model.terms[: len(sources), node], strict=True):
            weights = source.row(node)
            signal = weights @ model.answers
            if abs(signal) < 1e-12:
                continue
            if source.title == OTHER_LABELS or (source.title == ATTRIBUTES and not source.is_ridge):
                own = source.left[[node]]
                others = model.answers * (np.arange(len(weights)) != node)
                terms = (own.data * (source.right @ others)[own.indices])[:, None]
                is_labels = source.title == OTHER_LABELS
                trace = Trace(signal, other_labels=[(own.indices, terms)]) if is_labels else Trace(signal, own=terms)
            else:
                named = np.flatnonzero(weights[members]) if source.title == LINKS else largest(weights[members])
                trace = Trace(signal, labels_of=[(members[named], (weights * model.answers)[members[named], None])])
            yield explanation.Heard(source.title, trace, np.array([term / signal]), source.relation)


@dataclass(frozen=True)
class ListModel:
    """One list's regression. Each array has a value for every node."""

    answers: Floats
    """See `_answers`."""
    start: Floats
    """The logit before any evidence."""
    titles: list[str]
    terms: Floats
    """Signals × nodes: what each adds to the logit. Those of the likenesses come first."""
    scores: Floats


@cached_on(*PARAMETERS)
def _all_scores(setup: Setup) -> Floats:
    """Nodes × labels. No list scores above its parent."""
    data = setup.data
    scores = np.zeros(data.labels.shape, np.float32)
    lists = np.flatnonzero(data.is_list).tolist()
    for label in progress.tracked(lists, len(lists), "Ranking the nodes outside the lists"):
        scores[:, label] = _fit(setup, label).scores
    for child, parent in data.parent_pairs:
        if data.is_list[parent]:
            np.minimum(scores[:, child], scores[:, parent], out=scores[:, child], where=~data.labels[:, parent])
    return scores


def _listed_parents(setup: Setup, label: int) -> list[int]:
    return [parent for child, parent in setup.data.parent_pairs if child == label and setup.data.is_list[parent]]


def _fit(setup: Setup, label: int) -> ListModel:
    data = setup.data
    has = data.labels[:, label]
    is_training = data.is_predicted
    is_asked = np.isin(data.answers.origins[:, label], (Origin.ACCEPTED, Origin.CORRECTED))
    answers = _answers(has, is_asked & ~has, is_training)
    sources = likenesses(setup)
    with one_blas_thread():
        signals = [_standardized(each.of_others(answers), is_training) for each in sources]
        n_trusted = sum(not each.relation for each in sources)
        trust = [0 if each.relation else TRUST / n_trusted for each in sources]
        by_labels = _from_other_labels(setup, label, answers)
        signals += [*by_labels, *_diffusion(setup, has)]
        trust += [0] * len(by_labels) + [TRUST / 2] * 2
        log_degrees = np.log1p(degrees(inputs.graph(setup)))
        columns = np.array([*signals, log_degrees - log_degrees.mean(), np.ones(data.n_nodes)])
        base = logit((has.sum() + 0.5) / (is_training.sum() + 1))
        weights = _weights(columns, np.pad(trust, (0, 2)), base, has, is_training, setup[SEED])
    terms = (weights[:, None] * columns).astype(np.float32)
    if 2 * marked_members(data, label).sum() > has.sum():
        base += _lift_for_missed(expit(base + terms[:, has].sum(axis=0)))
    base += _drop_for_refused(base + terms[:, is_asked].sum(axis=0), has[is_asked])
    titles = [*(each.title for each in sources), *[OTHER_LABELS] * len(by_labels), PLACE, PLACE]
    scores = expit(base + terms.sum(axis=0, dtype=float)).astype(np.float32)
    return ListModel(answers, base + terms[-2:].sum(axis=0), titles, terms[:-2], scores)


def _answers(has: Bools, is_refused: Bools, is_training: Bools) -> Floats:
    """1 for a member, −1 for a person's no and 0 for the others, less their mean."""
    # All noes together weigh no more than the members.
    weight_of_no = min(1, has.sum() / max(is_refused.sum(), 1))
    values = has - weight_of_no * is_refused
    return np.where(is_training, values - values[is_training].mean(), 0).astype(np.float32)


def _drop_for_refused(logits: Floats, said_yes: Bools) -> float:
    """What to add to all logits if people said yes less often than these promised, under a standard normal prior.

    More yeses raise nothing: they are expected, since a list lacks members, and people also add members unasked.
    """

    def surplus(shift: float) -> float:
        return float(said_yes.sum() - expit(logits + shift).sum() - shift)

    return float(brentq(surplus, -len(logits) - 1, 0)) if surplus(0) < 0 else 0.0


def _lift_for_missed(member_scores: Floats) -> float:
    """From the log odds of being selected to those of belonging, since a selection misses many members.

    The members' mean score estimates the share of all members that were selected (Elkan and Noto, 2008).
    """
    return float(-logit(np.clip(member_scores.mean(), LEAST_SELECTED, 0.5)))


_fit_once = cached_on(*PARAMETERS)(_fit)


def _diffusion(setup: Setup, has: Bools) -> list[Floats]:
    """F = Y + a S F, which reaches far from a short list. Members spread in groups; each ignores its own group."""
    members, links = np.flatnonzero(has), balanced_links(setup)
    groups = np.arange(len(members)) % GROUPS
    given = np.zeros((len(has), GROUPS), np.float32)
    given[members, groups] = 1
    mass = given
    for _ in range(STEPS):
        progress.checkpoint()
        mass = given + SPREAD * (links @ mass)
    n_others = len(members) - np.bincount(groups)[groups]
    mass[members, groups] = 0
    received = mass.sum(axis=1)
    received[members] *= len(members) / n_others.clip(1)
    logs = np.log(received + received.mean() / 100 + 1e-30)
    return [_standardized(received - received.mean(), np.ones_like(has)), (logs - logs.mean()) / max(logs.std(), 0.5)]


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


def _other_labels(setup: Setup, label: int) -> Sparse:
    """Nodes × labels, without those and without the ancestors, which members have only for being members."""
    above = raise_parents(np.arange(setup.data.n_labels)[None] == label, setup.data.parent_pairs)[0]
    return _all_labels(setup) @ sparse.diags_array(~(above | only_of_members(setup, label)), dtype=np.float32)


def _label_likeness(setup: Setup, label: int) -> Likeness:
    others = _other_labels(setup, label)
    sizes = others.T @ setup.data.is_predicted.astype(np.float32)
    return Likeness(OTHER_LABELS, others @ sparse.diags_array(1 / (sizes + SHRINKAGE)), others.T)


def _from_other_labels(setup: Setup, label: int, answers: Floats) -> list[Floats]:
    """How often the node's other labels come with this one, and how many it has."""
    likeness, is_training = _label_likeness(setup, label), setup.data.is_predicted
    implied, count = likeness.of_others(answers), likeness.right.sum(axis=0)
    if not count.any():
        return [implied]
    counts = [each - each[is_training].mean() for each in (np.log1p(count), np.sign(count))]
    return [*(_standardized(each, is_training) for each in (implied, implied / np.maximum(count, 1))), *counts]
