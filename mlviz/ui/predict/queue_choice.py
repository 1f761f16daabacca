"""Choosing which nodes come to the desk, and in what order."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.io.roles.hand_over import STATUSES
from mlviz.prediction import queues
from mlviz.prediction.cross_check import FEW_KNOWN
from mlviz.prediction.queues import Filter, Queue
from mlviz.ui.predict.trainer import Trainer, present_trainer, show_progress
from mlviz.ui.shared import controls
from mlviz.ui.shared.node_choice import matching_nodes
from mlviz.ui.shared.selection import SELECTION_QUEUE, chosen_filters, current_selection
from mlviz.ui.shared.state import remember, remembered_number, session

KIND, SEARCH = "list", "predict_search"  # in the address
PICTURE = "predict"
NODE = f"{PICTURE}_node"  # so a click in a picture beside the desk brings that node
USEFUL, DOUBTS, FILTER = "Label next", "Doubts", "Predictions"  # as released links spell them
UNSURE, SPOT, CHANGED, FOUND = "Least sure", "Spot check", "Changed", "Found"
CANDIDATES = "Candidates"
NEW = "New"
ALL_LABELS = "All labels"  # the usual queue for giving all labels, also where Candidates would come first
TITLES = {USEFUL: "Most useful", UNSURE: UNSURE, DOUBTS: DOUBTS, FILTER: "Filter", SPOT: SPOT, CHANGED: CHANGED}
TITLES |= {NEW: NEW, SELECTION_QUEUE: SELECTION_QUEUE, CANDIDATES: CANDIDATES}
ABOUT = {
    USEFUL: "The nodes whose labels would teach the most.",
    UNSURE: "Predictions by rising confidence.",
    DOUBTS: "Known nodes that, when hidden, score higher for another label.",
    FILTER: "The nodes that pass the filter, the least sure first.",
    SPOT: "Random nodes, with predictions hidden. Label 30 or more; skipping biases the result.",
    CHANGED: "The nodes to which retraining gave other labels.",
    NEW: "The nodes that were last added to the project, the least sure first.",
    FOUND: "The nodes that your search found.",
    SELECTION_QUEUE: "The nodes that you selected on Explore, the least sure first.",
    CANDIDATES: "The likeliest first.",
}
CONFIDENCES = [step / 20 for step in range(21)]
ANY_LABEL = -1


@dataclass(frozen=True)
class QueueChoice:
    kind: str
    filter: Filter = field(default_factory=Filter)
    search: str = ""
    """The search text, the selection in words, or the label of the candidates."""
    selected: Bools | None = field(default=None, compare=False)
    selected_by: tuple[object, ...] = ()
    """The selection's filters. Its words do not tell two lassos apart."""

    def queue(self, trainer: Trainer) -> Queue:
        held = trainer.training
        if self.selected is not None:
            review, among = trainer.review, self.selected & held.setup.data.is_predicted
            return Queue(queues.least_sure(review, among), len(review.history.steps))
        if self.kind == NEW:
            return queues.new_nodes(held.review)
        if self.kind in (FILTER, FOUND):
            review = trainer.review
            found = matching_nodes(held.setup.data, self.search) if self.search else None
            nodes = queues.least_sure(review, self.filter.passing(review)) if found is None else found
            return Queue(nodes, len(review.history.steps))
        return Queue(self._trained_order(trainer), held.step, keeps_bulk=self.kind == SPOT)

    def _trained_order(self, trainer: Trainer) -> Ints:
        held = trainer.training
        if self.kind == USEFUL:
            return held.most_useful
        if self.kind == UNSURE:
            return queues.least_sure(held.review)
        if self.kind == DOUBTS and trainer.check:
            return queues.doubted(held.review, trainer.check)
        if self.kind == SPOT and held.prediction:
            return queues.at_random(held.review, held.setup)
        return held.changed if self.kind == CHANGED else np.zeros(0, int)

    def why_empty(self, trainer: Trainer, was_full: bool) -> str:
        held = trainer.training
        if was_full or self.kind == NEW:
            return "This queue is done." + " Retrain for the next nodes to label." * (self.kind == USEFUL)
        if self.kind in (FILTER, FOUND):
            return "No node passes this filter." if self.kind == FILTER else "No name or id contains that."
        if self.kind == SELECTION_QUEUE:
            return "The selection has no node to label."
        if self.kind == DOUBTS:
            if not held.can_be_checked:
                return "Doubts need at least two labeled nodes."
            return "The method doubts no known label." if trainer.check else "The doubts come with the quality check."
        if self.kind == CHANGED:
            return "Retraining changed no prediction."
        if not held.history.data.unknown.any():
            return "No node is unknown. Look at the doubts, or find a node to correct it."
        if self.kind == SPOT:
            return "There are no predictions to check yet. Label a few nodes, and retrain."
        return "Every prediction was accepted in bulk. A spot check measures them."


