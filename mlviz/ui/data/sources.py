"""Built-in, catalog and generated data."""

import streamlit as st

from mlviz.datasets.builtin import BUILT_IN
from mlviz.datasets.catalog import CATALOG
from mlviz.datasets.generator import GENERATOR_PARAMETERS, generated_name
from mlviz.ui.live.buttons import button
from mlviz.ui.shared import controls
from mlviz.ui.shared.sidebar import request_dataset
from mlviz.ui.shared.state import session


def _load_button(name: str, label: str, help: str) -> None:
    is_current = name == session().choice
    icon = ":material/check:" if is_current else None
    button(
        label,
        on_click=request_dataset,
        args=(name,),
        disabled=is_current,
        icon=icon,
        help=help,
        type="secondary",
    )


def built_in() -> None:
    for column, (name, about) in zip(st.columns(len(BUILT_IN)), BUILT_IN.items(), strict=True):
        with column:
            _load_button(name, f"Use {name}", "Make this the current dataset.")
            st.caption(about)


def from_catalog() -> None:
    picker, about = st.columns([1, 2], gap="medium")
    with picker:
        help = "Public benchmark data. It is downloaded once, and checked against its SHA-256."
        name = controls.choose(
            "Benchmark",
            "catalog",
            list(CATALOG),
            help,
            format_func=lambda name: f"{name} ({CATALOG[name].kind})",
        )
        entry = CATALOG[name]
        label = f"Use {name}" if entry.is_downloaded else f"Download {name} ({entry.size / 1e6:.1f} MB)"
        _load_button(name, label, "Make this the current dataset.")
    about.markdown(f"**{entry.description}.** {entry.remark}\n\nCredit: {entry.credit}.\n\nTerms: {entry.terms}")


def generator() -> None:
    values, columns = {}, st.columns(3, gap="medium")
    for index, parameter in enumerate(GENERATOR_PARAMETERS):
        with columns[index % 3]:
            values[parameter.name] = controls.local_setting("generate", parameter)
    _load_button(generated_name(values), "Generate", "Make a synthetic network of overlapping groups, with attributes.")
