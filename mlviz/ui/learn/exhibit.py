"""What a lesson shows for one position of its controls: a scene for the player, and figures that follow its step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import plotly.graph_objects as go

from mlviz.core.cache import cached
from mlviz.core.dataset import Dataset
from mlviz.evaluation.experiments import Trial
from mlviz.figures.run import Run, run_scene, whole_run
from mlviz.figures.scene import Scene
from mlviz.graph.subgraph import Subgraph
from mlviz.ui.shared.scoreboard import board_caption, board_versions
from mlviz.ui.shared.text import Html, tag

Stepped: TypeAlias = Sequence[str]
"""HTML for each step. The last version stands for all later steps."""


@dataclass(frozen=True)
class Score:
    """The scoreboard of some finished runs."""

    runs: Sequence[Run]
    metrics: Sequence[str]
    is_random: bool = False
    """Whether the known nodes can be drawn again, so that a lead beyond noise can be marked."""
    has_unreached: bool = False

    def versions(self, scene: Scene, marks_leads: bool) -> Stepped:
        redraws = self.is_random and marks_leads
        boards = board_versions(scene, self.runs, self.metrics, redraws, self.has_unreached)
        caption = note(board_caption(self.runs, self.is_random))
        return [tag("div", board, caption) for board in boards]


@dataclass(frozen=True)
class Exhibit:
    scene: Scene | None = None
    height: int = 440
    """Of the player, in pixels."""
    score: Score | None = None
    beside: Stepped = ()
    """Figures to the right of the player."""
    below: Sequence[Stepped] = ()
    """Figures under it, in one row with the score."""
    of_node: Callable[[int], Stepped] | None = None
    """A figure of the picked node."""
    usual_node: int | None = None
    """The node that stands for the picked one while there is none."""
    charts: Sequence[go.Figure] = ()
    remark: str = ""
    trials: Sequence[Trial] = ()
    """Those whose arithmetic the Learn page shows for a picked node."""

    def row(self, marks_leads: bool = True) -> Stepped:
        """The score and the figures `below`."""
        scores = [self.score.versions(self.scene, marks_leads)] if self.score and self.scene else []
        return together([*scores, *self.below], "figures")


def of_runs(trials: Sequence[Trial], /, **parts: Any) -> Exhibit:
    """The trials side by side on their whole, small graph."""
    scene = run_scene(whole_runs(trials), whole_graph(trials[0].answers))
    return replace(Exhibit(scene, trials=trials), **parts)


def together(figures: Sequence[Stepped], style: str) -> Stepped:
    """Several figures as one, with the CSS class `style`."""
    n_steps = max(map(len, figures), default=0)
    return [
        tag("div", *(Html(versions[min(step, len(versions) - 1)]) for versions in figures), class_=style)
        for step in range(n_steps)
    ]


def note(text: str) -> Html:
    return tag("p", text, class_="mlviz-caption")


@cached
def whole_graph(data: Dataset) -> Subgraph:
    return Subgraph.of(data.adjacency, coordinates=data.coordinates)


def whole_runs(trials: Sequence[Trial]) -> list[Run]:
    return [whole_run(trial) for trial in trials]


def final(trials: Sequence[Trial], metric: str) -> list[float]:
    """Each trial's figure after its last step."""
    return [run.metrics()[metric] for run in whole_runs(trials)]
