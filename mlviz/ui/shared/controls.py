"""Widgets that show the session's state and write back to it."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mlviz.core.errors import DataError
from mlviz.core.parameters import Parameter, Setup, Value
from mlviz.evaluation.metrics import METRICS, Metric
from mlviz.evaluation.results import fraction_text
from mlviz.evaluation.settings import PARAMETERS, Settings
from mlviz.evaluation.splits import LABELED
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS
from mlviz.ui.live import internals
from mlviz.ui.shared import chosen_methods
from mlviz.ui.shared.slider import finely, open_menu, slider
from mlviz.ui.shared.state import remember, session
from mlviz.ui.shared.text import plain
from mlviz.ui.shared.widgets import folded

T = TypeVar("T")
Widget = Callable[..., Any]


def synced(
    widget: Widget,
    label: str,
    key: str,
    current: Any,
    on_pick: Callable[[Any], None],
    is_shared: bool = False,
    **options: Any,
) -> None:
    """Draw a widget at `current`, wherever that came from. Other tabs can change a value that `is_shared`."""
    drawn = session().drawn_widgets
    # After a restart, the browser may hold a choice that never reached the address.
    sent = None if is_shared or key in st.session_state else internals.widget_value(key)
    # Setting it every time would undo what is being typed. A widget that is new to the page has to be told, though.
    if not sent and (key not in drawn or key not in st.session_state or st.session_state[key] != current):
        st.session_state[key] = current
    if key not in drawn:
        drawn.append(key)
    widget(label, key=key, on_change=lambda: on_pick(st.session_state[key]), persist_state="session", **options)
    if sent and st.session_state[key] != current:
        if internals.widget_value(key) == sent:  # it is still one of the options
            on_pick(st.session_state[key])
        st.rerun()


def value_text(parameter: Parameter[Any], value: Any) -> str:
    return fraction_text(value) if parameter.name == LABELED.name else parameter.text(value)


def values_text(values: Mapping[str, Value]) -> str:
    """Settings as their controls show them."""
    groups = []
    for owner, own in _by_owner(values).items():
        text = ", ".join(_setting_text(name, value) for name, value in own.items())
        groups.append(f"{text} for {method_title(owner)}" if owner else text)
    return "; ".join(groups)


def _by_owner(values: Mapping[str, Value]) -> dict[str, dict[str, Value]]:
    """Under the name of the method that they are for, or under "" if they are for all."""
    groups: dict[str, dict[str, Value]] = {}
    for name, value in values.items():
        owner, _, own_name = name.rpartition(".")
        groups.setdefault(owner, {})[own_name] = value
    return groups


def _setting_text(name: str, value: Value) -> str:
    if name not in PARAMETERS:  # a pinned run may be that of a plugin
        return f"{name} = {value}"
    parameter = PARAMETERS[name]
    return f"{parameter.short_title} = {value_text(parameter, value)}"


def _control(
    parameter: Parameter[Any],
    key: str,
    current: Any,
    on_pick: Callable[[Any], None],
    options: list[Any],
    has_curve: bool = False,
) -> None:
    shown: dict[str, Any] = {
        "options": options,
        "help": parameter.help,
        "format_func": partial(value_text, parameter),
    }
    if len(options) == 1 or (parameter.choices and not has_curve):
        synced(st.selectbox, parameter.title, key, current, on_pick, **shown)
    elif parameter.choices:
        open_menu(parameter.title, key, current, on_pick, **shown)
    else:
        slider(parameter.title, key, current, on_pick, has_curve=has_curve, **shown)


def setting(
    parameter: Parameter[Any], setup: Setup | None = None, without: Container[str] = (), has_curve: bool = False
) -> None:
    """The control of a parameter that all pages share. With `has_curve`, it shows the page's `curve_topic` for it."""
    setup = setup or session().setup
    current = setup[parameter]
    if parameter.choices:
        options = [choice for choice in parameter.options(setup) if choice == current or choice not in without]
    else:
        usual = parameter.options(setup.replacing(**{parameter.name: parameter.default_for(setup)}))
        options = sorted({*finely(usual), current})

    def on_pick(value: Any) -> None:
        session().set({parameter.name: value})

    _control(parameter, parameter.name, current, on_pick, options, has_curve)


def settings(*parameters: Parameter[Any], method: Method | None = None) -> None:
    """The controls of those parameters that have an effect now. A page about one `method` shows that one's values."""
    setup = session().setup_of(method)
    for parameter in setup.effective(parameters):
        setting(parameter, setup)


def more_settings(methods: Sequence[Method], extra: Iterable[Parameter[Any]], shown: Iterable[Parameter[Any]]) -> None:
    """Fold away whatever else the methods depend on."""
    only = methods[0] if len(methods) == 1 else None
    names = {parameter.name for parameter in shown}
    candidates = [*(parameter for method in methods for parameter in method.parameters), *extra]
    rest = {each.name: each for each in session().setup_of(only).effective(candidates) if each.name not in names}
    fold_settings(lambda: settings(*rest.values(), method=only))


