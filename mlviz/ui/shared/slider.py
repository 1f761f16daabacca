"""A slider that updates the page while it is dragged."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from mlviz.ui.live import actions
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import session

FINE_COUNT = 100
PER_DECADE = 30
WIDEST_EVEN_RATIO = 150  # stops that span a larger factor are filled in geometrically


def finely(stops: Sequence[Any]) -> list[Any]:
    """The ascending `stops`, and enough round values between them for a drag to look continuous."""
    low, high = stops[0], stops[-1]
    if isinstance(high, int):
        return list(range(low, high + 1) if high - low <= FINE_COUNT else stops)
    if low == high:
        return [low]
    least = low or stops[1]
    if least > 0 and high / least > WIDEST_EVEN_RATIO:
        powers = np.arange(np.floor(np.log10(least)), np.log10(high), 1 / PER_DECADE)
        between = [float(f"{10**power:.2g}") for power in powers]
    else:
        stride = 10.0 ** round(np.log10((high - low) / FINE_COUNT))
        between = [float(f"{count * stride:.10g}") for count in range(round(low / stride), round(high / stride))]
    return sorted({*stops, *(value for value in between if low < value < high)})


def slider(
    label: str,
    key: str,
    current: Any,
    on_pick: Callable[[Any], None],
    options: Sequence[Any],
    help: str,
    format_func: Callable[[Any], str],
) -> None:
    def on_move(move: dict[str, Any]) -> None:
        session().moved_at, session().is_dragging = max(session().moved_at, move["at"]), move["isHeld"]
        on_pick(type(current)(move["value"]))

    gaps = np.diff(options)
    data = {
        "name": key,
        "label": label,
        "help": help,
        "values": options,
        "texts": [format_func(option) for option in options],
        "stride": float(f"{gaps[0]:.8g}") if np.allclose(gaps, gaps[0], atol=0) else None,
        "index": options.index(current),
    }
    mount("slider.js", key=key, data=data, on_action=on_move)


def report_drawn() -> None:
    """Let a slider that is being dragged send its next value. Call this last."""
    with st.container(key="unseen_drawn"):
        mount("drawn.js", key="drawn_move", data=session().moved_at, on_reconnected_change=actions.note_reconnection)
