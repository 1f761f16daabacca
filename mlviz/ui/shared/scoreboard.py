"""The metrics of several methods on one split."""

from collections.abc import Iterable, Sequence

import streamlit as st

from mlviz.core.dataset import ONE_LABEL
from mlviz.evaluation.metrics import LIVE_METRICS, METRICS
from mlviz.evaluation.playback import Playback
from mlviz.ui.shared.text import row, table, tag

HEADLINE = ("micro_f1", "macro_f1")


def scoreboard(playbacks: Sequence[Playback], metrics: Iterable[str] = LIVE_METRICS) -> None:
    """The best of each row is in bold."""
    rows = []
    for metric in map(METRICS.__getitem__, metrics):
        values = [playback.metrics[-1][metric.name] for playback in playbacks]
        best = metric.text(max(values, key=metric.merit))
        cells = [tag("td", text, class_="strong" if text == best else "") for text in map(metric.text, values)]
        rows.append(row(metric.heading, cells, "large" if metric.name in HEADLINE else "", metric.help))
    help = "The share of scored nodes that no label reached."
    rows.append(row("Unreached", [f"{playback.unreached:.1%}" for playback in playbacks], help=help))
    table(["", *(playback.method.title for playback in playbacks)], rows, "scoreboard")
    if playbacks[0].scores.shape[-1] == 1:
        st.info(ONE_LABEL)


def headline(playbacks: Sequence[Playback], metrics: Iterable[str] = HEADLINE) -> None:
    scoreboard(playbacks, metrics)
    st.caption(f"On the hidden nodes. Decision rule: **{playbacks[0].rule}**.")
