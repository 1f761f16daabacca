"""The metrics of several methods on one split."""

from collections.abc import Iterable, Sequence

import streamlit as st

from mlviz.core.dataset import ONE_LABEL
from mlviz.evaluation.metrics import LIVE_METRICS, METRICS
from mlviz.evaluation.noise import leaders
from mlviz.evaluation.playback import Playback
from mlviz.ui.shared.text import row, table, tag

HEADLINE = ("micro_f1", "macro_f1")
BOLD = "Bold: the best, and any within noise of it. Where all are, none is bold."


def scoreboard(playbacks: Sequence[Playback], metrics: Iterable[str] = LIVE_METRICS) -> None:
    """In bold are the best of a row and those within noise of it, unless that would be all."""
    rows = []
    for metric in map(METRICS.__getitem__, metrics):
        values = [playback.metrics[-1][metric.name] for playback in playbacks]
        leads = leaders(values, [playback.parts for playback in playbacks], metric)
        cells = [
            tag("td", metric.text(value), class_="strong" * is_lead, title=BOLD * is_lead)
            for value, is_lead in zip(values, leads, strict=True)
        ]
        rows.append(row(metric.heading, cells, "large" if metric.name in HEADLINE else "", metric.help))
    help = "The share of scored nodes that no label reached."
    rows.append(row("Unreached", [f"{playback.unreached:.1%}" for playback in playbacks], help=help))
    table(["", *(playback.method.title for playback in playbacks)], rows, "scoreboard")
    if playbacks[0].scores.shape[-1] == 1:
        st.info(ONE_LABEL)


def headline(playbacks: Sequence[Playback], metrics: Iterable[str] = HEADLINE) -> None:
    scoreboard(playbacks, metrics)
    st.caption(f"On the hidden nodes. Decision rule: **{playbacks[0].rule}**. {BOLD}")
