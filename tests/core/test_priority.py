"""Long work gives way, and stops. Events order the steps, so no test depends on the machine's speed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlviz.core import parallel, priority, progress

PATIENCE = 60


class Stopped(Exception):
    pass


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(parallel, "THREADS", 2)


def test_one_visitors_tasks_do_not_queue_behind_anothers():
    started, release = threading.Semaphore(0), threading.Event()

    def hog(_):
        started.release()
        return release.wait(PATIENCE)

    with ThreadPoolExecutor(1) as visitor:
        heavy = visitor.submit(lambda: list(parallel.imap(hog, range(8))))
        assert started.acquire(timeout=PATIENCE) and started.acquire(timeout=PATIENCE)
        assert list(parallel.imap(abs, [-1, -2])) == [1, 2]
        release.set()
        assert all(heavy.result())


def test_a_listener_stops_tasks_that_are_under_way_and_the_rest_never_start():
    started, ended = [], threading.Semaphore(0)

    def endless(item):
        started.append(item)
        try:
            while True:
                progress.checkpoint()
        finally:
            ended.release()

    def stop_once_running(*_):
        if len(started) == 2:
            raise Stopped

    with pytest.raises(Stopped), progress.listening(stop_once_running):
        list(parallel.imap(endless, range(100)))
    assert ended.acquire(timeout=PATIENCE) and ended.acquire(timeout=PATIENCE)
    assert list(parallel.imap(abs, [-1, -2])) == [1, 2]
    assert sorted(started) == [0, 1]


@pytest.mark.parametrize(("longest_pause", "waits"), [(PATIENCE, True), (0.01, False)])
def test_old_work_waits_for_young_work_but_not_forever(monkeypatch, longest_pause, waits):
    monkeypatch.setattr(priority, "LONGEST_PAUSE", longest_pause)
    reported = threading.Event()

    def old_work():
        with progress.listening(lambda *_: reported.set()):
            progress.report("Training", 0.5)

    monkeypatch.setattr(priority, "YOUNG_SECONDS", PATIENCE)
    with ThreadPoolExecutor(1) as visitor, priority.working():
        monkeypatch.setattr(priority, "YOUNG_SECONDS", -1)
        visitor.submit(old_work)
        assert reported.wait(0.3 if waits else PATIENCE) != waits
    assert reported.is_set()
