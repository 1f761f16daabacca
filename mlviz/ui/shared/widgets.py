"""Small pieces that several pages show."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from mlviz.core import limits
from mlviz.datasets.loading import is_name
from mlviz.projects.project import Project, file_name_for, is_project
from mlviz.ui.live import internals
from mlviz.ui.shared.recipes import Recipe
from mlviz.ui.shared.state import session

MOST_MEGABYTES = limits.LIMITS["bytes"] // 10**6  # of a data file; the server's own bound is for projects


def show_chart(figure: go.Figure, key: str, **options: Any) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": {"scale": 3}}
    st.plotly_chart(figure, key=key, config=config, height=figure.layout.height, **options)


def folded(label: str, key: str) -> internals.Container | None:
    """An expander, or None while it is closed. Filling a closed one would slow every slider move."""
    expander = st.expander(label, key=key, on_change="rerun")
    return expander if expander.open else None


def popped(label: str, key: str, **options: Any) -> internals.Container | None:
    """A popover, or None while it is closed."""
    popover = st.popover(label, key=key, on_change="rerun", **options)
    return popover if popover.open else None


def show_recipe(recipe: Recipe, key: str = "recipe", remark: str = "") -> None:
    if not (fold := folded("Python and command for this result", key)):
        return
    with fold:
        if is_project(source := session().origin.source):
            st.caption("Download the project on the Data page, and run these in its folder.")
        elif not is_name(source):
            st.caption("Run these in the folder that holds your files.")
        if remark:
            st.caption(remark)
        st.code(recipe.python, "python", wrap_lines=True)
        st.code(recipe.command, "bash", wrap_lines=True)


def download(label: str, content: Any, file_name: str, help: str) -> None:
    """`content` may be a function, which is called only on a click."""
    st.download_button(label, content, file_name, help=help, icon=":material/download:", on_click="ignore")


def download_project(project: Project, name: str) -> None:
    help = "One file with the data, every edit, the settings and the pinned runs."
    download("Download project", project.to_bytes, file_name_for(name), help)
