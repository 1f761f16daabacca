"""Opening a project and undoing a step, as its history grows. The peer is the same work on a tenth of the history."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import mlviz
from benchmarks.harness import Result
from mlviz.projects.history import LABEL, Verdict
from mlviz.projects.steps import add_step

MOST_GROWTH = 12


def measure() -> Iterator[Result]:
    short, long = _seconds(n_marks=2, n_labels=1_000), _seconds(n_marks=20, n_labels=10_000)
    for work in ("Opening", "Undo"):
        growth = long[work] / short[work]
        detail = f"{long[work]:.2f} and {short[work]:.2f} processor seconds"
        title = f"{work} after 20 marks and 10,000 labels, against a tenth of each"
        yield Result(title, f"{growth:.1f}×", f"≤ {MOST_GROWTH}×", growth <= MOST_GROWTH, detail)


def _seconds(n_marks: int, n_labels: int) -> dict[str, float]:
    films = mlviz.load("films")
    with tempfile.TemporaryDirectory() as folder:
        project = mlviz.Project.create(Path(folder, "work.mlviz"), films)
        for number in range(n_marks):
            project.mark(films.node_ids[number::10], f"mark {number}")
        # One transaction, since flushing each step to the disk would take minutes.
        with project._file.writing() as (database, _):
            for node in films.node_ids[:n_labels]:
                add_step(database, LABEL, "", verdicts=[Verdict(node, (films.label_names[0],)).as_json()])
        _ = project.data
        return {
            "Opening": _timed(lambda: mlviz.Project.open(project.path).data),
            "Undo": _timed(lambda: (project.undo(), project.data)),
        }


def _timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
