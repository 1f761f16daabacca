"""Whether the edge clusters matter here: SCRN with them, with shuffled ones, and with one."""

from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st
from scipy import sparse

from mlviz.core.arrays import Ints, Sparse, as_csr
from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import SEED, Setup, Value
from mlviz.core.wording import counted
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.metrics import METRICS, Metric, metrics_of
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.figures.changes import Changes
from mlviz.figures.run import Run
from mlviz.graph.edge_clustering import AGGREGATION, aggregate
from mlviz.graph.links import link_ends
from mlviz.methods import inputs
from mlviz.methods.registry import METHODS
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.scrn import SCRN
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import row, table, tag

COMPARED = "ghi", "cosine"


class ShuffledSCRN(SCRN):
    """SCRN on clusters of the same sizes, which are dealt to the links at random."""

    def social_features(self, setup: Setup) -> Sparse:
        clustering = inputs.edge_clusters(setup)
        clusters = np.random.default_rng(setup[SEED]).permutation(clustering.labels_)
        ends = np.concatenate(link_ends(inputs.graph(setup)))
        cells = ends, np.tile(clusters, 2)
        counts = sparse.coo_array((np.ones(len(ends)), cells), shape=clustering.social_features_.shape)
        return aggregate(as_csr(counts), setup[AGGREGATION])


SHUFFLED = ShuffledSCRN()


@dataclass(frozen=True)
class Worth:
    """On the Playground's split. `nodes` are the drawn ones."""

    data: Dataset
    settings: Settings
    nodes: Ints

    def trial(self, is_shuffled: bool = False, **values: Value) -> Trial:
        settings = self.settings.updated({"context": "social", **values})
        method = SHUFFLED if is_shuffled else METHODS["scrn"]
        own = single_trial(self.data, METHODS["scrn"], settings)
        return Trial(method, own.setup, own.split, own.answers)

    @property
    def metric(self) -> Metric:
        return METRICS[next(iter(metrics_of(self.data, live=True)))]

    def figures(self, similarity: str) -> list[float]:
        """With these clusters, with shuffled ones, and with one."""
        trials = (
            self.trial(feature_similarity=similarity),
            self.trial(is_shuffled=True, feature_similarity=similarity),
            self.trial(feature_similarity=similarity, n_clusters=1),
        )
        return [_ended(trial, self.nodes).metrics()[self.metric.name] for trial in trials]

    def flips(self) -> Changes:
        """What these clusters mend and break, against one cluster."""
        return Changes(_ended(self.trial(), self.nodes), _ended(self.trial(n_clusters=1), self.nodes))


@cached
def _ended(trial: Trial, nodes: Ints) -> Run:
    run = Run(trial, nodes)
    deque(run.advance(every=False), maxlen=0)
    return run


def flip_switch() -> bool:
    """Whether to mark the flipped nodes, as the page does until it is told not to."""
    is_on = "flips" not in session().view
    help = "Mark the nodes that SCRN gets right only with these clusters (▲), or only with one cluster (▼)."
    controls.synced(
        st.toggle, "Nodes that they flip", "flips", is_on, partial(remember, "flips", default=True), help=help
    )
    return is_on


def show_worth(worth: Worth) -> None:
    metric = worth.metric
    trial = worth.trial()
    chosen = trial.setup[FEATURE_SIMILARITY]
    rows = []
    for similarity in dict.fromkeys([*COMPARED, chosen]):
        own, shuffled, one = (round(figure, metric.decimals) for figure in worth.figures(similarity))
        gain = f"{100 * (own - one):+.1f}".replace("-", "−")
        title = FEATURE_SIMILARITY.text(similarity)
        if similarity == FEATURE_SIMILARITY.default:
            title += " (paper)"
        cells = [*map(metric.text, (own, shuffled, one)), tag("td", gain, class_="strong")]
        rows.append(row(title, cells, "strong" if similarity == chosen else ""))
    table([f"SCRN's {metric.title}", "These", "Shuffled", "One", "Gain"], rows, "worth")
    st.caption(
        "With these clusters, with the links dealt to them at random, and with one cluster. The gain over one is in "
        f"points, on the {counted(len(trial.split.test), 'hidden node')} of the Playground's split."
    )
    controls.settings(FEATURE_SIMILARITY, method=METHODS["scrn"])
    if counts := worth.flips().counts(None):
        mended, broken = counts
        flips = f"mend **▲ {counted(mended, 'node')}** and break **▼ {broken:,}**"
        st.markdown(f"Against one cluster as the baseline, these {flips}.")
