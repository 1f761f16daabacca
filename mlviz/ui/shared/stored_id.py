"""The browser's id where no cookie reaches the server, as on hosts that pass on only their own."""

from typing import Any

from mlviz.ui.shared.browser_id import has_cookie, is_id
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import session


def keep_id_in_browser() -> None:
    """Have the browser store this visit's id, or send back the one that it stored before."""
    if not has_cookie():
        mount("stored_id.js", key="stored_id", data={"id": session().browser}, on_action=_take_id)


def _take_id(stored: Any) -> None:
    if is_id(stored):
        session().recognize(stored)
