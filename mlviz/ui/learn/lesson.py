"""The one description of a lesson. The Learn page and the exported course both draw it, so it calls no Streamlit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from markdown_it import MarkdownIt

from mlviz.core.arrays import Ints
from mlviz.core.parameters import Parameter, Value
from mlviz.ui.learn.exhibit import Exhibit
from mlviz.ui.shared.text import Html, tag


@dataclass(frozen=True)
class Control:
    """A slider or a menu. The exported course offers the parameter's stops, and the Learn page also those between."""

    parameter: Parameter[Any]
    prefix: str = "lesson"
    only_with: Value | None = None
    """If given, the control is offered only while the lesson's first control has this value."""

    @classmethod
    def of(cls, parameter: Parameter[Any], prefix: str = "lesson", **changes: Any) -> "Control":
        """With `changes` to the parameter, such as another default."""
        return cls(replace(parameter, **changes), prefix)

    @property
    def name(self) -> str:
        """Its name in an address."""
        return f"{self.prefix}_{self.parameter.name}"

    @property
    def options(self) -> list[Any]:
        return list(self.parameter.choices) or sorted({*self.parameter.stops, self.parameter.default})

    def is_offered(self, earlier_values: Sequence[Value]) -> bool:
        return self.only_with is None or earlier_values[0] == self.only_with


@dataclass(frozen=True)
class MatrixControl(Control):
    """A symmetric matrix of ticks. Its value has a 0 or a 1 for each pair of groups, as in "011010"."""

    groups: tuple[str, ...] = ()

    @property
    def options(self) -> list[Any]:
        return ["".join(digits) for digits in product("01", repeat=self.places.max() + 1)]

    @property
    def places(self) -> Ints:
        """Groups × groups: the place of each cell's digit in the value."""
        places = np.zeros((len(self.groups), len(self.groups)), int)
        for place, (row, column) in enumerate(combinations_with_replacement(range(len(self.groups)), 2)):
            places[row, column] = place
            places[column, row] = place
        return places

    def matrix(self, value: str) -> Ints:
        return np.array([int(digit) for digit in value])[self.places]

    def cell_title(self, row: int, column: int) -> str:
        return f"Link {self.groups[row]} to {self.groups[column]}"


@dataclass(frozen=True)
class Solution:
    """In a built-in lesson, the methods work it out when it is asked for."""

    choice: int | None
    """None if no choice is the right one."""
    explanation: Html


@dataclass(frozen=True)
class Lesson:
    key: str
    """Names its picture in an address."""
    title: str
    text: Html
    controls: tuple[Control, ...]
    show: Callable[..., Exhibit]
    """Takes the controls' values, in their order."""
    question: str
    choices: tuple[str, ...]
    answer: Callable[..., Solution]
    """Takes the same values."""
    most_states: int = 400
    """How many combinations of the controls' values an exported page computes."""
    stored_as: str = ""
    """What the browser keeps a student's answer under, if not the title."""

    @property
    def defaults(self) -> list[Value]:
        return [control.parameter.default for control in self.controls]

    @property
    def answer_key(self) -> str:
        return self.stored_as or self.title

    def verdicts(self, solution: Solution) -> Mapping[str, Html]:
        """What a student is told after each choice."""
        return {choice: Html(self._verdict(choice, solution) + solution.explanation) for choice in self.choices}

    def _verdict(self, said: str, solution: Solution) -> str:
        if solution.choice is None:
            return ""
        right = self.choices[solution.choice]
        if said == right:
            return tag("p", f"✓ Right: {right}", class_="verdict right")
        return tag("p", f"✗ You said: {said}", Html("<br>"), "The answer: ", tag("b", right), class_="verdict wrong")


def prose(markdown: str) -> Html:
    """The text of a built-in lesson."""
    return Html(MarkdownIt("commonmark", {"html": False}).render(markdown))