def _offered_kinds() -> list[str]:
    trainer = present_trainer()
    offered: dict[str, object] = {CHANGED: trainer and trainer.training.before, SELECTION_QUEUE: chosen_filters()}
    offered[NEW] = session().history.is_new.any()
    return [kind for kind in TITLES if offered.get(kind, True)]


def _usual_kind() -> str:
    given, view = session().history.given, session().view
    if given.incomplete and SEARCH not in view and view.get(KIND) != ALL_LABELS:
        return CANDIDATES
    if not given.unknown.any():
        return DOUBTS
    return USEFUL if given.known.sum() < FEW_KNOWN else UNSURE


def chosen_kind() -> str:
    kind = session().view.get(KIND, "")
    return kind if kind in _offered_kinds() else _usual_kind()


def choose_kind(is_searching: bool = False) -> None:
    kind = chosen_kind()

    def on_pick(picked: str | None) -> None:
        open_queue(picked or kind)

    controls.synced(
        partial(st.segmented_control, format_func=TITLES.__getitem__, label_visibility="collapsed"),
        "Queue",
        KIND,
        None if is_searching else kind,
        on_pick,
        options=_offered_kinds(),
        help="Which nodes come to the desk.",
    )


def open_queue(kind: str) -> None:
    remember(SEARCH, None)
    remember(KIND, None)
    start_queue_with(KIND, kind, _usual_kind())


def choose_queue(trainer: Trainer) -> QueueChoice:
    """Any but the candidates."""
    kind, search = chosen_kind(), session().view.get(SEARCH, "")

    def on_search(text: str) -> None:
        open_queue(kind)
        remember(SEARCH, text.strip() or None)

    with st.container(horizontal=True, vertical_alignment="center"):
        choose_kind(is_searching=bool(search))
        controls.synced(
            partial(st.text_input, icon=":material/search:", label_visibility="collapsed", width=200),
            "Find a node",
            SEARCH,
            search,
            on_search,
            placeholder="Find a node",
            help="Part of a name, or an id. Known nodes are found too, to correct them.",
        )
        show_progress(trainer)
    if search:
        return QueueChoice(FOUND, search=search)
    if kind == SELECTION_QUEUE:
        selection = current_selection()
        words = "; ".join(selection.descriptions())
        return QueueChoice(kind, search=words, selected=selection.mask(), selected_by=selection.filters)
    return QueueChoice(kind, _choose_filter() if kind == FILTER else Filter())


def start_queue_with(name: str, value: object, default: object = None) -> None:
    """Another queue starts at a place of its own."""
    remember(name, value, default)
    remember(NODE, None)


def _choose_filter() -> Filter:
    view, history = session().view, session().history
    names = history.label_names
    label = remembered_number("predict_among", below=len(names))
    statuses = [status for status in STATUSES if status in view.get("status", "").split(",")]
    ends = [each for each in CONFIDENCES if str(each) in view.get("confidence", "").split(",")] or [0.0, 1.0]
    by_label, by_status, by_confidence = st.columns(3, gap="medium")
    with by_label:
        controls.synced(
            partial(
                st.selectbox, format_func=lambda label: "Any" if label == ANY_LABEL else history.title(names[label])
            ),
            "Label",
            "predict_among",
            ANY_LABEL if label is None else label,
            partial(start_queue_with, "predict_among", default=ANY_LABEL),
            options=range(ANY_LABEL, len(names)),
            help="Only nodes that have this label, given or predicted.",
        )
    with by_status:
        help = "Only nodes with one of these statuses."
        on_pick = partial(start_queue_with, "status", default=[])
        controls.synced(
            st.multiselect, "Status", "status", statuses, on_pick, options=STATUSES, placeholder="Any", help=help
        )
    with by_confidence:
        controls.synced(
            partial(st.select_slider, options=CONFIDENCES, value=(0.0, 1.0)),
            "Confidence",
            "confidence",
            (ends[0], ends[-1]),
            lambda picked: start_queue_with("confidence", list(picked), [0.0, 1.0]),
            help="The score of a node's weakest predicted label. A known node has 1, and an unreached one 0.",
        )
    return Filter(None if label is None else names[label], tuple(statuses), (ends[0], ends[-1]))
