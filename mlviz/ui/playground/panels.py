"""What stands beside the Playground's picture: the metrics as HTML for each step, and the lasso's members."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from mlviz.core.arrays import Bools, Ints
from mlviz.core.parameters import Setup
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import rule_text, rule_title
from mlviz.evaluation.metrics import METRICS, Metric, counted_pairs, tallies
from mlviz.evaluation.playback import Record
from mlviz.figures.changes import Changes
from mlviz.figures.run import Run
from mlviz.figures.scene import Scene
from mlviz.figures.step_curve import StepCurve
from mlviz.graph.links import degrees
from mlviz.methods import inputs
from mlviz.methods.base import Method
from mlviz.ui.live.buttons import button
from mlviz.ui.live.view import DISPUTES, MISTAKES, View, ViewState, selection
from mlviz.ui.shared.graph_player import following, mount_stepped
from mlviz.ui.shared.members import label_mix, member_table
from mlviz.ui.shared.scoreboard import BOLD, PENDING, Scoreboard
from mlviz.ui.shared.selection import SELECT
from mlviz.ui.shared.state import remember
from mlviz.ui.shared.text import Html, name_heading, plain, row, table_html, tag

BOARD, CURVE, REGION = "board", "curve", "region_metrics"
COLLAPSE = 0.1  # a fall of the first metric from its peak


@dataclass
class LastResults:
    """Each method's last results, which stand in, faded, until the new ones are there."""

    figures: dict[Method, Record] = field(default_factory=dict)
    curves: dict[Method, Record] = field(default_factory=dict)


@dataclass(frozen=True)
class MetricPanels:
    metrics: Sequence[str]
    has_unreached: bool
    curve_metric: Metric | None
    view: View
    last: LastResults
    selected: Bools | None
    """Explore's selection, over the whole network."""

    def members(self, scene: Scene, step: int | None) -> Ints:
        """A selection counts whole, also where only a sample is drawn, until the picture narrows it."""
        if self.selected is None or self.view.region or self.view.only or self.view.expanded:
            return selection(self.view, scene, step)
        return np.flatnonzero(self.selected)

    def topics(
        self, runs: Sequence[Run], changes: Mapping[Method, Changes], scene: Scene, steps: Sequence[int | None]
    ) -> dict[str, list[str]]:
        topics = {BOARD: [self._board(runs, changes, step) for step in steps]}
        if self.curve_metric:
            baselines = [each.baseline for each in changes.values() if each.baseline.nodes is not None]
            ghosts = [run.record for run in baselines if run.record.is_complete]
            topics[CURVE] = self._curves([run.record for run in runs], ghosts, self.curve_metric, steps)
        if self.view.region or self.selected is not None:
            topics[REGION] = [_region_table(runs, self.members(scene, step), step) for step in steps]
        return topics

    def _board(self, runs: Sequence[Run], changes: Mapping[Method, Changes], step: int | None) -> str:
        records = [run.record for run in runs]
        outdated = [each.method for each in records if each.number_for(step) is None]
        kept = self.last.figures
        kept |= {each.method: each for each in records if each.method not in outdated}
        shown = [kept.get(each.method, each) for each in records]
        board = Scoreboard(shown, self.metrics, step, outdated, changes, self.has_unreached).html()
        n_rows = len(self.metrics) + self.has_unreached + (2 if changes else 0)
        return tag("div", board, _board_note(runs), style=f"--rows: {n_rows - 1}", class_="board")

    def _curves(
        self, records: Sequence[Record], ghosts: Sequence[Record], metric: Metric, steps: Sequence[int | None]
    ) -> list[str]:
        kept = self.last.curves
        kept |= {each.method: each for each in records if each.is_complete}
        if not (shown := [kept[each.method] for each in records if each.method in kept]):
            return [""]
        curve = StepCurve.of(shown, metric, ghosts)
        style = "" if all(each.is_complete for each in records) else "outdated"
        texts = (_collapse_note(record, self.metrics[0]) for record in shown)
        notes = [tag("p", text, class_="mlviz-caption collapse") for text in texts if text]
        return [tag("div", Html(curve.at(step)), *notes, class_=style) for step in steps]


