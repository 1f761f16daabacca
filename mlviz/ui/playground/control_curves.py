"""Measures a curve for each of the Playground's controls once they rest, and publishes them all on one scale."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.evaluation.metrics import Metric
from mlviz.evaluation.settings import Settings
from mlviz.tuning.curves import Curve, Curves
from mlviz.ui.live.channel import Outdated, Update
from mlviz.ui.live.task import Task, once
from mlviz.ui.playground.grouped_controls import CURVE_KEY, FOLDED_GAIN, Control
from mlviz.ui.shared.controls import value_text
from mlviz.ui.shared.slider import curve_topic
from mlviz.ui.shared.state import session
from mlviz.ui.shared.text import tag

REST_SECONDS = 0.25
MOST_SCORES = 5_000_000  # nodes × labels; with more, the curves would keep the machine busy for minutes after each move
MOST_SECONDS = 30  # for one curve
LEAST_SPAN = 0.05  # as a share of the present figure, so that noise looks flat
MUCH = 0.015  # likewise: a folded control that would gain this much says so
LEVEL = 0.45  # how high on the scale the present figure stands


@dataclass
class CurveStore:
    """What a visitor's curves keep between reruns."""

    measured: Curves
    last_shown: dict[str, tuple[Curve, Curve | None]] = field(default_factory=dict)
    """By parameter, with the baseline's. They stand in, faded, until the new ones are there."""
    too_slow: set[tuple[str, str]] = field(default_factory=set)
    """The names of a method and a parameter, which are not tried again."""

    @classmethod
    def of(cls, data: Dataset) -> "CurveStore":
        return cls(Curves(data))


@dataclass(frozen=True)
class ControlCurves:
    controls: Sequence[Control]
    settings: Settings
    baseline: Settings | None
    metric: Metric
    store: CurveStore

    def publish(self, update: Update, is_done: bool = False) -> None:
        """Show the curves that there are for these settings, and fade the others."""
        fresh = {}
        for control in self._worth_measuring():
            if curve := self._curve(control, self.settings):
                ghost = self._curve(control, self.baseline) if self.baseline else None
                fresh[control.parameter.name] = curve, ghost
        # Once nothing more will come, an old curve would only mislead.
        shown = fresh if is_done else self.store.last_shown | fresh
        self.store.last_shown = shown
        names = [each.parameter.name for each in self.controls]
        span = _span([shown[name] for name in names if name in shown and shown[name][0].metric == self.metric])
        topics: dict[str, Any] = {curve_topic(name): None for name in names}
        for name in shown.keys() & names:
            curve, ghost = shown[name]
            if curve.metric == self.metric:
                state = {"isOutdated": name not in fresh, "movedAt": update.at}
                topics[curve_topic(name)] = _message(curve, ghost, span) | state
        topics[CURVE_KEY] = [self._key(is_done)]
        topics[FOLDED_GAIN] = [self._folded_gain({name: curve for name, (curve, _) in fresh.items()})]
        update.publish(topics)

    def measure_soon(self, update: Update) -> None:
        """In the background, once the controls have rested: those in sight first, and the baseline's last."""
        visitor = session()
        controls = sorted(self._worth_measuring(), key=lambda each: not each.is_in_sight)
        wanted = [(each, self.settings) for each in controls]
        if self.baseline:
            wanted += [(each, self.baseline) for each in controls if each.is_in_sight and not each.parameter.choices]
        missing = [(control, settings) for control, settings in wanted if not self._curve(control, settings)]

        def work() -> None:
            with suppress(Outdated), update.while_current(visitor):
                update.pause(REST_SECONDS)
                for control, settings in missing:
                    self._measure(control, settings)
                    self.publish(update)
                self.publish(update, is_done=True)

        if missing:
            Task(once(work)).start()
        else:
            self.publish(update, is_done=True)

    def _worth_measuring(self) -> list[Control]:
        """A control that is out of sight is measured only for what it could gain."""
        if self._is_too_large:
            return []
        controls = [each for each in self.controls if each.is_in_sight or each.parameter.is_tuned]
        return [each for each in controls if (each.methods[0].name, each.parameter.name) not in self.store.too_slow]

    @property
    def _is_too_large(self) -> bool:
        return self.store.measured.data.labels.size > MOST_SCORES

    def _curve(self, control: Control, settings: Settings) -> Curve | None:
        return self.store.measured.curve(control.methods[0], settings, control.parameter, self.metric)

    def _measure(self, control: Control, settings: Settings) -> None:
        method = control.methods[0]
        deadline = time.monotonic() + MOST_SECONDS
        try:
            for _ in self.store.measured.measure(method, settings, control.parameter):
                if time.monotonic() > deadline:
                    self.store.too_slow.add((method.name, control.parameter.name))
                    return
        except (DataError, MemoryError):
            pass  # the control gets no curve, and the page gives the refusal to whoever moves there
        except Outdated:
            raise
        except Exception:  # no page run is left to show it
            logging.getLogger(__name__).exception("The curve of %s failed", control.parameter.name)

    def _key(self, is_done: bool) -> str:
        if self._is_too_large:
            return tag(
                "p", "This data is too large for curves on the controls. Tune can sweep them.", class_="curve-note"
            )
        words = [" along each control, on one scale. ◆ is best. Curves look at the hidden labels, so they flatter."]
        if not self.metric.higher_is_better:
            words.append(" Up is better.")
        if not is_done:
            words.append(" Measuring…")
        elif self.store.too_slow:
            words.append(" Slow ones are left out.")
        style = "curve-note all-measured" if is_done else "curve-note"
        return tag("p", tag("b", self.metric.title), *words, class_=style)

    def _folded_gain(self, curves: dict[str, Curve]) -> str:
        folded = [each for each in self.controls if not each.is_in_sight and each.parameter.name in curves]
        control = max(folded, key=lambda each: curves[each.parameter.name].best_gain, default=None)
        if control is None:
            return ""
        curve = curves[control.parameter.name]
        if curve.best is None or curve.best_gain <= MUCH * abs(curve.now):
            return ""
        change = f"{curve.parameter.short_title}: {value_text(curve.parameter, curve.best)}"
        outcome = f" would take {control.methods[0].title} to {curve.metric.text(curve.figures[curve.best])}."
        return tag("p", "◆ In More settings, ", tag("b", change), outcome, class_="curve-note folded-gain")


