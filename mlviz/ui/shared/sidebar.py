"""The parts of the sidebar that all pages share."""

from urllib.parse import urlencode

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.datasets.loading import NAMES, is_name
from mlviz.evaluation.settings import Settings
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.state import UPLOAD, remember, session
from mlviz.ui.shared.widgets import folded


def request_dataset(choice: str) -> None:
    """For callbacks, where a download could show no progress. `dataset_picker` does the loading."""
    st.session_state["requested"] = choice


def dataset_picker() -> None:
    current = session()
    try:
        if choice := st.session_state.pop("requested", None):
            with st.sidebar, st.spinner("Loading"):
                current.switch_to(choice)
    except DataError as error:
        current.notices.append(str(error))
    if saved := st.session_state.pop("loaded_settings", None):
        current.settings = saved.settings
        chosen_methods.restore(saved.methods)
        current.notices += filter(None, [saved.mismatch(current.data)])

    def title(choice: str) -> str:
        return f"{current.upload[0].name} (uploaded)" if choice == UPLOAD and current.upload else choice

    options = list(dict.fromkeys([*[UPLOAD] * bool(current.upload), *NAMES, current.choice]))
    help = "Built-in data, or public benchmarks that download on first use. Bring your own on the Data page."
    with st.sidebar:
        synced(
            st.selectbox,
            "Dataset",
            "dataset",
            current.choice,
            request_dataset,
            options=options,
            format_func=title,
            help=help,
        )


def keeping() -> None:
    """The link and the settings file."""
    current = session()
    with st.sidebar:
        fold = folded("Link" if current.local_settings else "Link and settings file", "keeping")
    if not fold:
        return
    with fold:
        query = urlencode(current.link_parameters())
        st.caption(
            "The page's address holds every setting" + (", but not your data." if current.choice == UPLOAD else ".")
        )
        st.code(f"{st.context.url}?{query}".rstrip("?"), language=None, wrap_lines=True)
        if not current.local_settings:
            _settings_file()
        st.button("Reset settings", on_click=_reset, help="Put every parameter back to its default.")


def _settings_file() -> None:
    saved = SavedSettings.of(session().data, session().settings, chosen_methods.names()).to_json
    help = "The method and its settings as JSON, which this page and `mlviz evaluate --settings FILE` both load."
    st.download_button("Save settings", saved, "mlviz-settings.json", "application/json", help=help)
    help = "Restore a saved method and its settings, and their dataset if it is built in or in the catalog."
    st.file_uploader(
        "Load settings", "json", key="settings_file", on_change=_load_settings, help=help, max_upload_size=1
    )


def restore(saved: SavedSettings) -> None:
    """Go back to saved settings, on their own data where that is at hand."""
    current = session()
    if not saved.fits(current.data):
        if current.upload and saved.fits(current.upload[0]):
            request_dataset(UPLOAD)
        elif is_name(saved.dataset_name):
            request_dataset(saved.dataset_name)
    st.session_state["loaded_settings"] = saved


def _load_settings() -> None:
    if file := st.session_state["settings_file"]:
        try:
            saved = SavedSettings.from_json(file.getvalue(), file.name)
        except DataError as error:
            session().notices.append(str(error))
            return
        restore(saved)
        if not saved.methods:
            session().notices.append(f"{file.name} names no method, so choose the one that it was saved for.")


def _reset() -> None:
    current = session()
    for name in current.local_settings:
        remember(name, None)
    if not current.local_settings:
        current.settings = Settings()
