"""A sweep that fills in on the page, and whose points can be adopted."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from mlviz.core.parameters import Value
from mlviz.evaluation.decisions import rule_text
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import find_parameter
from mlviz.figures.sweep_charts import sweep_figure
from mlviz.methods.base import Method
from mlviz.tuning.sweeps import Cell, Sweep, run_sweep
from mlviz.ui.shared.controls import value_text
from mlviz.ui.shared.jobs import Job, job_for, start_job
from mlviz.ui.shared.state import session
from mlviz.ui.shared.widgets import show_chart

_SYMBOLS = {"beta": "β", "alpha": "α", "lam": "λ", "threshold": "θ", "max_iter": "iterations", "n_clusters": "clusters"}


def plan_sweep(method: Method, axes: Mapping[str, Sequence[Value] | None]) -> Sweep:
    """Adopting a point must not restart the sweep, so the swept settings are left out of it."""
    return Sweep.plan(session().data, method, axes, session().settings.without(axes))


def adopt(sweep: Sweep, values: Mapping[str, Value]) -> None:
    session().set({**values, **({"decision": "threshold"} if "threshold" in sweep.axes else {})})


def values_text(values: Mapping[str, Value]) -> str:
    return ", ".join(f"{_SYMBOLS.get(name, name)} = {value_text(name, value)}" for name, value in values.items())


def live_sweep(key: str, sweep: Sweep, metric: Metric, height: int = 420) -> Job[Cell]:
    """Draw what there is so far. The page must end with the job's `advance`."""
    data = session().data
    request, folds = (data.digest, sweep), sweep.fold_count(data)
    job = job_for(key, request) or start_job(
        key, Job(request, partial(run_sweep, data, sweep), folds * len(sweep.points))
    )
    grid = sweep.summary(job.finished)
    setup = session().settings.setup(data, sweep.method)
    current = tuple(setup[find_parameter(name, [sweep.method])] for name in sweep.axes)
    # A new key after each click clears the selection, so that the same point can be clicked again.
    chart_key = f"{key}_chart_{'_'.join(map(str, current))}"

    def on_click() -> None:
        for clicked in st.session_state[chart_key]["selection"]["points"][-1:]:
            adopt(sweep, sweep.values_at(sweep.points[int(clicked["customdata"])]))

    show_chart(
        sweep_figure(sweep, grid, metric, current, height),
        chart_key,
        on_select=on_click,
        selection_mode="points",
    )
    job.controls("cells")
    swept_rule = {"decision", "threshold"} & set(sweep.axes)
    rule = "as swept" if swept_rule else rule_text(sweep.settings.setup(data, sweep.method))
    st.caption(
        f"Mean{' and deviation' * (len(sweep.axes) == 1)} over {folds} fold{'s' * (folds > 1)}. "
        f"Decision rule: **{rule}**. "
        f"Click a point to use its settings on every page. Now: **{values_text(sweep.values_at(current))}**."
    )
    return job
