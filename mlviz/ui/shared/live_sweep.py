"""A sweep that fills in on the page, and whose points can be adopted."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from mlviz.core.parameters import Value
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import DECISION, THRESHOLD, rule_text, rule_title
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import find_parameter
from mlviz.figures.sweep_charts import sweep_figure
from mlviz.methods.base import Method
from mlviz.tuning.sweeps import Cell, Sweep, near_best, run_sweep
from mlviz.ui.live.task import page_task
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.controls import values_text
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import show_chart


def plan_sweep(method: Method, axes: Mapping[str, Sequence[Value] | None]) -> Sweep:
    """Adopting a point must not restart the sweep, so the swept settings are left out of it."""
    return Sweep.plan(session().data, method, axes, session().settings.without(axes))


def adopt(sweep: Sweep, values: Mapping[str, Value]) -> None:
    session().set(sweep.changes_for(values))
    chosen_methods.follow(sweep.method)


def live_sweep(key: str, sweep: Sweep, metric: Metric, height: int = 420) -> list[Cell]:
    """Draw the cells that there are so far, and return them."""
    data = session().data
    folds = sweep.fold_count(data)
    task = page_task(key, (data.digest, sweep), partial(run_sweep, data, sweep))
    grid = sweep.summary(task.results)
    setup = session().settings.setup(data, sweep.method)
    values = {name: setup[find_parameter(name, [sweep.method])] for name in sweep.axes}
    is_on_chart = sweep.changes_for(values).get(DECISION.name, setup[DECISION]) == setup[DECISION]
    # A new key after each click clears the selection, so that the same point can be clicked again.
    chart_key = f"{key}_chart_{setup[DECISION]}_{'_'.join(map(str, values.values()))}"

    def on_click() -> None:
        for clicked in st.session_state[chart_key]["selection"]["points"][-1:]:
            adopt(sweep, sweep.values_at(sweep.points[int(clicked["customdata"])]))

    best = near_best(task.results, metric)
    figure = sweep_figure(sweep, grid, metric, tuple(values.values()) if is_on_chart else None, best, height)
    show_chart(figure, chart_key, on_select=on_click, selection_mode="points")
    task.show_count(folds * len(sweep.points), "cell")
    rule = rule_title("threshold" if THRESHOLD.name in sweep.axes else rule_text(setup))
    if DECISION.name in sweep.axes:
        rule = "as swept; the true count peeks at the answer"
    now = plain(values_text(values)) if is_on_chart else "another decision rule, which is not on this chart"
    st.caption(
        f"Mean{' and deviation' * (len(sweep.axes) == 1 and folds > 1)} over {counted(folds, 'fold')}. "
        f"◆ is the best{', and ○ within noise of it' if len(best) > 1 else ''}. Decision rule: **{rule}**. "
        f"Click a point to use its settings on every page. Now: **{now}**."
    )
    return task.results
