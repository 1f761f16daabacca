"""One uploaded file: its first rows with a role above each column, and the options that applied to it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlviz import io
from mlviz.core.columns import TYPES
from mlviz.core.wording import counted
from mlviz.io.roles.links import LINK_ROLES
from mlviz.ui.data.draft import draft
from mlviz.ui.shared.text import plain, tag

SHOWN_COLUMNS = 7
SHOWN_ROWS = 4
ROLE_HELP = {
    "id": "id names the node",
    "name": "name is shown instead of the id",
    "link end": "two link ends make a link",
    "group": "members that share a group are linked",
    "weight": "weight is a link's strength, and may be negative",
    "type": "type says what kind of link it is",
    "sign": "sign says + or −",
    "direction": "direction says directed or undirected",
    "label": "label is what to predict",
    "feature": "feature is evidence",
    "text": "text is free text",
    "ignored": "ignored is left out",
}
TYPE_HELP = (
    "What the cells hold: a number is a quantity; a category is one of some names or codes; a list has several of "
    "those, or is a vector; a date counts as its time; text is read for its words."
)


def show_file(file: io.FilePreview, offered: set[str]) -> None:
    """`offered` collects the options that have a control, since some apply to several files."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(file.name)}**" + f" as {file.role}" * (file.role != "source"), width="content")
        start = _first_column(file)
    if file.roles:
        shown = file.columns[start : start + SHOWN_COLUMNS]
        widths = _widths([file.roles[column] for column in shown])
        for show in (_role, _cells, _type)[: 3 if file.types else 2]:
            places = st.columns(widths, vertical_alignment="bottom")
            for place, column in zip(places, shown, strict=False):
                with place:
                    show(file, column)
    elif len(file.rows):
        st.dataframe(file.rows.head(SHOWN_ROWS + 1), hide_index=True)
    names = [name for name in file.settings if name not in offered and not _is_set_by_roles(file, name)]
    offered.update(names)
    with st.container(horizontal=True):
        for name in names:
            _option_control(file, io.OPTIONS[name])


def _widths(roles: list[str]) -> list[float]:
    """Texts share the room that a table of few columns leaves."""
    spare = SHOWN_COLUMNS - len(roles)
    if "text" not in roles:
        return [1] * SHOWN_COLUMNS
    return [1 + spare / roles.count("text") if role == "text" else 1 for role in roles]


def _first_column(file: io.FilePreview) -> int:
    n_columns = len(file.roles)
    if n_columns <= SHOWN_COLUMNS:
        return 0
    starts = [*range(0, n_columns - SHOWN_COLUMNS, SHOWN_COLUMNS), n_columns - SHOWN_COLUMNS]
    start = st.selectbox(
        "Columns to show",
        starts,
        format_func=lambda start: f"Columns {start + 1:,} to {start + SHOWN_COLUMNS:,}",
        key=f"columns_{file.role}_{n_columns}",
        help="Which of the columns to show.",
        label_visibility="collapsed",
        width=220,
    )
    counts = ((role, len(file.having(role))) for role in ROLE_HELP)
    st.caption(
        f"{counted(n_columns, 'column')}: " + ", ".join(f"{count:,} × {role}" for role, count in counts if count)
    )
    return start


def _role(file: io.FilePreview, column: str) -> None:
    current, role = draft(), file.roles[column]
    preview, roles = current.preview, list(dict.fromkeys([*file.possible_roles, role]))
    key = f"role_{file.role}_{file.columns.index(column)}_{current.revision}"
    st.selectbox(
        plain(column[:80]),
        roles,
        roles.index(role),
        key=key,
        on_change=chooser(file, key, role, lambda chosen: preview.assigning(file, column, chosen)),
        help=f"What this column is: {'; '.join(ROLE_HELP[each] for each in roles)}.",
    )


def _cells(file: io.FilePreview, column: str) -> None:
    cells = (tag("div", cell[:200] or "\xa0", title=cell[:500]) for cell in file.rows[column].head(SHOWN_ROWS))
    st.html(tag("div", *cells, class_="mlviz-cells" + " ignored" * (file.roles[column] == "ignored")))


def _type(file: io.FilePreview, column: str) -> None:
    if kind := file.types.get(column):
        preview, key = draft().preview, f"type_{file.role}_{file.columns.index(column)}_{draft().revision}"
        choose = chooser(file, key, kind, lambda chosen: preview.typing(file, column, chosen))
        st.selectbox(
            f"Type of {plain(column[:40])}", TYPES, TYPES.index(kind), key=key, on_change=choose, help=TYPE_HELP
        )


def chooser(
    file: io.FilePreview, key: str, drawn: Any, options_for: Callable[[Any], dict[str, Any]]
) -> Callable[[], None]:
    """A control's callback. Streamlit also calls it for a control that has just left the page, with its old value."""
    current, files = draft(), draft().files

    def choose() -> None:
        if current.files is files and st.session_state[key] not in (drawn, drawn or ""):
            current.choose(options_for(st.session_state[key]), file.role)

    return choose


def _is_set_by_roles(file: io.FilePreview, option: str) -> bool:
    if option == "kind_column":
        return False
    if option.removesuffix("_column") in LINK_ROLES:  # a graph file's link attributes are not among its columns
        return "weight" in file.possible_roles
    if option in ("kind", "label_columns"):  # the sentence above has them
        return True
    return bool(file.roles) and option.endswith("_column")


def control_name(option: str) -> str:
    name = option.removeprefix("attribute_").removeprefix("label_" * (option[6:] in io.OPTIONS))
    return name.replace("_", " ").capitalize()


def _option_control(file: io.FilePreview, option: io.Option) -> None:
    setting = file.settings[option.name]
    current, value, label = draft(), setting.value, control_name(option.name)
    key = f"{option.name}_{current.revision}"
    drawn = bool(value) if option.type is bool else list(value or ()) if option.type is tuple else value
    common: dict[str, Any] = {
        "key": key,
        "on_change": chooser(file, key, drawn, lambda chosen: {option.name: option.check(chosen)}),
        "help": option.help,
        "width": 360 if option.type is tuple else 135,
    }
    if option.type is bool:
        st.selectbox(label, [True, False], int(not value), format_func=lambda yes: "yes" if yes else "no", **common)
    elif option.type is int:
        st.number_input(label, 0, value=value, **common)
    elif option.type is tuple:
        chosen = list(value or ())
        choices = list(dict.fromkeys([*setting.choices, *chosen]))
        st.multiselect(label, choices, chosen, accept_new_options=True, **common)
    elif setting.choices:
        choices = list(dict.fromkeys([*setting.choices, *([] if value is None else [value])]))
        index = None if value is None else choices.index(value)
        st.selectbox(label, choices, index, accept_new_options=option.is_open, **common)
    else:
        st.text_input(label, value or "", **common)
