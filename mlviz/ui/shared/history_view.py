"""A project's history, in which any step can be looked at, reverted and restored."""

from datetime import UTC, datetime
from itertools import compress

import pandas as pd
import streamlit as st

from mlviz.core.labels import Labels
from mlviz.core.wording import counted
from mlviz.projects.history import UNDO, UPDATE, History, HistoryStep
from mlviz.ui.live.buttons import button
from mlviz.ui.shared.browser_id import author
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import plain, tag
from mlviz.ui.shared.widgets import folded

MOST_ROWS = 1000
MOST_NOES = 5


def who(step: HistoryStep) -> str:
    if step.by == author(session().browser):
        return "you"
    return f"someone else ({step.by[:4]})" if step.by else "a program or an earlier mlviz"


def when(step: HistoryStep) -> str:
    """Visitors may be in any time zone, so this is the step's age."""
    minutes = (datetime.now(UTC) - step.time).total_seconds() // 60
    unit, size = ("day", 1440) if minutes >= 1440 else ("hour", 60) if minutes >= 60 else ("minute", 1)
    return f"{counted(minutes // size, unit)} ago" if minutes >= 1 else "just now"


def labels_text(labels: tuple[str, ...] | None) -> str:
    return "unknown" if labels is None else ", ".join(map(session().history.title, labels)) or "no label"


def show_report(changes: str) -> None:
    st.html(tag("ul", *(tag("li", line) for line in changes.splitlines()), class_="changes"))


def show_history() -> None:
    if not (session().project and (fold := folded("History", "history_fold"))):
        return
    history = session().history
    steps = [step for step in history.steps if step.kind != UNDO]
    undone = {step.number for step in steps} - {step.number for step in history.standing}
    with fold:
        if not steps:
            st.caption("No edit or update yet.")
            return
        rows = [
            (step.number, when(step), who(step), _summary(history, step), "undone" * (step.number in undone))
            for step in history.steps[::-1][:MOST_ROWS]
        ]
        log, chosen = st.columns([3, 2], gap="medium")
        frame = pd.DataFrame(rows, columns=["Step", "When", "By", "What", "State"])
        log.dataframe(frame, hide_index=True, height=320 if len(rows) > 8 else "auto")
        with chosen:
            # Nothing is chosen at first, since the newest step may change between a look and a click.
            titles = {step.number: f"{step.number}. {_summary(history, step)}" for step in reversed(steps)}
            help = "Any edit or update, by anyone. Type to search."
            options = {"format_func": titles.get, "placeholder": "Choose a step to inspect or revert", "help": help}
            if number := st.selectbox("Step", list(titles), None, key="history_step", **options):  # type: ignore[call-overload]
                _inspect(history, history.steps[number - 1], number not in undone)


def _summary(history: History, step: HistoryStep) -> str:
    text = history.describe(step).removeprefix("the ")
    return text[0].upper() + text[1:] + (f": {labels_text(step.verdicts[0].labels)}" if len(step.verdicts) == 1 else "")


def _inspect(history: History, step: HistoryStep, is_standing: bool) -> None:
    st.caption(f"By {plain(who(step))}, on {step.time:%Y-%m-%d at %H:%M} UTC." + " It is undone." * (not is_standing))
    if step.report:
        show_report(step.report)
    if nodes := history.nodes_of(step)[:MOST_ROWS]:
        before, after = history.until(step.number - 1), history.until(step.number)
        states = {"Now": history} if step.kind == UPDATE else {"Before": before, "After": after, "Now": history}
        columns = {title: [labels_now(each, node) for node in nodes] for title, each in states.items()}
        frame = pd.DataFrame({"Node": [history.given.names[node] for node in nodes]} | columns)
        st.dataframe(frame, hide_index=True, height=180 if len(nodes) > 4 else "auto")
    with st.container(horizontal=True):
        for label, restores, help in [
            ("Revert this step", False, "Take this step back, for everyone. Later steps stay."),
            ("Restore it", True, "Put this step back in force. Later steps about the same nodes still stand."),
        ]:
            is_off = restores == is_standing
            button(label, key=f"{step.number}", on_click=change_step, args=(step, restores), disabled=is_off, help=help)


def labels_now(history: History, node: int) -> str:
    in_bulk = history.accepted_in_bulk(node) if node in history.in_bulk else None
    return answers_text(history.answers, node, in_bulk)


def answers_text(answers: Labels, node: int, in_bulk: tuple[str, ...] | None = None) -> str:
    """A node's labels in words, with the noes that those do not imply."""
    has, is_settled = answers.names_of(node), answers.settled[node]
    parts = [labels_text(has)] if has or is_settled else []
    is_no = answers.is_answered[node] & ~answers.yes[node]
    lacks = list(compress(answers.names, is_no & answers.is_list if is_settled else is_no))
    parts += [f"not {labels_text((name,))}" for name in lacks[:MOST_NOES]]
    if len(lacks) > MOST_NOES:
        parts.append(f"not {len(lacks) - MOST_NOES:,} more")
    if in_bulk is not None:
        parts.append(f"{labels_text(in_bulk)} (in bulk)")
    elif not is_settled:
        parts.append("the rest unknown" if parts else "unknown")
    return ", ".join(parts)


def change_step(step: HistoryStep, restore: bool) -> bool:
    """Revert or restore it, and return whether that was done."""
    current = session()
    current.refresh()
    with current.noting_refusals():
        # In an earlier copy of the file, another step may have this number.
        if (project := current.project) and step in current.history.steps[step.number - 1 : step.number]:
            return bool((project.redo if restore else project.undo)(step.number, by=author(current.browser)))
    return False
