"""The names that `import mlviz` gives."""

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice, Question, QuestionWarning
from mlviz.core.parameters import Parameter, Setup
from mlviz.datasets.generator import generate
from mlviz.datasets.loading import load
from mlviz.evaluation.experiments import evaluate
from mlviz.evaluation.reproduce import Reproduction, reproduce
from mlviz.evaluation.results import FoldResult, Result, Results, results_table
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.explore.maps import layout
from mlviz.explore.regions import regions
from mlviz.graph.edge_clustering import EdgeClustering
from mlviz.io import project_memberships
from mlviz.methods.base import Fitted, Method, Step
from mlviz.methods.blend import Blend
from mlviz.methods.contract import check_method
from mlviz.methods.explanation import Contributions, Evidence, Explanation, Line, Sheet, Terms
from mlviz.methods.new_nodes import NewNodes, Scorer
from mlviz.methods.registry import register
from mlviz.methods.relational.scrn import SCRN
from mlviz.methods.relational.wvrn import WvRN
from mlviz.methods.tabular.an import AdaptiveNeighborhood
from mlviz.methods.tabular.iblr import IBLR
from mlviz.methods.tabular.mlknn import MLKNN
from mlviz.models.fitting import fit
from mlviz.models.model import Model
from mlviz.models.model_prediction import ModelPrediction
from mlviz.notebook.charts import chart
from mlviz.notebook.pictures import Picture, show
from mlviz.prediction.candidates import CandidateList, candidates
from mlviz.prediction.hand_over import hand_over
from mlviz.prediction.node_explanation import NodeExplanation
from mlviz.prediction.predict import Prediction, predict
from mlviz.projects.project import Project
from mlviz.tuning.search import sweep, tune
from mlviz.tuning.tuned import Tuned

__all__ = [
    "IBLR",
    "MLKNN",
    "SCRN",
    "AdaptiveNeighborhood",
    "Blend",
    "CandidateList",
    "Contributions",
    "DataError",
    "Dataset",
    "EdgeClustering",
    "Evidence",
    "Explanation",
    "Fitted",
    "FoldResult",
    "Line",
    "Method",
    "Model",
    "ModelPrediction",
    "NewNodes",
    "NodeExplanation",
    "Notice",
    "Parameter",
    "Picture",
    "Prediction",
    "Project",
    "Question",
    "QuestionWarning",
    "Reproduction",
    "Result",
    "Results",
    "SavedSettings",
    "Scorer",
    "Settings",
    "Setup",
    "Sheet",
    "Step",
    "Terms",
    "Tuned",
    "WvRN",
    "candidates",
    "chart",
    "check_method",
    "evaluate",
    "fit",
    "generate",
    "hand_over",
    "layout",
    "load",
    "predict",
    "project_memberships",
    "regions",
    "register",
    "reproduce",
    "results_table",
    "show",
    "sweep",
    "tune",
]
