"""Every method by name: the built-in ones, and those of installed packages and plugin files.

Only the person who starts a program can add to it. The dashboard looks names up here, and loads nothing.
"""

import os
import runpy
import threading
import traceback
import warnings
from collections import UserDict
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from mlviz.core.errors import DataError, Notice
from mlviz.methods.base import Method
from mlviz.methods.baselines import Prior, Random
from mlviz.methods.blend import Blend
from mlviz.methods.relational.cdrn import CdRN
from mlviz.methods.relational.ica import ICA
from mlviz.methods.relational.nbc import NetworkBayes
from mlviz.methods.relational.rn import RN
from mlviz.methods.relational.scrn import SCRN
from mlviz.methods.relational.spreading import Spreading
from mlviz.methods.relational.wvrn import WvRN
from mlviz.methods.tabular.an import AdaptiveNeighborhood
from mlviz.methods.tabular.attributes import Attributes
from mlviz.methods.tabular.edgecluster import EdgeCluster
from mlviz.methods.tabular.gcn import GCN
from mlviz.methods.tabular.iblr import IBLR
from mlviz.methods.tabular.mlknn import MLKNN
from mlviz.methods.tabular.sgc import SGC

BUILT_IN: tuple[type[Method], ...] = (
    *(SCRN, WvRN, AdaptiveNeighborhood, Blend, RN, EdgeCluster, MLKNN, IBLR),
    *(CdRN, NetworkBayes, ICA, Spreading, Attributes, SGC, GCN, Prior, Random),
)
ENTRY_POINT_GROUP = "mlviz.methods"
PLUGINS_VARIABLE = "MLVIZ_PLUGINS"
PLUGIN_FILES: dict[str, Path] = {}
"""The file of each method that came from one."""


class _Methods(UserDict[str, Method]):
    """Plugins import mlviz, so they are loaded at the first look, and not on import."""

    def __init__(self) -> None:
        self._by_name = {kind.name: kind() for kind in BUILT_IN}
        self._lock, self._has_plugins = threading.RLock(), False

    @property
    def data(self) -> dict[str, Method]:  # type: ignore[override]
        with self._lock:
            if not self._has_plugins:
                self._has_plugins = True
                _register_plugins()
        return self._by_name


METHODS = _Methods()


def _register_plugins() -> None:
    files = filter(None, os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep))
    for source in (*entry_points(group=ENTRY_POINT_GROUP), *files):
        try:
            register(source if isinstance(source, str) else source.load())
        except Exception as error:  # someone else's fault must not take the other methods with it
            warnings.warn(f"The plugin {getattr(source, 'name', source)} is left out: {error}", Notice, stacklevel=1)


def register(source: Method | type[Method] | ModuleType | str | os.PathLike[str]) -> list[Method]:
    """Make methods known by their names, in this process.

    Args:
        source: A method, its class, or a module or Python file that defines some. A file is run, so trust it.

    Returns:
        The methods that were added.

    Example:
        `mlviz.register("twohops.py")`, and then `mlviz.evaluate(data, "twohops,scrn")`.
    """
    path = Path(source).resolve() if isinstance(source, str | os.PathLike) else None
    if path:
        methods = _defined_in(_run(path))
    else:
        methods = _defined_in(vars(source)) if isinstance(source, ModuleType) else _instances([source])
    if not methods:
        raise DataError(f"{source} defines no method. Write a subclass of mlviz.Method.")
    for method in methods:
        name = method.name
        if not name.replace("-", "_").isidentifier() or name != name.lower():
            raise DataError(f"A method's name must be one word in lower case, not {name!r}.")
        if name in METHODS and type(METHODS[name]) in BUILT_IN:
            raise DataError(f"There is a built-in method called {name} already. Give yours another name.")
    METHODS.update({method.name: method for method in methods})
    PLUGIN_FILES.update({method.name: path for method in methods if path})
    return methods


def _run(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise DataError(f"There is no plugin file {path}.")
    try:
        # Under a name that cannot be imported, so that its classes travel to a Dask worker by value.
        return runpy.run_path(str(path), run_name=f"mlviz_plugin_{path.stem}")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path.name}, line {lines[-1]}" if lines else path.name
        raise DataError(f"{place}: {type(error).__name__}: {error}") from error


def _defined_in(names: dict[str, Any]) -> list[Method]:
    """A module's method objects, and its public method classes that have no object."""
    objects = [each for each in names.values() if isinstance(each, Method) and type(each) not in BUILT_IN]
    classes = [
        each
        for name, each in names.items()
        if isinstance(each, type) and each.__module__ == names["__name__"] and not name.startswith("_")
    ]
    return [*_instances(each for each in classes if each not in map(type, objects)), *objects]


def _instances(candidates: Iterable[Any]) -> list[Method]:
    made = (each() if isinstance(each, type) and issubclass(each, Method) else each for each in candidates)
    return [each for each in made if isinstance(each, Method)]


def find_method(name: str) -> Method:
    try:
        return METHODS[name.strip().lower()]
    except (KeyError, AttributeError):
        raise DataError(f"There is no method called {name!r}. Choose from {', '.join(METHODS)}.") from None


def find_methods(names: str | Iterable[str]) -> list[Method]:
    """Look up a list of names, or one text such as "scrn,wvrn", without repeats."""
    names = names.split(",") if isinstance(names, str) else names
    methods = {method.name: method for method in (find_method(name) for name in names if str(name).strip())}
    if not methods:
        raise DataError(f"Choose at least one method from {', '.join(METHODS)}.")
    return list(methods.values())
