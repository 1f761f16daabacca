"""A slider that updates the page while it is dragged, and a menu that lists its choices. Both can show a curve."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from mlviz.ui.live import actions
from mlviz.ui.live.channel import channel
from mlviz.ui.shared.components import mount
from mlviz.ui.shared.state import session

CONTROL = Path(__file__).with_name("control.js")  # what both have in common, with its style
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


def curve_topic(key: str) -> str:
    """Where on the channel a control finds its curve, as `ControlCurve` in control.js."""
    return f"curve_{key}"


def slider(
    label: str,
    key: str,
    current: Any,
    on_pick: Callable[[Any], None],
    options: Sequence[Any],
    help: str,
    format_func: Callable[[Any], str],
    has_curve: bool = False,
) -> None:
    gaps = np.diff(options)
    stride = float(f"{gaps[0]:.8g}") if np.allclose(gaps, gaps[0], atol=0) else None
    data = _control_data(label, key, current, options, help, format_func, has_curve) | {"stride": stride}
    mount("slider.js", True, CONTROL, key=key, data=data, on_action=partial(_take_move, on_pick, type(current)))


def open_menu(
    label: str,
    key: str,
    current: str,
    on_pick: Callable[[Any], None],
    options: Sequence[str],
    help: str,
    format_func: Callable[[Any], str],
) -> None:
    """All choices are in sight, each with its figure."""
    data = _control_data(label, key, current, options, help, format_func, has_curve=True)
    # Other pages have a selectbox under `key`, whose state a component cannot take over.
    mount("menu.js", True, CONTROL, key=f"menu_{key}", data=data, on_action=partial(_take_move, on_pick, str))


def _control_data(
    label: str,
    key: str,
    current: Any,
    options: Sequence[Any],
    help: str,
    format_func: Callable[[Any], str],
    has_curve: bool,
) -> dict[str, Any]:
    return {
        "name": key,
        "label": label,
        "help": help,
        "values": options,
        "texts": [format_func(option) for option in options],
        "index": options.index(current),
        "curve": {"token": channel().token, "topic": curve_topic(key)} if has_curve else None,
    }


def _take_move(on_pick: Callable[[Any], None], kind: type, move: dict[str, Any]) -> None:
    current = session()
    current.moved_at = max(current.moved_at, move["at"])
    current.is_dragging = move["isHeld"]
    on_pick(kind(move["value"]))


def report_drawn() -> None:
    """Let a slider that is being dragged send its next value. Call this last."""
    with st.container(key="unseen_drawn"):
        mount("drawn.js", key="drawn_move", data=session().moved_at, on_reconnected_change=actions.note_reconnection)
