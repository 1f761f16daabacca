"""Multi-label classification on networks and feature tables.

>>> import mlviz
>>> scrn, prior = mlviz.evaluate(mlviz.load("synthetic"), "scrn,prior", labeled=0.2)
>>> scrn.mean("micro_f1") > prior.mean("micro_f1")
True
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mlviz.core.version import __version__ as __version__

if TYPE_CHECKING:
    from mlviz._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The library takes seconds to import, so that waits for its first use, and `mlviz --help` answers at once."""
        # The library itself asks for `io`, while it is still being imported.
        if name == "io":
            return import_module("mlviz.io")
        if name == "__all__" or not name.startswith("_"):
            api = import_module("mlviz._api")
            globals().update({each: getattr(api, each) for each in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'mlviz' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        __getattr__("__all__")
        return list(globals())
