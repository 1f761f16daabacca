"""The search over all of a method's parameters. Where it started is kept in the address, so a link repeats it."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st

from mlviz import io
from mlviz.core.dataset import Dataset
from mlviz.core.wording import counted
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import FOLDS, SPLIT_PARAMETERS
from mlviz.methods.base import Method
from mlviz.tuning.search import trials_of
from mlviz.tuning.study import INNER_FOLDS, TRIALS, Budget, SearchTrial, Study, best_trial
from mlviz.tuning.trials import study_digest, trial_table
from mlviz.tuning.tuned import Tuned
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import Task, once, page_task
from mlviz.ui.shared import controls
from mlviz.ui.shared.recipes import tuning_recipe
from mlviz.ui.shared.state import SEARCH_START, session
from mlviz.ui.shared.widgets import download, show_recipe
from mlviz.ui.tune import report

SCHEDULER_VARIABLE = "MLVIZ_SCHEDULER"  # a visitor cannot name a machine for the server to connect to
SPLIT_NAMES = [parameter.name for parameter in SPLIT_PARAMETERS]


def _start_search() -> None:
    session().keep_settings(SEARCH_START)


def show_search(method: Method, metric: Metric) -> None:
    current = session()
    data = current.data
    start = _start()
    whole = Study.plan(data, method, start or current.settings, metric)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _start_button(start)
        n_trials = controls.choose(TRIALS.title, "trials", TRIALS.stops, TRIALS.help, TRIALS.default, width=110)
        fixed = _choose_fixed(whole)
    if start is None:
        n_known = counted(whole.known.known.sum(), "known node")
        st.markdown(
            f"**Tune for me** tries {n_trials} combinations of {method.title}'s parameters, and learns from each which "
            f"to try next. It judges them by {INNER_FOLDS}-fold cross-validation among the {n_known} alone. "
            "Only then is its choice tested on the hidden nodes, so that the figure does not flatter it."
        )
        report.show_space(whole, fixed)
        return
    study = Study.plan(data, method, start, metric, fixed)
    task = _search_task(study, n_trials)
    task.show_count(n_trials, "trial")
    trials = task.results
    if not trials:
        return
    choice, progress, weights = st.columns([40, 33, 27], gap="medium")
    with choice:
        report.show_choice(study, trials, None if task.is_running else _tested(data, study, trials))
    with progress:
        report.show_progress(study, trials, n_trials if task.is_running else 0)
    with weights:
        report.show_importance(study, trials)
    report.show_trials(study, trials)
    help = "Each trial's values, and its score among the known nodes."
    download("Download the trials as CSV", lambda: io.table_csv(trial_table(trials, metric)), "mlviz-trials.csv", help)
    show_recipe(tuning_recipe(current.origin, study, len(trials)))


def _start() -> Settings | None:
    """The settings at the press of the button, on the split that the sidebar has now."""
    kept = session().kept_settings(SEARCH_START)
    if kept is None:
        return None
    split = {name: value for name, value in session().settings.values.items() if name in SPLIT_NAMES}
    return kept.without(SPLIT_NAMES).updated(split).without([FOLDS.name])


def _choose_fixed(study: Study) -> list[str]:
    titles = {each.name: each.title for each in study.space.parameters if each.name in study.space.reachable_names}
    help = "These parameters keep the values that they had when the search began."
    look = {"format_func": titles.get, "placeholder": "None: search them all"}
    return controls.choose_many("Keep fixed", "fixed", list(titles), help, [], **look)


def _start_button(start: Settings | None) -> None:
    if start is None:
        help = "Search among the known nodes, starting from the present settings."
        button("Tune for me", type="primary", on_click=_start_search, help=help)
        return
    is_there = start == session().settings.without([FOLDS.name])
    help = "Start a new search from the present settings, and measure its choice against those."
    button("Search again from here", on_click=_start_search, help=help, disabled=is_there)


def _search_task(study: Study, n_trials: int) -> Task[SearchTrial]:
    """Another number of trials keeps those that there are."""
    name = study_digest(study)
    kept_name, kept = st.session_state.get("search_trials", ("", []))
    earlier = kept if kept_name == name else []
    task = page_task("search", (name, n_trials), partial(_run, study, n_trials, earlier))
    st.session_state["search_trials"] = name, max(earlier, task.results, key=len)
    return task


def _run(
    study: Study, n_trials: int, earlier: Sequence[SearchTrial], finished: list[SearchTrial]
) -> Iterator[SearchTrial]:
    reused = earlier[len(finished) : n_trials]
    yield from reused
    yield from trials_of(study, Budget(n_trials), os.environ.get(SCHEDULER_VARIABLE), [*finished, *reused])


def _tested(data: Dataset, study: Study, trials: Sequence[SearchTrial]) -> Task[Tuned]:
    request = data.digest, study_digest(study), best_trial(trials, study.metric)
    return page_task("verdict", request, once(partial(Tuned.of_study, data, study, trials)))
