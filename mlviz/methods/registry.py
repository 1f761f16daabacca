"""Every method, by name. A new method is one file and one line here."""

from collections.abc import Iterable

from mlviz.core.errors import DataError
from mlviz.methods import baselines, blend
from mlviz.methods.base import Method
from mlviz.methods.relational import rn, scrn, wvrn
from mlviz.methods.tabular import an, edgecluster, iblr, mlknn

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        scrn.METHOD,
        wvrn.METHOD,
        an.METHOD,
        blend.METHOD,
        rn.METHOD,
        edgecluster.METHOD,
        mlknn.METHOD,
        iblr.METHOD,
        baselines.PRIOR,
        baselines.RANDOM,
    )
}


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
