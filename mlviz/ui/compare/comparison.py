"""The comparison of methods on the current dataset."""

from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st

from mlviz import io
from mlviz.core import memory
from mlviz.core.cache import key_of
from mlviz.core.dataset import Dataset
from mlviz.core.parameters import SEED, Setup
from mlviz.core.wording import counted
from mlviz.evaluation.comparison import N_DRAWS, SIGNIFICANCE, f1_by_degree, f1_by_distance, leads, redrawn, trial_of
from mlviz.evaluation.decisions import DECISION_PARAMETERS, rule_title
from mlviz.evaluation.experiments import MOST_KEPT_SCORES, N_PARTS, caveats, latest, run_folds, twin_caveat
from mlviz.evaluation.metrics import Metric, metrics_of
from mlviz.evaluation.results import Result, fraction_text, latex_table, readable_table, results_table
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.splits import FOLDS, LABELED, Split, cap_warning, make_splits
from mlviz.figures import result_charts as charts
from mlviz.figures.data_charts import MOST_LABELS
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS, find_methods
from mlviz.ui.compare import mistakes
from mlviz.ui.compare.own_files import own_files
from mlviz.ui.live.buttons import button
from mlviz.ui.live.task import page_task
from mlviz.ui.shared import chosen_methods, controls
from mlviz.ui.shared.recipes import evaluation_recipe
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import frame_table, plain, row, table
from mlviz.ui.shared.widgets import download, show_chart, show_recipe


def show() -> None:
    current = session()
    data, setup = current.data, current.setup
    left, right = st.columns([3, 2])
    with left:
        help, usual = "The methods to compare.", [*["blend"] * bool(current.project), "scrn", "wvrn", "an", "prior"]
        names = controls.choose_many(
            "Methods", "methods", list(METHODS), help, usual, format_func=controls.method_title
        )
    own = own_files(data)
    runs = [current.settings.without([LABELED.name, FOLDS.name])]
    if not own.split:
        with right:
            runs = [current.settings.updated({"labeled": fraction}) for fraction in _choose_fractions(setup)]
    chosen = find_methods(names) if names else []
    chosen_methods.note(chosen)
    methods = [*chosen, *(method for _, method in own.scores)]
    with st.sidebar:
        controls.settings(*([] if own.split else [FOLDS]), SEED, *DECISION_PARAMETERS)
        controls.more_settings(methods, [], shown=[SEED])
    if not (methods and runs):
        st.info("Pick at least one method and one labeled fraction.")
        return

    n_results, n_kept = len(runs) * len(methods), min(data.labels.size, MOST_KEPT_SCORES)
    needed = memory.for_results(n_results, 1 if own.split else setup[FOLDS], n_kept, data.size)
    memory.check(needed, f"Keeping {counted(n_results, 'result')}", "Pick fewer methods, fractions or folds")
    request = key_of((data, methods, runs, own.split))
    total = n_results * (1 if own.split else len(make_splits(setup)))
    if current.project and not _is_asked_for(total):
        return
    planned = [] if own.split else [float(run.values["labeled"]) for run in runs]
    # The paired test is first shown for the usual fraction, so that one is run first.
    in_order = sorted(runs, key=lambda run: run.values.get("labeled") != setup[LABELED])
    task = page_task("comparison", request, partial(_run, data, methods, in_order, own.split))
    task.show_count(total, "fold")
    with st.container():
        if warning := next(filter(None, (cap_warning(run.setup(data)) for run in runs if not own.split)), None):
            st.info(f"{warning} More folds leave more.")
        for caveat in caveats(data, methods, current.settings, own.split):
            st.info(plain(caveat))
    with st.container():
        if results := sorted(latest(task.results), key=lambda result: result.settings["labeled"]):
            if twins := twin_caveat(results):
                st.warning(plain(twins))
            _show_results(data, results, planned, is_settled=not task.is_running)
    show_recipe(evaluation_recipe(current.origin, names, runs, [name for name, _ in own.scores], own.split_name))


def _is_asked_for(n_folds: int) -> bool:
    """People's own data may be large, so its first comparison waits for a click."""
    asked, choice = st.session_state.setdefault("asked_to_compare", {}), session().choice
    if not asked.setdefault(choice, "methods" in session().view):  # a link to a comparison asks for it
        help = "Start the comparison. From then on, it follows each change of the settings."
        button(
            f"Run {counted(n_folds, 'fold')}", type="primary", on_click=asked.update, args=({choice: True},), help=help
        )
    return asked[choice]


def _choose_fractions(setup: Setup) -> list[float]:
    help = "The shares of the labeled nodes to train on, each a run of its own. With all, methods learn as on Predict."
    usual = sorted({0.05, setup[LABELED], 0.2}) if setup.data.is_network else [setup[LABELED]]
    if session().project:
        usual = sorted({float(setup.values.get(LABELED.name, 1)), 1.0})
    options = sorted({*LABELED.options(setup), *chosen_methods.fractions()})
    return sorted(
        controls.choose_many("Labeled fractions", "fractions", options, help, usual, format_func=fraction_text)
    )