def _board_note(runs: Sequence[Run]) -> Html:
    split = runs[0].trial.split
    counts = f"{counted(np.count_nonzero(split.train), 'node')} known, {counted(len(split.test), 'hidden one')} scored."
    rules = " or ".join(dict.fromkeys(rule_title(rule_text(each.trial.setup)) for each in runs))
    unfinished = [run.record for run in runs if run.record.draws is None]
    claim = "Nothing is bold until other draws have been run." if unfinished else BOLD
    if failed := next((each for each in unfinished if each.failure), None):
        claim = f"⚠ Nothing is bold, since {failed.method.title} failed on other known nodes. {failed.failure}"
    return tag("p", f"{counts} Decision rule: {rules}. {claim}", class_="mlviz-caption")


def _collapse_note(record: Record, name: str) -> str | None:
    metric, values = METRICS[name], [each[name] for _, each in sorted(record.steps.items())]
    peak, last = int(np.argmax(values)), len(values) - 1
    if not (record.method.why_it_collapses and values[peak] - values[last] > COLLAPSE):
        return None
    return (
        f"⚠ {record.method.title}'s {metric.title} falls from {metric.text(values[peak])} at step {peak} to "
        f"{metric.text(values[last])} at step {last}. {record.method.why_it_collapses} Lower Iterations, or label more."
    )


def region_panel(state: ViewState, scene: Scene, setup: Setup, nodes: Ints, filters: Sequence[str]) -> None:
    view = state.view
    parts = ["region", "only", "expanded", *["step"] * bool(view.only)]
    by_either = " by either method" if len(scene.panels) > 1 else ""
    kinds = {
        MISTAKES: f" with mistakes{by_either}",
        DISPUTES: " in dispute",
        "changes": " mended or broken",
        "mended": " mended",
        "broken": " broken",
    }
    with following(state, "region_size", *parts):
        place = "lasso" if view.region else "selection"
        name_heading(f"{counted(len(nodes), 'node')}{kinds.get(view.only or '', '')} in the {place}")
    if filters:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"Selected on Explore: {'; '.join(filters)}."))
            button("Deselect", type="tertiary", on_click=remember, args=(SELECT, None), help="Drop this selection.")
    mount_stepped(state, REGION)
    with following(state, "region_members", *parts):
        if not len(nodes):
            st.caption("Draw around other nodes, or press Clear." if view.region else "No node passes every filter.")
            return
        label_mix(scene.data, nodes, scene.palette)
        links = degrees(inputs.graph(setup))[nodes]
        order = np.argsort(-links, kind="stable")
        member_table(scene.data, nodes[order], links[order])


def _region_table(runs: Sequence[Run], nodes: Ints, step: int | None) -> str:
    inside = np.flatnonzero(np.isin(runs[0].trial.split.test, nodes))
    if not len(inside):
        return tag("p", "None of them is scored.", class_="mlviz-caption")
    data, tested = runs[0].trial.answers, runs[0].trial.split.test[inside]
    if data.incomplete:
        return tag("p", "These labels are only ranked, over all nodes together.", class_="mlviz-caption")
    pairs = counted_pairs(data, tested)
    is_counted = np.ones((len(tested), data.n_labels), bool) if pairs is None else pairs

    def figures(run: Run) -> tuple[str, ...]:
        if (number := run.record.number_for(step)) is None:
            return (PENDING,) * 3
        by_label, by_node = tallies(data.labels[tested] & is_counted, run.predicted(number)[inside] & is_counted)
        errors = by_node.predicted + by_node.actual - 2 * by_node.hits
        loss = errors.sum() / max(is_counted.sum(), 1)
        return f"{by_label.pooled_f1():.3f}", f"{loss:.4f}", f"{np.mean(errors == 0):.1%}"

    headings = METRICS["micro_f1"].heading, METRICS["hamming_loss"].heading, "All labels right ↑"
    rows = map(row, headings, zip(*map(figures, runs), strict=True))
    return table_html([f"Its {len(inside):,} scored", *(each.trial.method.title for each in runs)], rows, "region")
