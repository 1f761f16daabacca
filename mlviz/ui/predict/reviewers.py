"""Which nodes each tab has at its desk or is about to show, so that a queue can pass over the others' nodes."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakSet

import numpy as np
import streamlit as st

from mlviz.core.arrays import Ints
from mlviz.ui.live import internals
from mlviz.ui.shared.state import Session, session

IDLE_SECONDS = 600  # after this long without a key, a tab no longer keeps others from its nodes
RESERVED = 5  # a browser shows its next nodes without asking the server, so so many are kept for it


@dataclass(eq=False)
class _Reviewer:
    tab: Session = field(default_factory=session)
    where: tuple[str, str] = ("", "")
    """The page and the project."""
    nodes: Sequence[str] = ()
    """The ids of the node that it shows, and of those that it shows next."""
    until: float = 0

    def __post_init__(self) -> None:
        self.is_connected = internals.connection_check()

    def is_at_work_beside(self, other: Session) -> bool:
        is_there = self.where == (self.tab.page, self.tab.choice) == (other.page, other.choice)
        return self.tab is not other and is_there and self.until > time.monotonic() and self.is_connected()


@dataclass(frozen=True)
class Held:
    """The nodes of this project that other tabs hold."""

    shown: dict[int, str]
    """Each with its browser."""
    keys_away: dict[int, int]
    """For those and the reserved ones, after how many keys they come up there."""

    def is_in_another_browser(self, node: int | None) -> bool:
        return node in self.shown and self.shown[node] != session().browser

    def best_of(self, nodes: Ints) -> Ints:
        """The free ones. If there is none, the one that would come up last elsewhere."""
        is_held = np.isin(nodes, list(self.keys_away))
        if not len(nodes) or not is_held.all():
            return nodes[~is_held]
        return np.array([max(nodes.tolist(), key=self.keys_away.__getitem__)])


_reviewers = WeakSet[_Reviewer]()
_lock = threading.Lock()


def hold(node: int | None, ahead: Ints | Sequence[int] = ()) -> None:
    """Note the node that this tab shows now, and those that follow."""
    own = st.session_state.setdefault("reviewer", _Reviewer())
    ids = own.tab.history.given.node_ids
    own.where = own.tab.page, own.tab.choice
    own.nodes = [] if node is None else [ids[each] for each in (node, *ahead[:RESERVED])]
    own.until = time.monotonic() + IDLE_SECONDS
    with _lock:
        _reviewers.add(own)


def held_by_others() -> Held:
    current, held = session(), Held({}, {})
    with _lock:
        others = [each for each in _reviewers if current.project and each.is_at_work_beside(current)]
    for other in others:
        for keys_away, node in enumerate(map(current.history.positions.get, other.nodes)):
            if node is None:
                continue
            held.keys_away[node] = min(keys_away, held.keys_away.get(node, keys_away))
            if not keys_away:
                held.shown[node] = other.tab.browser
    return held