def _span(curves: Sequence[tuple[Curve, Curve | None]]) -> float:
    """The largest gain that the scale must hold. Falls may leave it, or β = 0 would flatten all other curves."""
    spans = []
    for curve, ghost in curves:
        figures = [*curve.figures.values(), *(ghost.figures.values() if ghost else ())]
        if curve.parameter.choices:  # the rule that peeks would set the scale
            figures = [curve.figures[curve.present if curve.best is None else curve.best]]
        spans.append(max(curve.metric.merit(figure - curve.now) for figure in figures))
        spans.append(LEAST_SPAN * abs(curve.now))
        spans.append(1.5 * abs(ghost.now - curve.now) if ghost else 0)  # or the ghost would lie on the floor
    return max(spans, default=0) or LEAST_SPAN


def _message(curve: Curve, ghost: Curve | None, span: float) -> dict[str, Any]:
    """As `ControlCurve` in control.js."""
    metric = curve.metric

    def point(value: Value, figure: float) -> dict[str, Any]:
        height = LEVEL + (0.95 - LEVEL) * metric.merit(figure - curve.now) / span
        return {"value": value, "height": round(height, 3), "text": metric.text(figure)}

    message: dict[str, Any] = {
        "points": [point(*each) for each in curve.figures.items()],
        "ghost": [point(*each) for each in ghost.figures.items()] if ghost else [],
        "level": LEVEL,
        "best": None,
        "gain": "",
    }
    figures = sorted(curve.figures.values())
    summary = f"{metric.title} runs from {metric.text(figures[0])} to {metric.text(figures[-1])} along this control."
    if curve.best is not None:
        best_text = metric.text(curve.figures[curve.best])
        summary += f" The best is {best_text}, at {value_text(curve.parameter, curve.best)}."
        message |= {"best": list(curve.figures).index(curve.best), "gain": best_text}
    return message | {"summary": summary}
