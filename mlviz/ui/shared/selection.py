"""The tab's one selection. Explore makes it, the address holds it, and any page may read it."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from mlviz.explore.contrast import links_inside
from mlviz.explore.link_columns import LINKS
from mlviz.explore.maps import map_of
from mlviz.explore.regions import levels, renamed
from mlviz.explore.released_regions import is_released, released_map, unresolved, with_released_map
from mlviz.explore.search import columns_named_in
from mlviz.explore.selection import Filter, Selection, link_types_in, parse
from mlviz.explore.table import PREDICTED, REGION, NodeTable
from mlviz.methods.registry import METHODS
from mlviz.prediction.predict import DEFAULT_METHOD, for_predicting
from mlviz.prediction.review import Review
from mlviz.prediction.training import Training
from mlviz.ui.live.task import Task, once, page_task
from mlviz.ui.shared.state import PREDICT_METHOD, session
from mlviz.ui.shared.text import plain

SELECT = "select"
LINK_TYPES = "links"
SELECTION_QUEUE = "Selection"


@dataclass(frozen=True)
class _Built:
    """The table is built again only when one of its sources changes."""

    selection: Selection
    sources: list[Any]
    """The data, its map, its regions and the review of its predictions."""
    region_names: list[dict[str, Any]]


def chosen_filters() -> tuple[Filter, ...]:
    current, filters = session(), tuple[Filter, ...]()
    with current.noting_refusals():
        filters = parse(current.view.get(SELECT))
    if not filters:
        current.view.pop(SELECT, None)
    return filters


def current_selection(with_map: bool = False, with_prediction: bool = False) -> Selection:
    """The map and the predictions are made in the background, if they are asked for or a filter needs them.

    Meanwhile this shows their progress, and such a filter passes no node.
    """
    data, filters = session().data, chosen_filters()
    columns = [each[1] for each in filters if each[0] in ("is", "range")]
    columns += [name for each in filters if each[0] == "search" for name in columns_named_in(each[1])]
    with_map |= any(each[0] == "lasso" for each in filters) or any(name.startswith(REGION) for name in columns)
    with_map |= any(map(is_released, filters))
    with_map |= not data.is_network and (LINKS in columns or any(each[0] == "near" for each in filters))
    with_prediction |= any(name in PREDICTED for name in columns)
    built: _Built | None = st.session_state.get("selection")
    old_data, *_, old_review = built.sources if built else [None] * 4
    if old_review and old_review.history.given.digest != session().history.given.digest:
        old_review = None
    review = None
    progress_area = st.container(key="selection_progress")
    with progress_area:
        drawn, regions = [*_map().results, None, None][:2] if with_map else (None, None)
        if data.labels.any() and (with_prediction or (old_review and old_data is data)):
            review = _review() or old_review  # the last predictions stay until the new ones are there
    sources = [data, drawn, regions, review]
    region_names = project.region_names if (project := session().project) and regions else []
    if built and all(map(operator.is_, built.sources, sources)) and built.region_names == region_names:
        selection = built.selection
    else:
        table = NodeTable.of(data, drawn.adjacency if drawn else None, review)
        if drawn:
            named = renamed(regions or [], data, region_names)
            table = replace(table.on_map(drawn, named.levels), renamed=named.present_names)
        selection = Selection(table)
    link_types = link_types_in(session().view.get(LINK_TYPES, ""), data)
    selection = selection.with_link_types(link_types).changed_to(filters)
    if unresolved(selection):
        with progress_area:
            released = _released_map()
        if released:
            selection = with_released_map(selection, released)
    st.session_state["selection"] = _Built(selection, sources, region_names)
    return selection


def _released_map() -> NodeTable | None:
    given = session().history.given
    work = once(partial(released_map, given, session().project))
    return _watched(page_task("released_map", given.digest, work), "Making the earlier map of this address").result


def _map() -> Task[Any]:
    """The layout, and then its regions. Their names come from the given labels, so edits change none."""
    given, project = session().history.given, session().project

    def work(results: list[Any]) -> Iterator[Any]:
        drawn = results[0] if results else map_of(given, project)
        if not results:
            yield drawn
        # This builds the search's index and loads a kernel, which the first key would otherwise wait for.
        trial = Selection(NodeTable.of(given, drawn.adjacency)).changed_to((("search", "a"),))
        links_inside(trial.table, trial.mask())
        yield levels(given)

    return _watched(page_task("map", given.digest, work), "Making the map, once")


def _review() -> Review | None:
    """By the method and settings of the Predict page, from all labels as they are now."""
    current = session()
    history, method = current.history, METHODS.get(current.view.get(PREDICT_METHOD, ""), METHODS[DEFAULT_METHOD])
    settings = for_predicting(current.settings)
    work = once(lambda: Training.of(history, method, settings).review)
    task = page_task("prediction", (history.data.digest, method, settings), work)
    return _watched(task, f"Predicting with {method.title}").result


def _watched(task: Task[Any], title: str) -> Task[Any]:
    if task.is_running:
        task.watch(lambda: st.progress(task.progress[0], plain(f"{title}: {task.progress[1].lower()}")))
    elif task.failure:
        st.error(task.failure)
    return task
