"""The graph player in a notebook's cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from mlviz.core.arrays import as_csr
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup, Value
from mlviz.datasets.pictured import MOST_AT_ONCE, pictured, pictured_whole
from mlviz.evaluation.experiments import Trial
from mlviz.evaluation.method_choice import as_method, as_methods
from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.results import Result
from mlviz.evaluation.settings import Settings, as_settings
from mlviz.explore.maps import map_of
from mlviz.explore.regions import levels
from mlviz.explore.selection import Selection
from mlviz.explore.table import PREDICTED, NodeTable
from mlviz.figures.frames import Frame
from mlviz.figures.node_map import map_scene, sampled, usual_color
from mlviz.figures.palette import Palette
from mlviz.figures.player import offline_page
from mlviz.figures.run import Run, run_scene
from mlviz.figures.scene import Panel, Scene
from mlviz.graph.sampling import snowball
from mlviz.graph.subgraph import Subgraph
from mlviz.graph.whole_layout import whole_layout
from mlviz.io.exports.saving import write_whole
from mlviz.methods import inputs
from mlviz.prediction.predict import DEFAULT_METHOD, Prediction, predict_with
from mlviz.prediction.review import Review
from mlviz.projects.history import History


@dataclass(frozen=True, repr=False)
class Picture:
    """What `mlviz.show` gives. A notebook displays it."""

    title: str
    scene: Scene
    height: int

    def __repr__(self) -> str:
        return f"<Picture of {self.title}; .save(path) writes it as a web page>"

    def _repr_html_(self) -> str:
        page, title = escape(offline_page(self.scene, self.title).decode()), escape(self.title)
        look = f"width: 100%; height: {self.height}px; border: 0"
        return (
            f'<iframe title="{title}" style="{look}" sandbox="allow-scripts allow-downloads" srcdoc="{page}"></iframe>'
        )

    def save(self, path: str | Path) -> None:
        """Write one HTML file, which plays without a server or a network."""
        write_whole(Path(path), offline_page(self.scene, self.title))


def show(
    subject: Dataset | Result | Sequence[Result] | Prediction,
    methods: Any = None,
    settings: Settings | Mapping[str, Value] | None = None,
    *,
    color: str | None = None,
    size: str | None = None,
    height: int = 620,
    most_nodes: int = 25_000,
    **values: Value,
) -> Picture:
    """The dashboard's graph player, as the value of a notebook's cell.

    Args:
        subject: A dataset, drawn as on the Explore page; results of `mlviz.evaluate`, whose first fold is played
            side by side; or a prediction.
        methods: With a dataset, the methods to play on one split of it, as for `mlviz.evaluate`.
        settings: Their parameter values.
        color: For a dataset's map: one of its columns, "labels", "links", "map region", "prediction",
            "prediction confidence" or "prediction status". The default is the labels, if there are any.
        size: A column of numbers, or "links".
        height: In pixels.
        most_nodes: Of a larger network a sample is drawn, since the notebook stores the picture.
        **values: More settings, as keywords.

    >>> import mlviz
    >>> show(mlviz.load("karate"), "scrn,wvrn", labeled=0.2)
    <Picture of SCRN and wvRN on karate; .save(path) writes it as a web page>
    """
    if isinstance(subject, Dataset) and methods is None:
        return Picture(subject.name, _map(subject, color, size, as_settings(settings, values), most_nodes), height)
    if color or size:
        raise DataError("color and size go with a dataset alone. Methods and results are colored by their scores.")
    if isinstance(subject, Dataset):
        chosen = as_methods(subject, methods)
        given = as_settings(settings, values, chosen)
        return _run([single_trial(subject, method, given) for method in chosen], most_nodes, height)
    if methods or settings or values:
        raise DataError("Methods and settings go with a dataset. Results and predictions have their own.")
    if isinstance(subject, Prediction):
        data, drawn = subject.data, _drawn(subject.setup, most_nodes)
        panel = Panel(subject.method.title, [Frame.of(subject.scores, drawn.nodes)])
        scene = Scene(data, drawn, Palette.of_labels(data), [panel], data.known[drawn.nodes])
        return Picture(f"Prediction for {data.name}", scene, height)
    return _run([_first_trial(result) for result in as_results(subject)], most_nodes, height)


def as_results(subject: object) -> list[Result]:
    results: list[Any] = list(subject) if isinstance(subject, list | tuple) else [subject]
    if not (results and all(isinstance(each, Result) for each in results)):
        raise DataError(f"A dataset, results or a prediction is needed, not a {type(subject).__name__}.")
    return results


def _first_trial(result: Result) -> Trial:
    if result.data is None:
        raise DataError("Only the results of mlviz.evaluate can be shown.")
    return Trial.of(result.data, result.method, result.folds[0].split, Settings(result.settings, (result.method,)))


def _drawn(setup: Setup, most_nodes: int) -> Subgraph:
    data, graph = setup.data, inputs.graph(setup)
    if data.n_nodes <= most_nodes:
        return pictured_whole(data, graph)
    nodes = snowball(graph, most_nodes)
    if data.coordinates is not None or len(nodes) <= MOST_AT_ONCE:
        return pictured(data, graph, nodes)
    links = as_csr(graph[nodes][:, nodes])
    return Subgraph(nodes, links, whole_layout(links), is_upright=False)


def _map(data: Dataset, color: str | None, size: str | None, settings: Settings, most_nodes: int) -> Scene:
    review = None
    if {color, size} & set(PREDICTED):
        review = Review(History.of(data), predict_with(data, as_method(DEFAULT_METHOD), settings))
    drawn = map_of(data)
    table = NodeTable.of(data, drawn.adjacency, review).on_map(drawn, levels(data))
    scene = map_scene(Selection(table), color or usual_color(table), size)
    if data.n_nodes <= most_nodes:
        return scene
    return sampled(scene, np.sort(np.random.default_rng(0).choice(data.n_nodes, most_nodes, replace=False)))


def _run(trials: Sequence[Trial], most_nodes: int, height: int) -> Picture:
    data, known = trials[0].answers, trials[0].split.train
    if any(each.answers.digest != data.digest or not np.array_equal(each.split.train, known) for each in trials):
        raise DataError("Results can stand side by side only if they are of one dataset and one split.")
    drawn = _drawn(trials[0].setup, most_nodes)
    scene = run_scene([Run(trial, drawn.nodes).finish() for trial in trials], drawn)
    return Picture(f"{' and '.join(trial.method.title for trial in trials)} on {data.name}", scene, height)
