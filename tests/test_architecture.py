import pkgutil
import subprocess
import sys
import threading

import numpy as np
import pytest

import mlviz
from mlviz.core import cache, parallel, progress


def test_only_the_ui_imports_streamlit():
    modules = [each.name for each in pkgutil.walk_packages(mlviz.__path__, "mlviz.")]
    library = [name for name in modules if not name.startswith(("mlviz.ui", "mlviz.__main__"))]
    program = f"import sys, {', '.join(library)}; print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_one_changed_label_changes_the_digest():
    films = mlviz.load("films")
    labels = films.labels.copy()
    labels[9000, 3] ^= True
    assert films.with_labels(labels, films.known).digest != films.digest


def test_the_cache_forgets_the_oldest_entries():
    made = []
    remembered = cache.cached(lambda number: made.append(number) or np.zeros(1))
    count = cache.CAPACITY // cache.SMALLEST_ENTRY + 1
    for number in [*range(count), count - 1, 0]:
        remembered(number)
    assert made == [*range(count), 0]


def test_a_listener_that_raises_stops_the_work():
    class Stale(Exception):
        pass

    def give_up(_activity, fraction_done):
        if fraction_done > 0:
            raise Stale

    started = []
    with progress.listening(give_up), pytest.raises(Stale):
        parallel.map_ranges(lambda start, stop: started.append(start), 10_000, 1, "Counting")
    assert len(started) <= 4 * parallel.THREADS + 2


def test_runs_in_many_threads_at_once_agree(network):
    outcomes = []
    cache.clear()

    def visit():
        outcomes.append([result.as_json() for result in mlviz.evaluate(network, "scrn,an", folds=2)])

    threads = [threading.Thread(target=visit) for _ in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes == [outcomes[0]] * 12
