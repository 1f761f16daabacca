"""These fail if Streamlit changes a private part. The browser tests hold the rest: Back, cuts and the advertisement."""

import re
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import streamlit as st
from streamlit import config, net_util, runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.testing.v1 import AppTest
from streamlit.web import skills

from mlviz.core.locations import APP_FOLDER
from mlviz.ui.live import internals


def test_no_other_file_imports_a_private_part():
    files = [APP_FOLDER / "app.py", *APP_FOLDER.glob("pages/*.py"), *APP_FOLDER.glob("mlviz/**/*.py")]
    private = re.compile(r"(from|import) streamlit(?! as st$)|\bst\.(_|runtime|web|config|elements)", re.MULTILINE)
    assert [file.name for file in files if private.search(file.read_text("utf-8"))] == ["internals.py"]


def test_no_other_file_names_streamlits_markup():
    endings = ".py", ".js", ".css", ".html"
    files = [file for folder in ("pages", "mlviz") for file in (APP_FOLDER / folder).rglob("*")]
    private = re.compile(r"data-test|dataset\.test|[\"'.=]st[A-Z]|st-emotion|st-key-\w+ >|> \.st-key")
    found = {file.name for file in files if file.suffix in endings and private.search(file.read_text("utf-8"))}
    assert found == {"internals.js", "internals.css"}


@pytest.mark.parametrize(
    ("ask", "field", "value"),
    [
        (internals.is_history_navigation, "is_history_navigation", True),
        (internals.is_fragment_run, "fragment_ids_this_run", ["one"]),
    ],
)
def test_what_started_a_run(monkeypatch, ask, field, value):
    assert field in ScriptRunContext.__dataclass_fields__ and not ask()
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: SimpleNamespace(**{field: value}))
    assert ask()


def test_a_run_can_forget_what_the_browser_has_cached(monkeypatch):
    assert "cached_message_hashes" in ScriptRunContext.__dataclass_fields__
    context = SimpleNamespace(cached_message_hashes=frozenset("a"))
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    internals.send_in_full()
    assert not context.cached_message_hashes


def test_a_widgets_value_is_found_by_its_key():
    def page():
        import streamlit as st

        from mlviz.ui.live import internals

        st.text_input("Name", key="first-name")
        st.session_state["found"] = internals.widget_value("first-name"), internals.widget_value("name")

    own, other = AppTest.from_function(page).run().text_input[0].input("Ada").run().session_state["found"]
    assert b"Ada" in own and other is None


def test_a_task_can_tell_that_its_tab_is_gone(monkeypatch):
    server, tabs = Mock(runtime.Runtime), {"mine"}
    server.is_active_session.side_effect = tabs.__contains__
    monkeypatch.setattr(runtime, "get_instance", lambda: server)
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda **_: SimpleNamespace(session_id="mine"))
    is_connected = internals.connection_check()
    assert "session_id" in ScriptRunContext.__dataclass_fields__ and is_connected()
    tabs.clear()
    assert not is_connected()


@pytest.mark.parametrize(("seconds", "is_kept"), [(600, True), (-1, False)])
def test_a_replaced_download_is_kept_for_a_while(monkeypatch, seconds, is_kept):
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    monkeypatch.setattr(runtime, "get_instance", lambda: SimpleNamespace(media_file_mgr=files))
    monkeypatch.setattr(internals, "DOWNLOAD_SECONDS", seconds)
    internals.keep_downloads()
    address = files.add(b"old", "text/csv", "button", is_for_static_download=True)
    for content in (b"newer", b"newest", b"last"):
        files.add(content, "text/csv", "button", is_for_static_download=True)
        files.remove_orphaned_files()
    assert bool(files.read_file(address.rpartition("/")[2])) == is_kept


def test_the_advertisement_is_withheld():
    before = st.get_option("server.headless")
    config.set_option("server.headless", False)
    internals.hide_advertisement()
    reason = skills.nudge_suppression_reason()
    config.set_option("server.headless", before)
    assert reason == "headless"


def test_addresses_are_found_without_an_outside_service(monkeypatch):
    monkeypatch.setattr(net_util, "get_external_ip", Mock(side_effect=AssertionError))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.7")
    internals.stay_offline()
    assert (net_util.get_external_ip(), internals.address_on_network()) == (None, "192.0.2.7")


def test_the_command_runs_in_this_process(capsys):
    with pytest.raises(SystemExit):
        internals.run_command(["--version"])
    assert st.__version__ in capsys.readouterr().out
