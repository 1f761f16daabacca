"""Multi-label classification on networks and feature tables.

>>> import mlviz
>>> scrn, prior = mlviz.evaluate(mlviz.load("synthetic"), "scrn,prior", labeled=0.2)
>>> scrn.mean("micro_f1") > prior.mean("micro_f1")
True
"""

from mlviz.dataset import Dataset
from mlviz.datasets.generator import generate
from mlviz.errors import DataError
from mlviz.evaluation.experiments import evaluate
from mlviz.evaluation.reproduce import reproduce
from mlviz.evaluation.tables import results_table
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.io import project_memberships
from mlviz.loading import load
from mlviz.methods.an import AdaptiveNeighborhood
from mlviz.methods.iblr import IBLR
from mlviz.methods.mlknn import MLKNN
from mlviz.methods.scrn import SCRN
from mlviz.methods.wvrn import WvRN
from mlviz.prediction.predict import predict
from mlviz.settings import Settings
from mlviz.settings_file import SavedSettings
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
