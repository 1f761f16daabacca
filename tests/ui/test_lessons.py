"""A lesson's answer is computed, so these hold its wording to what the methods really do."""

import pytest

from mlviz.ui.learn import LESSONS

ANSWERS = [
    "About as well as Prior, or worse",
    "Just as many as RN",
    "β = 0.5, α = 1",
    "Better than chance, but far from perfectly",
    "To machine learning",
    "None",
    "Swapping the decision rule for true-count",
    "Both together",
]


@pytest.mark.parametrize(("lesson", "expected"), list(zip(LESSONS, ANSWERS, strict=True)), ids=range(1, 9))
def test_the_computed_answer_is_the_one_that_the_lesson_explains(lesson, expected):
    assert lesson.choices[lesson.answer().choice] == expected