def _name_own_values() -> None:
    """Say which methods do not follow the shared settings, and where."""
    for owner, own in _by_owner(session().settings.values).items():
        if owner:
            titles = ", ".join(PARAMETERS[name].short_title for name in own)
            st.caption(plain(f"Set for {method_title(owner)} alone: {titles}."))


def fold_settings(draw: Callable[[], None]) -> bool:
    """Draw some controls under More settings, with the values for one method only. Return whether it is open."""
    own = ", ".join(f"{name}={value}" for name, value in session().settings.values.items() if "." in name)
    _name_own_values()
    if not (fold := folded("More settings", "more_settings")):
        return False
    with fold:
        draw()
        synced(
            st.text_input,
            "For one method only",
            "own_settings",
            own,
            _set_own,
            placeholder="wvrn.beta=1",
            help="Values that apply to one method, such as wvrn.beta=1, separated by commas.",
        )
    return True


def _set_own(text: str) -> None:
    current = session()
    shared = Settings({name: value for name, value in current.settings.values.items() if "." not in name})
    try:
        current.settings = shared.updated(Settings.parse(filter(str.strip, text.split(","))).values)
    except DataError as error:
        current.notices.append(str(error))


def local_setting(prefix: str, parameter: Parameter[Any], default: Any = None) -> Any:
    """The control of a parameter that belongs to one view, such as a lesson."""
    name, default = f"{prefix}_{parameter.name}", parameter.default if default is None else default
    session().local_settings.append(name)
    current = local_value(prefix, parameter, default)
    _control(parameter, name, current, partial(remember, name, default=default), _local_options(parameter, default))
    return current


def local_value(prefix: str, parameter: Parameter[Any], default: Any = None) -> Any:
    """Where the control of a `local_setting` stands."""
    default = parameter.default if default is None else default
    return _remembered(f"{prefix}_{parameter.name}", _local_options(parameter, default), default)


def _local_options(parameter: Parameter[Any], default: Any) -> list[Any]:
    return list(parameter.choices) or finely(sorted({*parameter.stops, default}))


def choose_number(label: str, name: str, options: Sequence[int], help: str, default: int) -> int:
    """Like `choose`, with a slider."""
    current = _remembered(name, options, default)
    slider(label, name, current, partial(remember, name, default=default), options, help, "{:,}".format)
    return current


def _remembered(name: str, options: Sequence[T], default: T) -> T:
    text = session().view.get(name)
    return next((option for option in options if str(option) == text), default)


def choose(
    label: str,
    name: str,
    options: Sequence[T],
    help: str,
    default: T | None = None,
    widget: Widget = st.selectbox,
    **extra: Any,
) -> T:
    """One of `options`, kept in the link under `name`. The default is the first."""
    fallback = options[0] if default is None or default not in options else default
    current = _remembered(name, options, fallback)
    on_pick = partial(remember, name, default=fallback)
    synced(widget, label, name, current, on_pick, options=options, help=help, **extra)
    return current


def tabs(label: str, name: str, options: Sequence[str], help: str, default: str | None = None) -> str:
    """Like `st.tabs`, but only the chosen one is computed."""
    return choose(label, name, options, help, default, st.segmented_control, required=True)


def choose_many(label: str, name: str, options: Sequence[T], help: str, default: list[T], **extra: Any) -> list[T]:
    by_text, text = {str(option): option for option in options}, session().view.get(name)
    current = default if text is None else [by_text[each] for each in dict.fromkeys(text.split(",")) if each in by_text]
    on_pick = partial(remember, name, default=default)
    synced(st.multiselect, label, name, current, on_pick, options=options, help=help, **extra)
    return current


def method_title(name: str) -> str:
    return METHODS[name].title if name in METHODS else name


def choose_method(label: str, name: str, names: Sequence[str], help: str) -> Method:
    method = METHODS[choose(label, name, names, help, format_func=method_title)]
    chosen_methods.note([method])
    return method


def choose_metric(names: Iterable[str] = METRICS, **extra: Any) -> Metric:
    help = "The metric that the curves and charts show; ↑ means more is better."
    return METRICS[choose("Metric", "metric", list(names), help, format_func=lambda key: METRICS[key].heading, **extra)]


def chosen_metric(names: Sequence[str]) -> Metric:
    """Where `choose_metric` stands, also while it is not drawn."""
    return METRICS[_remembered("metric", names, names[0])]


def switch(label: str, name: str, help: str) -> bool:
    """A toggle that is kept in the link. It is off by default."""
    is_on = name in session().view
    synced(st.toggle, label, name, is_on, partial(remember, name, default=False), help=help)
    return is_on
