"""A lesson's answer is computed, so these hold its wording to what the methods really do."""

import re

import pytest

from mlviz.ui.learn import LESSONS

ANSWERS = [
    "About as well as Prior, or worse",
    "Just as many as RN",
    "β = 0.5, α = 1",
    "Better than chance, but far from perfectly",
    "B, like the nodes in its cluster",
    "None",
    "Swapping the decision rule for the true count",
    "Both together",
    "Sells to",
]


@pytest.mark.parametrize(("lesson", "expected"), list(zip(LESSONS, ANSWERS, strict=True)), ids=range(1, 10))
def test_the_computed_answer_is_the_one_that_the_lesson_explains(lesson, expected):
    assert lesson.choices[lesson.answer().choice] == expected


def scoreboard(page):
    """Its figures, with a star on those in bold."""
    (table,) = (steps[-1] for topic, steps in page.session_state["channel"].latest.items() if topic.endswith("_board"))
    cells = re.findall(r"<td([^>]*)>(.*?)</td>", table.partition("<tbody>")[2].partition("Unreached")[0])
    return [text + "*" * ("strong" in attributes) for attributes, text in cells]


def test_random_links_are_called_chance_and_nobody_wins(open_page):
    page = open_page("learn", view={"lesson_homophily": "0.0"})
    assert any("within noise of chance" in caption.value for caption in page.caption)
    assert "*" not in "".join(scoreboard(page))


@pytest.mark.parametrize(("lesson", "winners"), [("1", [True, False]), ("8", [False, False, True])])
def test_a_lead_that_a_lesson_rests_on_is_more_than_noise(open_page, lesson, winners):
    assert ["*" in figure for figure in scoreboard(open_page("learn", view={"lesson": lesson}))] == winners


@pytest.mark.parametrize(("name", "key"), [("learn", "bridge_n_clusters"), ("sandbox", "sandbox_n_clusters")])
def test_scrns_lead_at_the_bridge_goes_with_the_clusters(open_page, name, key):
    assert scoreboard(open_page(name, view={"lesson": "5"}))[:2] == ["1.000", "0.429"]
    assert scoreboard(open_page(name, view={"lesson": "5", key: "1"}))[:2] == ["0.429", "0.429"]
