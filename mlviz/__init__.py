"""Multi-label classification on networks and feature tables.

>>> import mlviz
>>> scrn, prior = mlviz.evaluate(mlviz.load("synthetic"), "scrn,prior", labeled=0.2)
>>> scrn.mean("micro_f1") > prior.mean("micro_f1")
True
"""

from mlviz import _moved
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.datasets.generator import generate
from mlviz.datasets.loading import load
from mlviz.evaluation.experiments import evaluate
from mlviz.evaluation.reproduce import reproduce
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.tables import results_table
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.io import project_memberships
from mlviz.methods.relational.scrn import SCRN
from mlviz.methods.relational.wvrn import WvRN
from mlviz.methods.tabular.an import AdaptiveNeighborhood
from mlviz.methods.tabular.iblr import IBLR
from mlviz.methods.tabular.mlknn import MLKNN
from mlviz.prediction.predict import predict
from mlviz.tuning.search import sweep, tune

__all__ = [
    "IBLR",
    "MLKNN",
    "SCRN",
    "AdaptiveNeighborhood",
    "DataError",
    "Dataset",
    "EdgeClustering",
    "SavedSettings",
    "Settings",
    "WvRN",
    "evaluate",
    "generate",
    "load",
    "predict",
    "project_memberships",
    "reproduce",
    "results_table",
    "sweep",
    "tune",
]

_moved.install()
