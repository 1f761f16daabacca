"""Which values of which parameters a search may try."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mlviz.core.parameters import Parameter, Parameters, Setup, Value
from mlviz.evaluation.decisions import DECISION_PARAMETERS
from mlviz.evaluation.splits import SPLIT_PARAMETERS
from mlviz.methods.base import Method

if TYPE_CHECKING:
    import optuna

# The first peeks at the answer, and the second is there only to reproduce a paper's program.
UNFAIR_CHOICES = {("decision", "true-count"), ("unreached", "first")}


def may_choose(parameter: Parameter[Any], value: Value) -> bool:
    """Whether this value may be recommended for scoring best. An easier split is no better method."""
    sets_split = any(parameter.name == each.name for each in SPLIT_PARAMETERS)
    return parameter.is_tuned and not sets_split and (parameter.name, value) not in UNFAIR_CHOICES


def affordable_options(parameter: Parameter[Any], setup: Setup) -> list[Value]:
    """Its options, less a menu's usual default where this data gets another, as a large table does for its graph."""
    options = parameter.options(setup)
    if parameter.choices and parameter.default not in (parameter.default_for(setup), setup[parameter]):
        return [choice for choice in options if choice != parameter.default]
    return options


@dataclass(frozen=True)
class Space:
    """A method's parameters around a starting point. Which of them have an effect depends on the others' values."""

    start: Setup
    parameters: Parameters

    @classmethod
    def of(cls, method: Method, start: Setup, fixed: Container[str] = ()) -> "Space":
        """Without the `fixed` parameters, and those that were given a value that no search would choose."""
        declared = (*method.parameters, *DECISION_PARAMETERS)
        members = [member for each in declared for member in each.members(start.data)]
        free = [
            each
            for each in members
            if each.name not in fixed and may_choose(each, start.values.get(each.name, each.default))
        ]
        # Menus come first, since they decide which sliders have an effect, and over what range.
        return cls(start, tuple(sorted(free, key=lambda each: not each.choices)))

    @cached_property
    def reachable_names(self) -> set[str]:
        """Of the parameters that have more than one value, and an effect at the start or one menu's choice away."""
        menus = [each for each in self.start.effective(self.parameters) if each.choices]
        moved = [
            self.start.replacing(**{menu.name: choice}) for menu in menus for choice in self.options(menu, self.start)
        ]
        return {
            each.name
            for setup in (self.start, *moved)
            for each in setup.effective(self.parameters)
            if not each.choices or len(self.options(each, setup)) > 1
        }

    def suggest(self, trial: "optuna.Trial") -> dict[str, Value]:
        """Let Optuna pick a value for each parameter that has an effect, given those picked before it.

        For a number it picks a place along the slider, whose stops suit the data and share cached work.
        """
        picked: dict[str, Value] = {}
        setup = self.start
        while waiting := [each for each in setup.effective(self.parameters) if each.name not in picked]:
            parameter = waiting[0]
            options = self.options(parameter, setup)
            if parameter.choices:
                picked[parameter.name] = str(trial.suggest_categorical(parameter.name, options))
            else:
                place = trial.suggest_float(parameter.name, 0, 1)
                picked[parameter.name] = options[min(int(place * len(options)), len(options) - 1)]
            setup = self.start.replacing(**picked)
        return setup.pick(self.parameters)

    def first_suggestion(self) -> Mapping[str, Value]:
        """What makes `suggest` give the starting point."""
        suggestion: dict[str, Value] = {}
        for parameter in self.start.effective(self.parameters):
            value = self.start[parameter]
            options = self.options(parameter, self.start)
            suggestion[parameter.name] = value if parameter.choices else (options.index(value) + 0.5) / len(options)
        return suggestion

    @staticmethod
    def options(parameter: Parameter[Any], setup: Setup) -> list[Value]:
        """The values that may be tried there."""
        return [value for value in affordable_options(parameter, setup) if may_choose(parameter, value)]
