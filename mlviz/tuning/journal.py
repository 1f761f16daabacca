"""A sweep's finished cells on disk, one JSON line each, so that an interrupted sweep resumes."""

import json
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mlviz.core.arrays import digest
from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError, Notice
from mlviz.core.parameters import Setup
from mlviz.evaluation.splits import fair_stream
from mlviz.methods.inputs import GRAPH, SCALING, scales_columns
from mlviz.tuning.sweeps import Cell, Sweep


def sweep_digest(data: Dataset, sweep: Sweep, names_scaling: bool = True) -> str:
    """The same for all sweeps whose cells are interchangeable: a grid may grow between runs."""
    values = [*sorted(sweep.settings.values.items()), *sorted(sweep.method.values.items())]
    if GRAPH in sweep.method.parameters and not data.is_network and Setup(data)[GRAPH] != GRAPH.default:
        values.append(("usual graph", Setup(data)[GRAPH]))  # a journal without this had the adaptive one
    if names_scaling and _scales_columns(data, sweep):
        values.append(("usual scaling", SCALING.default))  # a journal without this had none
    names = [name.rpartition(".")[2] for name in (*sweep.axes, *dict(values))]
    reads_types = sweep.method.reads_link_types or any(name.startswith(("weight_", "direction")) for name in names)
    if data.links_digest and reads_types:
        values.append(("links", data.links_digest))
    if data.n_labels == 1:
        values.append(("one label", "as two classes"))  # a journal without this scaled its score to 1
    if not data.answers.is_complete:
        values.append(("gaps and lists", "in tasks"))  # a journal without this took an open pair for a no
    if stream := fair_stream(sweep.settings.setup(data)):
        values.append(("stream", stream))  # a journal without this had a split that followed the labels
    name, revision = sweep.method.name, sweep.method.revision
    return digest(
        data.answers_digest, name if revision == 1 else f"{name} {revision}", repr(list(sweep.axes)), repr(values)
    )


def _scales_columns(data: Dataset, sweep: Sweep) -> bool:
    setups = (sweep.settings_at(point).setup(data, sweep.method) for point in sweep.points)
    return SCALING.name not in sweep.axes and any(
        SCALING.name in setup.pick(sweep.method.parameters) and scales_columns(setup) for setup in setups
    )


def _header(sweep: str) -> bytes:
    return json.dumps({"format": "mlviz-sweep", "version": 1, "sweep": sweep}).encode()


class Journal:
    def __init__(self, path: Path, data: Dataset, sweep: Sweep) -> None:
        self.path, self.sweep = path, sweep
        header, lines = _header(sweep_digest(data, sweep)), path.read_bytes().splitlines() if path.exists() else []
        if not lines:
            path.write_bytes(header)
        elif lines[0] != header:
            if lines[0] != _header(sweep_digest(data, sweep, names_scaling=False)):
                raise DataError(
                    f"{path} is not the journal of this sweep, or is from a release in which {sweep.method.title} "
                    "scored differently. Name another file, or delete it."
                )
            warnings.warn(f"{path} was begun with scaling=none, so the sweep goes on with that.", Notice, stacklevel=4)
            self.sweep = replace(sweep, settings=sweep.settings.updated({SCALING.name: "none"}))
        points, saved = set(sweep.points), {}
        for line in lines[1:]:
            with suppress(ValueError, TypeError):  # a line that was cut short is simply measured again
                point, fold, metrics = json.loads(line)
                saved[tuple(point), fold] = metrics
        self.cells = [Cell(point, fold, metrics) for (point, fold), metrics in saved.items() if point in points]

    def add(self, cell: Cell) -> None:
        self.cells.append(cell)
        with self.path.open("a", encoding="utf-8") as file:
            # The line break comes first, so that it also ends a line that was cut short.
            file.write("\n" + json.dumps([cell.point, cell.fold, cell.metrics]))
