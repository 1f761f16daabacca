"""Every use of what Streamlit does not promise to keep. Run its tests before raising the version's bound."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from streamlit import config, net_util, runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

Container: TypeAlias = DeltaGenerator
"""What `st.container`, `st.empty` and their like return."""

CSS = Path(__file__).with_suffix(".css").read_text("utf-8")
DOWNLOAD_SECONDS = 15


def is_history_navigation() -> bool:
    """Whether the browser's Back or Forward started this run."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def is_fragment_run() -> bool:
    """Whether only a fragment is being run, and not the whole page."""
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def send_in_full() -> None:
    """For the rest of this run, do not count on the browser's cache of large elements.

    The browser names what it holds when it asks for a run, and drops an element after two runs without it. With more
    runs than that on their way, a reference to a dropped element would end the connection.
    """
    if context := get_script_run_ctx():
        context.cached_message_hashes = frozenset()


def widget_value(key: str) -> bytes | None:
    """A widget's value as it travels. Before the widget is drawn, it is what the browser has sent, if anything."""
    context = get_script_run_ctx()
    states = context.session_state.get_widget_states() if context else []
    return next((state.SerializeToString() for state in states if state.id.split("-", 2)[-1] == key), None)


def connection_check() -> Callable[[], bool]:
    """A function that tells, on any thread, whether the tab of this run is still connected."""
    if not (context := get_script_run_ctx(suppress_warning=True)):
        return lambda: True
    server, tab = runtime.get_instance(), context.session_id
    return lambda: server.is_active_session(tab)


def keep_downloads() -> None:
    """Let a download's file outlive its button by a while.

    Streamlit drops replaced files whenever anyone's run ends. On a page that reruns by itself, the button on screen
    would often lead to a 404.
    """
    files, dropped_at = runtime.get_instance().media_file_mgr, time.monotonic()
    drop = files.remove_orphaned_files

    def drop_seldom() -> None:
        nonlocal dropped_at
        if time.monotonic() > dropped_at + DOWNLOAD_SECONDS:
            dropped_at = time.monotonic()
            drop()

    files.remove_orphaned_files = drop_seldom  # type: ignore[method-assign]


def hide_advertisement() -> None:
    """Unless headless, Streamlit covers the first screen with an offer to install skills for coding assistants."""
    config.set_option("server.headless", True)


def stay_offline() -> None:
    """Streamlit would ask an outside service for this machine's public address, to check a visitor's origin."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def address_on_network() -> str | None:
    """Where other machines on the local network reach this one."""
    return net_util.get_internal_ip()


def run_command(arguments: Sequence[str]) -> None:
    """Run the `streamlit` command in this process."""
    from streamlit.web.cli import main

    main(arguments, prog_name="streamlit")
