"""Multi-label classification on networks and feature tables."""

from mlviz.dataset import Dataset
from mlviz.errors import DataError

__all__ = ["DataError", "Dataset"]
