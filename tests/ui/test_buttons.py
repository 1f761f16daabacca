"""A press is done once, even if its run is replaced."""

import pytest

from mlviz.ui.live import buttons


class Replaced(BaseException):
    """As Streamlit raises in a run when a newer one starts."""


def test_a_press_whose_run_was_replaced_midway_is_done_by_the_next_and_only_once(monkeypatch):
    attempts, mounted = [], {}

    def on_click():
        attempts.append("begun")
        if len(attempts) == 1:
            raise Replaced
        attempts.append("done")

    state = buttons._Buttons(callbacks={"press_1": on_click})
    monkeypatch.setattr(buttons, "_buttons", lambda: state)
    monkeypatch.setattr(buttons, "mount", lambda _, **options: mounted.update(options))
    buttons.listen()
    press = {"key": "press_1", "label": "Delete"}
    with pytest.raises(Replaced):
        mounted["on_action"](press)
    mounted["on_action"](press)
    mounted["on_action"](press)
    assert attempts == ["begun", "begun", "done"]
