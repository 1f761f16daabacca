"""Events order the steps, so no test depends on the machine's speed."""

import threading

import pytest
import streamlit as st

from mlviz.core import progress
from mlviz.core.errors import DataError
from mlviz.ui.live import internals, task
from mlviz.ui.live.task import Task, once, page_task, pause_unused

PATIENCE = 60


class Counting:
    """Work that yields 0 and 1, and then reports progress until it may go on to 2."""

    def __init__(self):
        self.computed, self.may_go_on, self.is_waiting = [], threading.Event(), threading.Event()

    def __call__(self, results):
        self.thread = threading.current_thread()
        for number in range(len(results), 3):
            while number == 2 and not self.may_go_on.wait(0.005):
                progress.report("Counting", 0.5)
                self.is_waiting.set()
            self.computed.append(number)
            yield number

    def has_ended(self):
        self.thread.join(PATIENCE)
        return not self.thread.is_alive()


@pytest.fixture
def connected(monkeypatch):
    (event := threading.Event()).set()
    monkeypatch.setattr(internals, "connection_check", lambda: event.is_set)
    monkeypatch.setattr(st, "session_state", {})
    monkeypatch.setattr(task, "BRIEF_SECONDS", 0)
    return event


@pytest.fixture
def halfway(connected):
    work = Counting()
    counting = page_task("count", "request", work)
    assert work.is_waiting.wait(PATIENCE)
    yield counting.collect(), work
    work.may_go_on.set()


def test_partial_results_and_progress_hold_still_until_collected(halfway):
    counting, work = halfway
    assert counting.progress == (0.5, "Counting")
    work.may_go_on.set()
    assert work.has_ended() and counting.results == [0, 1] and counting.is_running
    assert counting.collect().results == [0, 1, 2] and counting.is_done


@pytest.mark.parametrize("cause", ["Stop", "a closed tab", "another page"])
def test_it_stops_and_then_goes_on_without_repeating_work(halfway, connected, cause):
    counting, work = halfway
    pause_unused()
    {"Stop": counting.stop, "a closed tab": connected.clear, "another page": pause_unused}[cause]()
    assert work.has_ended() and work.computed == [0, 1]

    connected.set()
    counting.go_on()
    work.may_go_on.set()
    while page_task("count", "request", work).is_running:
        work.has_ended()
    assert counting.results == work.computed == [0, 1, 2]


def test_another_request_ends_it(halfway):
    counting, work = halfway
    assert page_task("count", "other", once(int)) is not counting
    assert work.has_ended() and work.computed == [0, 1]


def test_a_refusal_is_kept_and_any_other_error_is_raised(connected, monkeypatch):
    def failing(error):
        def work(_):
            yield 1
            raise error

        return Task(work)

    monkeypatch.setattr(task, "BRIEF_SECONDS", PATIENCE)
    refused = failing(DataError("Too few nodes")).collect()
    assert (refused.results, refused.failure, refused.is_running) == ([1], "Too few nodes", False)
    with pytest.raises(KeyError):
        failing(KeyError()).collect()