def _run(
    data: Dataset, methods: Sequence[Method], runs: Sequence[Settings], split: Split | None, finished: list[Result]
) -> Iterator[Result]:
    for settings in runs:
        earlier = [each for each in finished if split or each.settings["labeled"] == settings.values["labeled"]]
        yield from run_folds(data, methods, settings, earlier, split)


def _show_results(data: Dataset, results: list[Result], planned: list[float], is_settled: bool) -> None:
    """The "At" menu has every planned fraction, so that it does not move by itself as results come in."""
    fractions = sorted({float(result.settings["labeled"]) for result in results})
    rule = f"Decision rule: **{' or '.join(dict.fromkeys(rule_title(result.rule) for result in results))}**."
    left, right = st.columns([3, 2], gap="medium")
    with right:
        with st.container(horizontal=True):
            metric = controls.choose_metric(metrics_of(data))
            help = "The labeled fraction that the test and the breakdowns are for."
            usual = session().setup[LABELED]
            fraction = controls.choose("At", "at", planned or fractions, help, usual, format_func=fraction_text)
        alike = [result for result in results if result.settings["labeled"] == fraction]
        if alike:
            _show_leads(alike, metric, is_settled)
        else:
            st.caption(f"No fold at {fraction_text(fraction)} labeled has been run yet.")
    with left:
        show_chart(
            charts.by_labeled_fraction(results, metric) if len(fractions) > 1 else charts.means(results, metric),
            "overall",
        )
        st.caption(f"Mean and one deviation over folds. {rule}" if len(results[0].folds) > 1 else rule)

    _show_table(results)
    with st.container(horizontal=True):
        download(
            "CSV",
            io.table_csv(results_table(results)),
            "mlviz-comparison.csv",
            "Every figure above, as numbers.",
        )
        download(
            "LaTeX",
            latex_table(results),
            "mlviz-comparison.tex",
            "The table above, for the booktabs package.",
        )

    if not alike or data.incomplete:  # the rest counts wrong decisions, which lists cannot tell
        return
    st.header(f"Where they differ, at {fraction_text(fraction)} labeled", anchor=False)
    st.caption(rule)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(charts.per_label(data, alike), "per_label")
        if data.n_labels > MOST_LABELS:
            st.caption(f"The commonest {MOST_LABELS} of {counted(data.n_labels, 'label')}.")
    with right:
        graph = inputs.graph(session().setup)
        show_chart(charts.by_group(alike, partial(f1_by_degree, graph=graph), "Node degree"), "by_degree")
        show_chart(
            charts.by_group(alike, partial(f1_by_distance, graph=graph), "Links to the nearest known node"),
            "by_distance",
        )
    if is_settled:
        mistakes.show(data, alike)


def _show_table(results: list[Result]) -> None:
    """What all rows have in common is said once, below them."""
    figures = readable_table(results)
    figures["Decision"] = figures["Decision"].map(rule_title)
    shared = [name for name in ("Labeled", "Decision", "Folds") if figures[name].nunique() == 1]
    frame_table(figures.drop(columns=shared), "results")
    st.caption(" ".join(f"{name}: {figures[name][0]}." for name in shared))


def _show_leads(results: list[Result], metric: Metric, is_settled: bool) -> None:
    is_given, is_one_split = bool(results[0].folds[0].parts), results[0].settings[FOLDS.name] == 1
    if len(results) < 2 or not (is_one_split or min(len(result.folds) for result in results) > 1):
        st.caption("The paired test needs two methods." if len(results) < 2 else "The paired test needs a second fold.")
        return
    if is_one_split and not is_given and not (is_settled and _has_redrawn(results)):
        st.caption("One split cannot tell a lead from luck, so the known nodes are drawn again.")
        return
    found = leads(results, metric)
    rows = [
        row(
            lead.other.method.title,
            [
                metric.text(lead.margin),
                "< 0.001" if lead.p_value < 0.001 else f"{lead.p_value:.3f}",
                "✓ " * lead.is_real + lead.verdict if is_settled else "…",
            ],
        )
        for lead in found
    ]
    table([f"{found[0].leader.method.title} leads", "by", "p", "The lead is"], rows, "leads")
    folds = f"{N_DRAWS} folds that were run besides this split" if is_one_split else "the same folds"
    if is_given:
        text = f"A paired t-test on up to {N_PARTS} parts of the test nodes. Other known nodes could give another lead."
    else:
        text = f"A paired t-test on {folds}, each with its own draw of known nodes. Real means p < {SIGNIFICANCE}."
        if not all(lead.is_redrawn for lead in found):
            text += " Uploaded scores come from one training, and another could give another lead."
    st.caption(text)


def _has_redrawn(results: list[Result]) -> bool:
    """Fill the cache that `leads` reads, beside the page."""
    trials = list(map(trial_of, results))
    task = page_task("redrawing", key_of(trials), lambda done: map(redrawn, trials[len(done) :]))
    task.show_count(len(trials), "method")
    return task.is_done
