"""What the page shows of a search: its choice, its progress, which parameters matter, and every trial."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from mlviz.core.parameters import Parameter, Value
from mlviz.figures.palette import ACCENT
from mlviz.figures.search_charts import best_so_far, parallel_coordinates
from mlviz.tuning.study import SearchTrial, Study, best_trial
from mlviz.tuning.trials import LEAST_FOR_IMPORTANCE, importance, study_digest
from mlviz.tuning.tuned import Tuned
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import Task
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.controls import values_text
from mlviz.ui.shared.state import BASELINE, session
from mlviz.ui.shared.text import Html, plain, row, table, tag
from mlviz.ui.shared.widgets import show_chart

MOST_WEIGHED = 7  # parameters


def show_space(study: Study, fixed: Sequence[str]) -> None:
    """What a search would try."""
    space = study.space
    rows = []
    for name, parameter in _parameters(study).items():
        if name in space.reachable_names and name not in fixed:
            texts = [parameter.text(value) for value in space.options(parameter, space.start)]
            tried = ", ".join(texts) if parameter.choices else f"{texts[0]} to {texts[-1]}"
            cells = (tag("td", text, class_="text") for text in (parameter.text(space.start[parameter]), tried))
            rows.append(row(parameter.title, cells, help=parameter.help))
    table(["Parameter", "Now", "To try"], rows, "space")


def show_choice(study: Study, trials: Sequence[SearchTrial], test: Task[Tuned] | None) -> None:
    """The best trial beside the start. It is tested on the hidden nodes only once the search rests."""
    metric = study.metric
    start = trials[0]
    best = best_trial(trials, metric)
    tuned = test and test.result
    st.header("The choice" if test else "The best so far", anchor=False)
    held_out = [metric.text(each.mean(metric.name)) for each in (tuned.default, tuned.chosen)] if tuned else ["…", "…"]
    rows = [
        row("Known nodes", [metric.text(start.score), metric.text(best.score)], help="What the search goes by."),
        row("Hidden nodes", held_out, "large", "They played no part in the search."),
    ]
    table([metric.heading, "You had", "Choice"], rows, "tuned")
    if test and test.failure:
        st.error(test.failure)
    elif tuned:
        st.markdown(tuned.verdict)
    elif test:
        with st.container(key="running_verdict"):
            test.watch(lambda: st.progress(test.progress[0], "Testing the choice on the hidden nodes"))
    if best is start:
        st.caption("No trial has beaten the settings that you had.")
        return
    changed = {name: value for name, value in best.values.items() if value != start.values.get(name)}
    st.caption(f"It changes: {plain(values_text(changed))}.")
    _offer(study, best.values, is_worse=bool(tuned and (tuned.real_gain or tuned.gain) < 0))


def _offer(study: Study, values: Mapping[str, Value], is_worse: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if study.changes_for(values, session().settings):
            label = "Use it anyway" if is_worse else "Use this choice"
            look = "secondary" if is_worse else "primary"
            help = f"Use these values on every page, for {study.method.title} alone."
            button(label, key=repr(values), type=look, on_click=_adopt, args=(study, values), help=help)
        else:
            st.caption(f"The choice is now in use on every page, for {plain(study.method.title)}.", width="content")
        help = "Put the choice in use, and see on the Playground which nodes it mends and breaks."
        if button("See what it changes", help=help):
            _adopt(study, values)
            session().keep_settings(BASELINE, study.settings)
            st.switch_page("pages/playground.py")


def show_progress(study: Study, trials: Sequence[SearchTrial], n_planned: int) -> None:
    st.header("Among the known nodes", anchor=False)
    show_chart(best_so_far(trials, study.metric, n_planned), "best_so_far")


def show_importance(study: Study, trials: Sequence[SearchTrial]) -> None:
    st.header("What matters", anchor=False, help="Each parameter's share in the differences between these trials.")
    shares = list(importance(trials, study.metric).items())[:MOST_WEIGHED]
    if not shares:
        st.caption(f"This takes at least {LEAST_FOR_IMPORTANCE} trials that do not all score the same.")
        return
    parameters = _parameters(study)

    def bar(share: float) -> Html:
        return tag("td", tag("i", style=f"width: {share / shares[0][1]:.0%}; --chip: {ACCENT}"), class_="bar")

    rows = [row(parameters[name].short_title, [bar(share), f"{share:.0%}"]) for name, share in shares]
    table(["Parameter", "", "Share"], rows, "bars importance")


def show_trials(study: Study, trials: Sequence[SearchTrial]) -> None:
    name = study_digest(study)

    def on_click(clicked: dict[str, Any]) -> None:
        if clicked["study"] == name and 1 <= clicked["number"] <= len(trials):
            _adopt(study, trials[clicked["number"] - 1].values)

    st.header("Every trial", anchor=False)
    st.caption(
        "A line is a trial: the thick one is the best, and a dashed one is in use. "
        "Drag along an axis to filter them, and click a line to use its values."
    )
    present = study.values_under(session().settings)
    used = next((number for number, trial in enumerate(trials, 1) if trial.values == present), None)
    data = parallel_coordinates(trials, list(_parameters(study).values()), study.metric) | {"used": used, "study": name}
    mount(Path(__file__).with_name("trials.js"), key="every_trial", data=data, on_action=on_click)


def _parameters(study: Study) -> dict[str, Parameter[Any]]:
    return {parameter.name: parameter for parameter in study.space.parameters}


def _adopt(study: Study, values: Mapping[str, Value]) -> None:
    """For the tuned method alone: what suits it can ruin the methods that it is compared with."""
    session().set_for(study.method, study.changes_for(values, session().settings))
    chosen_methods.follow(study.method)
