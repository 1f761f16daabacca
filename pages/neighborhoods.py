"""Open up AN: one row's neighbors, the effect of λ, and the paper's two figures."""

from mlviz.ui.neighborhoods import views
from mlviz.ui.shared import controls
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import page_heading, plain

VIEWS = {
    "One row": views.one_row,
    "Sizes and metrics": views.all_rows,
    "Two subspaces": views.two_subspaces,
}

page_heading(
    "Neighborhoods",
    f"**{plain(session().data.name)}**: AN rebuilds a row from a few known ones; λ decides how few.",
)
help = "One row in detail, all hidden rows together (the AN paper's Figure 2), or its Figure 1."
VIEWS[controls.tabs("View", "neighborhoods", list(VIEWS), help)]()
