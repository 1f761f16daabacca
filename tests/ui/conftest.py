import sys

import pytest
from streamlit.testing.v1 import AppTest

from mlviz.core.locations import APP_FOLDER
from mlviz.evaluation.settings import Settings
from mlviz.ui.live import task
from mlviz.ui.shared.recipes import Origin
from mlviz.ui.shared.state import Session


def driver(path):
    import runpy

    from mlviz.ui.shared import shell, sidebar

    with shell.frame("Test"):
        sidebar.dataset_picker()
        runpy.run_path(path)


@pytest.fixture
def open_page(monkeypatch):
    """Run a page without a browser, on a dataset as if it were uploaded."""
    # Streamlit puts its script there, and a process spawned by a later test would run it.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(task, "BRIEF_SECONDS", 180)

    def run(name, data=None, view=(), **settings):
        page = AppTest.from_function(driver, args=(str(APP_FOLDER / "pages" / f"{name}.py"),), default_timeout=180)
        current = page.session_state["session"] = Session(browser="test")
        current.switch_to(current.new_project(data, Origin("links.csv")) if data else "toy")
        current.settings, current.view = Settings(settings), dict(view)
        page.run()
        assert not page.exception, page.exception[0].stack_trace
        return page

    return run
