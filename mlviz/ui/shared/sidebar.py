"""The parts of the sidebar that all pages share."""

from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from mlviz.core.arrays import digest
from mlviz.core.errors import DataError
from mlviz.datasets.loading import NAMES, is_name
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.projects.shelf import Shelf
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import folded

ADDRESS_IS_KEY = "**The address is the key:** anyone who has it and can reach this server can read, edit and delete it."


def project_titles() -> dict[str, str]:
    """This browser's projects by key, the newest first. No two have the same title."""
    titles, uses = {}, Counter[str]()
    for key, name in Shelf.usual().listed_for(session().browser).items():
        uses[name] += 1
        titles[key] = f"{name} (project{f' {uses[name]}' * (uses[name] > 1)})"
    return dict(reversed(titles.items()))


def request_dataset(choice: str) -> None:
    """For callbacks, where a download could show no progress. `dataset_picker` does the loading."""
    st.session_state["requested"] = choice


def dataset_picker() -> None:
    current = session()
    if choice := st.session_state.get("requested"):
        with current.noting_refusals(), st.sidebar, st.spinner("Loading"):
            st.session_state.pop("requested", None)  # only now, since drawing the spinner may end this run
            current.switch_to(choice)
    if saved := st.session_state.pop("loaded_settings", None):
        current.settings = saved.settings
        current.notices += filter(None, [saved.mismatch(current.data)])
        # Only now, since opening other data brings that data's own choices.
        st.session_state.pop("choose_methods")(saved)

    titles = project_titles() | {name: name for name in NAMES}
    titles.setdefault(current.choice, current.data.name if current.project else current.choice)
    help = "Your projects, built-in data, or public benchmarks that download on first use. Upload on the Data page."
    # The browser answers with the title that it shows, so other titles need another widget.
    key = f"dataset_{digest(repr(titles))[:8]}"
    with st.sidebar.container(key="dataset"):
        choices: dict[str, Any] = {"options": list(titles), "format_func": titles.get, "help": help}
        synced(st.selectbox, "Dataset", key, current.choice, request_dataset, **choices)
    if (meaning := current.data.meaning) and meaning.why_not:
        st.sidebar.caption(f":material/warning: {plain(meaning.why_not)}")


def keeping() -> None:
    """The link and the settings file."""
    current = session()
    with st.sidebar:
        fold = folded("Link" if current.local_settings else "Link and settings file", "keeping")
    if not fold:
        return
    with fold:
        query = urlencode(current.link_parameters())
        is_key = current.project and not current.has_own_data
        st.caption(f"This opens the project. {ADDRESS_IS_KEY}" if is_key else "The page's address holds every setting.")
        st.code(f"{st.context.url}?{query}".rstrip("?"), language=None, wrap_lines=True)
        if not current.local_settings:
            _settings_file()
        button("Reset settings", on_click=_reset, help="Put every parameter back to its default.")


def _settings_file() -> None:
    saved = SavedSettings.of(
        session().data, session().settings, chosen_methods.names(), chosen_methods.fractions()
    ).to_json
    help = "The method and its settings as JSON, which this page and `mlviz evaluate --settings FILE` both load."
    st.download_button("Save settings", saved, "mlviz-settings.json", "application/json", help=help)
    help = "Restore a saved method and its settings, and their dataset if it is built in or in the catalog."
    st.file_uploader(
        "Load settings", "json", key="settings_file", on_change=_load_settings, help=help, max_upload_size=1
    )


def restore(saved: SavedSettings, choose_methods: Callable[[SavedSettings], None]) -> None:
    """Go back to saved settings, on their own data where that is at hand, and then let `choose_methods` follow."""
    current = session()
    own_names = (current.data.name, current.project.reading.get("source")) if current.project else ()
    if is_name(saved.dataset_name) and saved.dataset_name not in own_names and not saved.fits(current.data):
        request_dataset(saved.dataset_name)
    st.session_state["loaded_settings"] = saved
    st.session_state["choose_methods"] = choose_methods


def _load_settings() -> None:
    if file := st.session_state["settings_file"]:
        try:
            saved = SavedSettings.from_json(file.getvalue(), file.name)
        except DataError as error:
            session().notices.append(str(error))
            return
        restore(saved, chosen_methods.choose_everywhere)
        if not saved.methods:
            session().notices.append(f"{file.name} names no method, so choose the one that it was saved for.")


def _reset() -> None:
    current = session()
    for name in current.local_settings:
        remember(name, None)
    if not current.local_settings:
        current.settings = Settings()
