"""The figures beside the Playground's picture, as HTML for each step."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mlviz.core.arrays import Ints
from mlviz.core.wording import counted
from mlviz.evaluation.decisions import rule_text
from mlviz.evaluation.metrics import METRICS, Metric, tallies
from mlviz.evaluation.playback import Record
from mlviz.figures.reel import Reel
from mlviz.figures.step_curve import StepCurve
from mlviz.methods.base import Method
from mlviz.ui.shared.scoreboard import PENDING, scoreboard
from mlviz.ui.shared.text import Html, row, table_html, tag

BOARD, CURVE, REGION = "board", "curve", "region_metrics"


@dataclass
class Earlier:
    """Each method's last results, which stand in, faded, until the new ones are there."""

    figures: dict[Method, Record] = field(default_factory=dict)
    curves: dict[Method, Record] = field(default_factory=dict)


@dataclass(frozen=True)
class Figures:
    metrics: Sequence[str]
    curve_metric: Metric | None
    region: Ints | None
    earlier: Earlier

    def topics(self, reels: Sequence[Reel], steps: Sequence[int | None]) -> dict[str, list[str]]:
        topics = {BOARD: [self._board(reels, step) for step in steps]}
        if self.curve_metric:
            topics[CURVE] = self._curves([reel.record for reel in reels], self.curve_metric, steps)
        if self.region is not None:
            is_inside = np.isin(reels[0].trial.split.test, self.region)
            topics[REGION] = [_region_table(reels, np.flatnonzero(is_inside), step) for step in steps]
        return topics

    def _board(self, reels: Sequence[Reel], step: int | None) -> str:
        records, kept = [reel.record for reel in reels], self.earlier.figures
        outdated = [each.method for each in records if each.number_for(step) is None]
        kept |= {each.method: each for each in records if each.method not in outdated}
        split, rules = reels[0].trial.split, " or ".join(dict.fromkeys(rule_text(each.trial.setup) for each in reels))
        counts = (
            f"{counted(np.count_nonzero(split.train), 'node')} known, {counted(len(split.test), 'hidden one')} scored."
        )
        board = scoreboard([kept.get(each.method, each) for each in records], self.metrics, step, outdated)
        note = tag("p", f"{counts} Decision rule: ", tag("b", rules), ".", class_="mlviz-caption")
        return tag("div", board, note, style=f"--rows: {len(self.metrics)}", class_="board")

    def _curves(self, records: Sequence[Record], metric: Metric, steps: Sequence[int | None]) -> list[str]:
        kept = self.earlier.curves
        kept |= {each.method: each for each in records if each.is_complete}
        if not (shown := [kept[each.method] for each in records if each.method in kept]):
            return [""]
        curve, style = StepCurve(shown, metric), "" if all(each.is_complete for each in records) else "outdated"
        return [tag("div", Html(curve.at(step)), class_=style) for step in steps]


def _region_table(reels: Sequence[Reel], inside: Ints, step: int | None) -> str:
    """`inside` holds places among the test nodes."""
    if not len(inside):
        return tag("p", "No scored node is in this region.", class_="mlviz-caption")
    truth = reels[0].trial.answers.labels[reels[0].trial.split.test[inside]]

    def figures(reel: Reel) -> tuple[str, ...]:
        if (number := reel.record.number_for(step)) is None:
            return (PENDING,) * 3
        by_label, by_node = tallies(truth, reel.said(number)[inside])
        errors = by_node.predicted + by_node.actual - 2 * by_node.hits
        return f"{by_label.pooled_f1():.3f}", f"{errors.sum() / truth.size:.4f}", f"{np.mean(errors == 0):.1%}"

    headings = METRICS["micro_f1"].heading, METRICS["hamming_loss"].heading, "All labels right ↑"
    rows = map(row, headings, zip(*map(figures, reels), strict=True))
    return table_html([f"Its {len(inside):,} scored", *(each.trial.method.title for each in reels)], rows, "region")
