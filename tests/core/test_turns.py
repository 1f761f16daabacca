"""The memory limit holds for the sum of a server's work. Events order the steps, so no test depends on speed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import mlviz
from mlviz.core import parallel, progress, turns
from mlviz.datasets import pictured
from mlviz.evaluation.settings import Settings
from mlviz.methods import running

PATIENCE = 60
GB = 1e9


class Stopped(Exception):
    pass


class Visitor:
    """Does `work` on a thread of its own. The work calls `pause` once it has its memory."""

    def __init__(self, work):
        self.news = threading.Condition()
        self.activity = ""
        self.is_inside = False
        self.is_stopped = False
        self.may_go_on = threading.Event()
        self.future = ThreadPoolExecutor(1).submit(self.run, work)
        self.wait_for(lambda: self.is_inside or self.activity == progress.WAITING)

    def run(self, work):
        with progress.listening(self.hear), progress.part("Fold 1", 0, 2):
            return work(self.pause)

    def hear(self, activity, _):
        if self.is_stopped:
            raise Stopped
        with self.news:
            self.activity = activity
            self.news.notify_all()

    def pause(self):
        with self.news:
            self.is_inside = True
            self.news.notify_all()
        assert self.may_go_on.wait(PATIENCE)

    def wait_for(self, condition):
        with self.news:
            assert self.news.wait_for(condition, PATIENCE)

    def gets_turn(self):
        self.wait_for(lambda: self.is_inside)

    def finish(self):
        self.may_go_on.set()
        return self.future.result(PATIENCE)


def taking(gigabytes):
    def work(pause):
        with turns.claiming(gigabytes * GB):
            pause()

    return Visitor(work)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.setenv("MLVIZ_MEMORY_GB", "6")
    monkeypatch.setattr(turns, "_is_enforced", True)
    monkeypatch.setattr(parallel, "THREADS", 2)
    yield
    assert not turns._held
    assert not turns._line


def test_work_that_does_not_fit_waits_in_order_and_says_so():
    first, second, third = taking(4), taking(5), taking(2)
    assert [each.is_inside for each in (first, second, third)] == [True, False, False]
    first.finish()
    second.gets_turn()
    assert (second.activity, third.activity) == ("Fold 1", progress.WAITING)
    second.finish()
    third.finish()


def test_what_fits_runs_side_by_side_and_small_work_passes_the_line():
    visitors = [taking(gigabytes) for gigabytes in (2, 3, 4, 0.01)]
    assert [each.is_inside for each in visitors] == [True, True, False, True]
    for visitor in visitors:
        visitor.finish()


def test_without_a_server_nothing_waits(monkeypatch):
    monkeypatch.setattr(turns, "_is_enforced", False)
    visitors = [taking(6), taking(6)]
    assert all(each.is_inside for each in visitors)
    for visitor in visitors:
        visitor.finish()


def test_work_that_is_abandoned_leaves_the_line():
    first, second, third = taking(4), taking(5), taking(2)
    second.is_stopped = True
    with pytest.raises(Stopped):
        second.finish()
    third.finish()
    first.finish()


def test_a_claim_covers_the_work_inside_it_on_any_thread():
    def inner(number):
        with turns.claiming(5 * GB):
            return number

    with turns.claiming(9 * GB):
        assert list(parallel.imap(inner, range(4))) == [0, 1, 2, 3]


def test_steps_hold_their_memory_until_their_work_ends():
    abandoned = turns.each_claiming(4 * GB, iter(range(9)))
    with progress.listening(lambda *_: None):
        assert next(abandoned) == 0
        other = taking(4)
        assert next(abandoned) == 1
        assert not other.is_inside
    other.finish()
    assert list(abandoned) == list(range(2, 9))


def test_two_visitors_between_steps_do_not_wait_for_each_other_forever():
    def two_runs(pause):
        first, second = (turns.each_claiming(3 * GB, iter("ab")) for _ in range(2))
        next(first)
        pause()
        return [*second, *first]

    visitors = [Visitor(two_runs), Visitor(two_runs)]
    for visitor in visitors:
        visitor.may_go_on.set()
    assert [visitor.finish() for visitor in visitors] == [["a", "b", "b"]] * 2


def test_thirty_visitors_with_parallel_folds_stay_under_the_limit():
    in_use, peaks = [], []

    @contextmanager
    def using(gigabytes):
        with turns.claiming(gigabytes * GB):
            in_use.append(gigabytes)
            peaks.append(sum(in_use))
            yield
            in_use.remove(gigabytes)

    def fold(gigabytes):
        with using(gigabytes):
            threading.Event().wait(0.001)  # lets the other threads run

    def visit(seed):
        with progress.listening(lambda *_: None):
            list(parallel.imap(fold, np.random.default_rng(seed).integers(1, 7, 4).tolist()))

    with ThreadPoolExecutor(30) as visitors:
        list(visitors.map(visit, range(30), timeout=PATIENCE))
    assert (len(peaks), max(peaks)) == (120, 6)


@pytest.mark.parametrize(
    "ask",
    [
        lambda method, setup: running.scores(method, setup, np.flatnonzero(setup.data.unknown)),
        lambda method, setup: list(running.steps(method, setup)),
        lambda method, setup: running.fitted(method, setup).explain(int(setup.data.unknown.argmax())),
    ],
)
def test_a_method_waits_for_its_estimate(partly_known, ask):
    other = taking(6)
    visitor = Visitor(lambda _: ask(mlviz.WvRN(), Settings().setup(partly_known)))
    assert visitor.activity == progress.WAITING
    other.finish()
    assert visitor.finish() is not None


def test_a_layout_waits_for_its_estimate(monkeypatch, tmp_path):
    monkeypatch.setattr(pictured, "_file_of", lambda source: tmp_path / source)
    data = mlviz.generate(n_nodes=400, n_labels=2)
    other = taking(6)
    visitor = Visitor(lambda _: pictured.pictured_whole(data, data.adjacency))
    assert visitor.activity == progress.WAITING
    other.finish()
    assert visitor.finish().positions.shape == (400, 2)
