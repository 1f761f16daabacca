"""The metrics of several methods on one split."""

from collections.abc import Collection, Iterable, Sequence

import streamlit as st

from mlviz.evaluation.comparison import N_DRAWS, best_methods, redrawn
from mlviz.evaluation.decisions import rule_text, rule_title
from mlviz.evaluation.metrics import METRICS, Metric
from mlviz.evaluation.playback import Record
from mlviz.figures.run import Run
from mlviz.figures.scene import Scene
from mlviz.methods.base import Method
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.graph_player import show_stepped
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import Html, row, table_html, tag

BOLD = f"Bold: best over {N_DRAWS} other draws, or within noise of it."
PENDING = "…"


def scoreboard(
    records: Sequence[Record], metrics: Sequence[str], step: int | None = None, outdated: Collection[Method] = ()
) -> Html:
    """At a step, or at the end. The figures of the `outdated` methods are for earlier settings, and are faded."""
    numbers = [record.number_for(step) for record in records]
    found = [None if number is None else record.steps[number] for record, number in zip(records, numbers, strict=True)]
    draws = [record.draws for record in records if record.draws is not None]
    # The other draws are measured only at the end.
    is_final = not outdated and all(
        number == record.last is not None for record, number in zip(records, numbers, strict=True)
    )

    def cells(texts: Iterable[str | None], leads: Sequence[bool] = ()) -> Iterable[Html]:
        for index, (record, text) in enumerate(zip(records, texts, strict=True)):
            if text is None or record.method in outdated:
                yield tag("td", text or PENDING, class_="outdated", title="Still being computed for these settings.")
            else:
                is_lead = bool(leads) and leads[index]
                yield tag("td", text, class_="strong" * is_lead, title=BOLD * is_lead)

    def metric_row(metric: Metric) -> Html:
        leads = best_methods(draws, metric) if is_final and len(draws) == len(records) else ()
        texts = (metric.text(each[metric.name]) if each else None for each in found)
        return row(metric.heading, cells(texts, leads), "large" * (metric.name in metrics[:2]), metric.help)

    rows = [metric_row(METRICS[name]) for name in metrics]
    help = "The share of scored nodes that no label reached."
    rows.append(row("Unreached", cells(f"{each['unreached']:.1%}" if each else None for each in found), help=help))
    if step is not None:
        first = METRICS[metrics[0]]
        ends = (None if each.last is None else first.text(each.steps[each.last][first.name]) for each in records)
        rows.append(row(f"{first.title} at the end", cells(ends), help="After the last step."))
    corner = "" if step is None else f"Step {step}"
    return table_html([corner, *(record.method.title for record in records)], rows, "scoreboard")


def show_scoreboard(
    state: ViewState, scene: Scene, runs: Sequence[Run], metrics: Sequence[str], is_random: bool = False
) -> None:
    """The metrics of finished runs, at whichever step the player of `scene` shows.

    Only where the split `is_random` can its known nodes be drawn again, and a lead be marked.
    """
    for run in runs if is_random and not session().is_dragging else ():
        run.record.draws = redrawn(run.trial)
    records, style = [run.record for run in runs], f"--rows: {len(metrics) - 1}"
    boards = (scoreboard(records, metrics, step) for step in (*range(scene.last_step), None))
    show_stepped(state, f"{state.key}_board", [tag("div", board, style=style, class_="board") for board in boards])
    claim = BOLD if is_random else "The figures hold for these known nodes only."
    st.caption(f"On the hidden nodes. Decision rule: **{rule_title(rule_text(runs[0].trial.setup))}**. {claim}")
