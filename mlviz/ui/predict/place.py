"""A tab's place in its queue: the node at its desk, and those that come after it."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from mlviz.core.arrays import Bools, Ints, digest
from mlviz.prediction.queues import Queue
from mlviz.ui.live.view import remember_node, remembered_node
from mlviz.ui.predict import reviewers
from mlviz.ui.predict.queue_choice import CANDIDATES, FOUND, NODE, SPOT, QueueChoice
from mlviz.ui.shared.state import session


class Job(Protocol):
    """What the desk needs of the work that is done at it: giving all labels, or going through candidates."""

    @property
    def choice(self) -> QueueChoice: ...

    @property
    def made_from(self) -> object:
        """When this changes, the queue is made anew."""

    @property
    def is_outdated(self) -> bool:
        """Whether the project has changed so that the whole page must be run again."""

    def queue(self) -> Queue: ...

    def waiting(self, queue: Queue) -> Bools:
        """For each of the queue's nodes, whether it is still to be decided."""

    def cards(self, nodes: list[int]) -> list[dict[str, Any]]:
        """All that a key can depend on. deck.js has the type."""

    def details(self, node: int) -> dict[str, Any]:
        """A card's evidence and neighborhood, which take longer to make."""

    def preparation(self, node: int) -> Callable[[], object] | None:
        """The slow part of `details`, to be done on any thread, or None if it is done."""

    def state(self, queue: Queue) -> dict[str, Any]:
        """What the desk shows around the card."""

    def retrain(self) -> None: ...

    def show_beside(self, node: int | None) -> None:
        """Draw what stands beside the desk, if anything."""

    def show_below(self, node: int | None, waiting: Ints, on_pick: Callable[[int], None]) -> None:
        """Draw what stands below the desk."""


class Place:
    """A node that is picked on the side, such as a neighbor, leaves the place in the queue as it is."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.queue = job.queue()
        self.shown: int | None = None
        self._made_from = job.made_from
        self._turns: dict[QueueChoice, int] = {}
        """For each queue, the node whose turn it is."""
        self._has_moved = False
        """Whether a key has moved on since the desk was last drawn."""

    @property
    def is_blind(self) -> bool:
        return self.job.choice.kind == SPOT

    @property
    def turn(self) -> int | None:
        return self._turns.get(self.job.choice)

    @property
    def queue_id(self) -> str:
        return digest(session().history.given.digest, repr(self.job.choice))[:16]

    @property
    def order_id(self) -> str:
        return digest(self.queue.nodes, str(self.queue.since))[:16]

    def take_up(self, job: Job) -> None:
        """Edits leave the queue as it is. New predictions renew it, behind the node that is being looked at."""
        is_same_queue = job.choice == self.job.choice
        self.job = job
        if is_same_queue and job.made_from == self._made_from:
            return
        self.queue = job.queue()
        self._made_from = job.made_from
        if not is_same_queue:
            if self._has_moved:  # that key was pressed in the other queue
                self.look_at(None)
            self._has_moved = True
        elif not self.is_blind and (node := self._picked() if self._has_moved else self.shown) is not None:
            self.queue = self.queue.starting_with(node)
            self._turns[job.choice] = node

    def waiting(self) -> Bools:
        return self.job.waiting(self.queue)

    def settle(self, waiting: Bools, asked_about: int | None) -> int | None:
        """The node to show: the one in the address, or else the one whose turn it is."""
        choice, node = self.job.choice, self._picked()
        open_nodes, held = self.queue.nodes[waiting], reviewers.held_by_others()
        # A project's link carries the node at which its sender was.
        is_senders = self.shown is None and choice.kind != FOUND and held.is_in_another_browser(node)
        would_bias = self.is_blind and node not in open_nodes and node != asked_about
        if node is None or is_senders or would_bias:
            node = self._whose_turn(waiting)
            self.go_to(node)
            self.look_at(None)
        elif self.turn is None and node in open_nodes and choice.kind != CANDIDATES:
            # After a reload, work goes on from here. Candidates are then ranked anew, so the best come next.
            self._turns[choice] = node
        self.shown = node
        self._has_moved = False
        reviewers.hold(node, [] if choice.kind == FOUND else self.ahead(waiting, node))
        return node

    def ahead(self, waiting: Bools, node: int | None) -> Ints:
        """The nodes after this one. Those at other desks come up only if none else is left, or in a search."""
        nodes = self.queue.ahead(waiting, self.turn)
        if self.turn is not None and self.turn in self.queue.nodes[waiting]:
            nodes = np.append(self.turn, nodes)
        nodes = nodes[nodes != node]
        return nodes if self.job.choice.kind == FOUND else reviewers.held_by_others().best_of(nodes)

    def position(self, node: int) -> float:
        """Where it stands in the queue. A node that was picked on the side stands just before the one in turn."""
        if node == self.shown and node != self.turn:
            return self._index(self.turn) - 0.5
        return self._index(node)

    def move_on(self, action: dict[str, Any]) -> int | None:
        """Follow the browser to the node that it shows next. Return that node if it had to be passed over."""
        if action["queue"] != self.queue_id:
            return None
        waiting, wanted = self.waiting(), action.get("next")
        ahead = self.ahead(waiting, action["node"])
        is_taken = wanted in reviewers.held_by_others().shown and wanted not in ahead
        if wanted in self.queue.nodes[waiting] and not is_taken:
            if action["order"] == self.order_id:
                self.go_to(wanted)
            else:  # it was next before retraining
                self.look_at(wanted)
            return None
        step = -1 if action["kind"] == "back" else 0
        self.go_to(int(ahead[step]) if len(ahead) else None)
        return wanted

    def go_to(self, node: int | None) -> None:
        """Show this node, and go on from it."""
        if node is not None and node in self.queue.nodes:
            self._turns[self.job.choice] = node
        self.look_at(node)

    def look_at(self, node: int | None) -> None:
        """Show this node on the side, or with None, the one whose turn it is."""
        remember_node(NODE, node, session().history.given)
        self._has_moved = True

    def start_over(self) -> None:
        self._turns.pop(self.job.choice, None)
        self.look_at(None)

    def _picked(self) -> int | None:
        return remembered_node(NODE, session().history.given)

    def _whose_turn(self, waiting: Bools) -> int | None:
        # A node that someone else decides stays until a key is pressed, since that key may be on its way.
        if self.shown is not None and self.shown == self.turn and not self._has_moved:
            return self.shown
        return next(map(int, self.ahead(waiting, None)), None)

    def _index(self, node: int | None) -> int:
        return next(map(int, np.flatnonzero(self.queue.nodes == node)), 0)
