"""Every method, by name. A new method is one file and one line here."""

from collections.abc import Iterable

from mlviz.errors import DataError
from mlviz.methods import an, baselines, blend, edgecluster, iblr, mlknn, rn, scrn, wvrn
from mlviz.methods.base import Method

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
