"""Released module paths that now lead elsewhere. Programs and pickles that name them keep working."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_CORE = "arrays cache dataset errors limits locations parallel parameters progress wording"
_RELATIONAL = "class_propagation collective rn scrn wvrn"
_TABULAR = "an edgecluster estimator iblr mlknn neighbor_counts"
_LASSO = "active_set descent gram pricing search"
_BELOW_MLVIZ = {
    **{name: f"core.{name}" for name in _CORE.split()},
    **{f"methods.{name}": f"methods.relational.{name}" for name in _RELATIONAL.split()},
    **{f"methods.{name}": f"methods.tabular.{name}" for name in _TABULAR.split()},
    **{f"methods.lasso.{name}": f"graph.lasso.{name}" for name in _LASSO.split()},
    "cli.inputs": "cli.flags",
    "figures.neighborhoods": "figures.an_charts",
    "figures.profile": "figures.data_charts",
    "figures.results": "figures.result_charts",
    "figures.sweeps": "figures.sweep_charts",
    "graph.neighborhoods": "graph.row_graphs",
    "io.export": "io",
    "loading": "datasets.loading",
    "methods.arithmetic": "methods.relational.vote_step",
    "methods.blend.evidence": "methods.blend.model",
    "methods.lasso": "graph.lasso",
    "methods.neighborhood": "methods.tabular.an_inspection",
    "methods.relaxation": "methods.relational.inference",
    "prediction.edits": "core.edits",
    "prediction.export": "prediction.prediction_file",
    "recipes": "ui.shared.recipes",
    "settings": "evaluation.settings",
    "settings_file": "evaluation.settings_file",
    "tuning.cluster": "tuning.dask_runner",
}
MOVED = {f"mlviz.{old}": f"mlviz.{new}" for old, new in _BELOW_MLVIZ.items()}


class _Redirect(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MOVED[module.__name__])


def install() -> None:
    sys.meta_path.insert(0, _Redirect())


def attach() -> None:
    """A loaded module is also an attribute of its package, as in `mlviz.errors.DataError`."""
    for old, new in MOVED.items():
        if new in sys.modules:
            importlib.import_module(old)
