"""The Playground's controls, grouped by the methods that they change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from mlviz.core.parameters import SEED, Parameter, Setup
from mlviz.evaluation.decisions import DECISION_PARAMETERS, THRESHOLD
from mlviz.evaluation.splits import LABELED
from mlviz.graph.edge_clustering import N_CLUSTERS
from mlviz.methods.base import Method
from mlviz.methods.relational.class_propagation import FEATURE_SIMILARITY
from mlviz.methods.relational.inference import BETA, MAX_ITER
from mlviz.methods.relational.typed_links import LINK_PARAMETERS
from mlviz.methods.tabular.an import LAM
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared import controls
from mlviz.ui.shared.graph_player import mount_stepped
from mlviz.ui.shared.lineup import Lineup
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import tag

CURVE_KEY = "curve_key"
FOLDED_GAIN = "folded_gain"
MAIN = MAX_ITER, BETA, LAM, N_CLUSTERS, FEATURE_SIMILARITY
OF_ALL_METHODS = LABELED, *DECISION_PARAMETERS, SEED
MOST_OF_LINKS = 9  # the other types' weights are under More settings
ALL_METHODS = "All methods"


@dataclass(frozen=True)
class Control:
    parameter: Parameter[Any]
    methods: tuple[Method, ...]
    """Those that it changes, the drawn ones first. Its value and its curve are the first's."""
    group: str
    is_folded: bool
    """Whether it stands under More settings."""
    is_in_sight: bool


def show_controls(lineup: Lineup, setup: Setup, state: ViewState) -> list[Control]:
    """Draw them, and return all that have an effect now."""
    found = _controls(lineup, setup)
    with st.container(key="curve_key_room"):
        mount_stepped(state, CURVE_KEY)
    _show_groups([each for each in found if not each.is_folded])
    if controls.fold_settings(lambda: _show_groups([each for each in found if each.is_folded])):
        return [replace(each, is_in_sight=True) for each in found]
    mount_stepped(state, FOLDED_GAIN)
    return found


def _controls(lineup: Lineup, setup: Setup) -> list[Control]:
    methods = tuple(dict.fromkeys([*lineup.drawn, *lineup.scored]))
    of_links = lineup.in_use(LINK_PARAMETERS[::-1], setup)[:MOST_OF_LINKS]
    unfolded = setup.effective([LABELED, THRESHOLD, *of_links, *lineup.own_parameters(setup), *MAIN])
    in_front = {each.name for each in unfolded}

    def control(parameter: Parameter[Any], changed: tuple[Method, ...], group: str) -> Control:
        is_in_front = parameter.name in in_front
        return Control(parameter, changed, group, is_folded=not is_in_front, is_in_sight=is_in_front)

    by_name = {each.name: control(each, methods, ALL_METHODS) for each in setup.effective(OF_ALL_METHODS)}
    used = {method: _effective(method) for method in methods}
    for parameters in used.values():
        for name, parameter in parameters.items():
            changed = tuple(method for method in methods if name in used[method])
            by_name.setdefault(name, control(parameter, changed, _group_title(changed)))
    with_choice = [each for each in by_name.values() if len(each.parameter.options(setup)) > 1]
    return sorted(with_choice, key=lambda each: bool(each.parameter.choices))


def _effective(method: Method) -> dict[str, Parameter[Any]]:
    return {each.name: each for each in session().setup_of(method).effective(method.parameters)}


def _group_title(methods: Sequence[Method]) -> str:
    *others, last = (method.title for method in methods)
    return f"{', '.join(others)} and {last}" if others else f"{last} only"


def _show_groups(shown: Sequence[Control]) -> None:
    groups: dict[str, list[Control]] = {}
    for control in shown:
        groups.setdefault(control.group, []).append(control)
    for title, members in groups.items():
        methods = members[0].methods
        whose = f"curves: {methods[0].title}" if len(methods) > 1 else ""
        st.html(tag("div", title, tag("small", whose), class_="control-group"))
        for control in members:
            controls.setting(control.parameter, session().setup_of(control.methods[0]), has_curve=True)
