"""Which methods a page with a graph player draws, and which it scores beside them."""

from dataclasses import dataclass

import streamlit as st

from mlviz.core.parameters import Parameters, Setup
from mlviz.methods.base import Method
from mlviz.methods.registry import METHODS, find_methods
from mlviz.ui.shared.controls import synced
from mlviz.ui.shared.state import remember, session

USUAL = "scrn,wvrn,an"
NOTHING = "nothing"
BASELINE = "the baseline"


@dataclass(frozen=True)
class Lineup:
    drawn: list[Method]
    scored: list[Method]
    """The drawn ones, and as many of the usual ones as make three."""
    has_baseline_beside: bool = False

    def in_use(self, parameters: Parameters, setup: Setup) -> Parameters:
        """Those of `parameters` that have an effect on a scored method."""
        names = {name for method in self.scored for name in setup.pick(method.parameters)}
        return tuple(each for each in setup.effective(parameters) if each.name in names)

    def own_parameters(self, setup: Setup) -> Parameters:
        """What the drawn methods have and the usual ones do not, which a page would otherwise not know to offer."""
        usual = {each.name for method in find_methods(USUAL) for each in method.parameters}
        own = {each.name: each for method in self.drawn for each in method.parameters if each.applies(setup)}
        return tuple(each for name, each in own.items() if name not in usual)


def choose_lineup(name: str, default: str = "SCRN", has_baseline: bool = False) -> Lineup:
    """A link holds the choice as one or two titles, as in "SCRN | wvRN"."""
    by_title = {method.title: method for method in METHODS.values()}
    named = session().view.get(name, default).split(" | ")
    titles = [title for title in named if title in by_title] or default.split(" | ")
    extras = [BASELINE] if has_baseline else []
    first, second, *_ = [*dict.fromkeys(titles), *(each for each in extras if each in named), NOTHING]

    def keep(*picked: str) -> None:
        remember(name, " | ".join(title for title in dict.fromkeys(picked) if title != NOTHING), default)

    with st.container(horizontal=True, width="content"):
        help = f"The method to draw. {first}: {by_title[first].summary}"
        synced(
            st.selectbox,
            "Show",
            name,
            first,
            lambda title: keep(title, second),
            options=list(by_title),
            help=help,
            width=150,
        )
        others = [NOTHING, *extras, *(title for title in by_title if title != first)]
        help = f"A second method{', or the baseline' if has_baseline else ''}, to play side by side."
        synced(
            st.selectbox,
            "Beside",
            f"{name}_beside",
            second,
            lambda title: keep(first, title),
            options=others,
            help=help,
            width=150,
        )
    drawn = [by_title[title] for title in (first, second) if title in by_title]
    usual = find_methods(USUAL)
    scored = list(dict.fromkeys([*drawn, *usual]))[: len(usual)]
    return Lineup(drawn, sorted(scored, key=list(METHODS.values()).index), second == BASELINE)
