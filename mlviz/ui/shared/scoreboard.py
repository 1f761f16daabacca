"""The metrics of several methods on one split."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import isnan

import streamlit as st

from mlviz.evaluation.comparison import N_DRAWS, best_methods, redrawn
from mlviz.evaluation.decisions import rule_text, rule_title
from mlviz.evaluation.metrics import METRICS, Metric
from mlviz.evaluation.playback import Record
from mlviz.figures.changes import Changes
from mlviz.figures.run import Run
from mlviz.figures.scene import Scene
from mlviz.methods.base import Method
from mlviz.ui.live.view import ViewState
from mlviz.ui.shared.graph_player import show_stepped
from mlviz.ui.shared.text import Html, row, table_html, tag

BOLD = f"Bold: a lead that holds over {N_DRAWS} other draws."
PENDING = "…"
CHANGES_HELP = "Nodes that have all their labels right now and did not in the baseline, and the other way round."


@dataclass(frozen=True)
class Scoreboard:
    """A column for each method, at a step or at the end."""

    records: Sequence[Record]
    metrics: Sequence[str]
    step: int | None = None
    outdated: Collection[Method] = ()
    """The methods whose figures are for earlier settings, and are faded."""
    changes: Mapping[Method, Changes] = field(default_factory=dict)
    """Against a baseline, if one is held."""
    has_unreached: bool = True

    def html(self) -> Html:
        rows = [self._metric_row(METRICS[name]) for name in self.metrics]
        if self.has_unreached:
            shares = (f"{figures['unreached']:.1%}" if figures else None for figures in self._figures)
            rows.append(row("Unreached", self._cells(shares), help="The share of scored nodes that no label reached."))
        if self.changes and not any(each.run.trial.answers.incomplete for each in self.changes.values()):
            rows.append(row("Mended, broken", self._cells(map(self._counts, self.records)), "changes", CHANGES_HELP))
        if self.step is not None:
            first = METRICS[self.metrics[0]]
            ends = (
                None if each.last is None else first.text(each.steps[each.last][first.name]) for each in self.records
            )
            rows.append(row(f"{first.title} at the end", self._cells(ends), help="After the last step."))
        corner = "" if self.step is None else f"Step {self.step}"
        return table_html([corner, *(record.method.title for record in self.records)], rows, "scoreboard")

    @cached_property
    def _figures(self) -> list[dict[str, float] | None]:
        numbers = [record.number_for(self.step) for record in self.records]
        return [
            None if number is None else record.steps[number]
            for record, number in zip(self.records, numbers, strict=True)
        ]

    def _cells(self, texts: Iterable[str | None], leader: int | None = None) -> Iterator[Html]:
        for place, (record, text) in enumerate(zip(self.records, texts, strict=True)):
            if text is None or record.method in self.outdated:
                yield tag("td", text or PENDING, class_="outdated", title="Still being computed for these settings.")
            elif place == leader:
                yield tag("td", text, class_="strong", title=BOLD)
            else:
                yield tag("td", text)

    def _metric_row(self, metric: Metric) -> Html:
        texts = map(partial(self._figure_text, metric), self.records, self._figures)
        style = "large" if metric.name in self.metrics[:2] else ""
        return row(metric.heading, self._cells(texts, self._leader(metric)), style, metric.help)

    def _figure_text(self, metric: Metric, record: Record, figures: dict[str, float] | None) -> str | None:
        if figures is None:
            return None
        text = metric.text(figures[metric.name])
        if record.method not in self.changes:
            return text
        before = self.changes[record.method].baseline_metrics(self.step)
        return Html(text + _difference(metric, figures[metric.name], before[metric.name] if before else None))

    def _counts(self, record: Record) -> str | None:
        counts = self.changes[record.method].counts(self.step)
        return counts and f"+{counts[0]:,}, −{counts[1]:,}"

    def _leader(self, metric: Metric) -> int | None:
        """The method that is ahead of each other one both on screen and, beyond noise, under other draws."""
        draws = [record.draws for record in self.records if record.draws is not None]
        # The other draws are measured only at the end.
        has_ended = all(
            record.last is not None and record.number_for(self.step) == record.last for record in self.records
        )
        if self.outdated or not has_ended or len(draws) < len(self.records):
            return None
        leaders = [place for place, is_best in enumerate(best_methods(draws, metric)) if is_best]
        if len(leaders) != 1:
            return None
        shown = [metric.merit(round(figures[metric.name], metric.decimals)) for figures in self._figures if figures]
        own = shown.pop(leaders[0])
        return leaders[0] if all(own > other for other in shown) else None


def _difference(metric: Metric, figure: float, before: float | None) -> Html:
    """Of the two figures as they are shown."""
    if before is None:
        return tag("small", PENDING, class_="difference")
    change = round(figure, metric.decimals) - round(before, metric.decimals)
    if not metric.merit(change) or isnan(change):
        return tag("small", "±0", class_="difference")
    quality = "better" if metric.merit(change) > 0 else "worse"
    sign = "+" if change > 0 else "−"
    help = f"{quality.capitalize()} than the baseline's {metric.text(before)}."
    return tag("small", f"{sign}{metric.text(abs(change))}", class_=f"difference {quality}", title=help)


def board_versions(
    scene: Scene, runs: Sequence[Run], metrics: Sequence[str], redraws: bool = False, has_unreached: bool = True
) -> list[Html]:
    """The metrics of finished runs at each step of `scene`. To mark a lead, it `redraws` the known nodes."""
    for run in runs if redraws else ():
        run.record.draws = redrawn(run.trial)
    records = [run.record for run in runs]
    style = f"--rows: {len(metrics) + has_unreached - 2}"
    steps = [*range(scene.last_step), None]
    boards = (Scoreboard(records, metrics, step, has_unreached=has_unreached).html() for step in steps)
    return [tag("div", board, style=style, class_="board") for board in boards]


def board_caption(runs: Sequence[Run], is_random: bool = False) -> str:
    claim = BOLD if is_random else "The figures hold for these known nodes only."
    return f"On the hidden nodes. Decision rule: {rule_title(rule_text(runs[0].trial.setup))}. {claim}"


def show_scoreboard(state: ViewState, scene: Scene, runs: Sequence[Run], metrics: Sequence[str]) -> None:
    """At whichever step the player of `scene` shows."""
    show_stepped(state, f"{state.key}_board", board_versions(scene, runs, metrics))
    st.caption(board_caption(runs))
