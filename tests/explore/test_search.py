from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlviz
from mlviz.explore.search import Search, Unanswerable
from mlviz.explore.selection import Selection
from mlviz.explore.table import NodeTable
from mlviz.features.text_model import USUAL_MODEL

ROWS = pd.DataFrame(
    [
        ("p0", "Audio player for the internet", "sound", 2.5, "2020-12-31", "fun"),
        ("p1", "Sound library for .NET programs", "libs", 3.0, "2021-01-01", "work"),
        ("p2", "Audio and sound mixer", "sound", 48235.39, "2021-06-30", "work"),
        ("p3", "A chess engine with a net", "games", -1.0, "2021-12-31", "fun"),
        ("p4", "Engine for chess, rock and roll", "board games", None, None, "fun"),
        ("p5", "Café finder in C++", "net", 7.0, "2022-01-01", "work"),
    ],
    columns=["id", "about", "section", "size in kb", "added", "label"],
).astype({"section": "category", "added": "datetime64[s]"})


@pytest.fixture(scope="module")
def table():
    return NodeTable.of(mlviz.load(ROWS, label_columns="label", text_columns="about"), None)


def found(table, text):
    return np.flatnonzero(Search.of(table, text).nodes()).tolist()


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("chess engine", [3, 4]),
        ("rock and roll", [4]),
        ("net", [0, 1, 3, 5]),
        ("cafe c++", [5]),
        ('"chess engine"', [3]),
        ("“chess engine”", [3]),
        ('"net"', [1, 3, 5]),
        ('"caf"', []),
        (".NET", [1]),
        ("audio OR chess", [0, 2, 3, 4]),
        ("audio or chess rock", [0, 2, 4]),
        ("(audio or chess) not rock", [0, 2, 3]),
        ("audio AND mixer", [2]),
        ("not sound", [3, 4, 5]),
        ("about:sound", [1, 2]),
        ("Section:games", [3, 4]),
        ("section=games", [3]),
        ('section="board games"', [4]),
        ("section:(libs or net)", [1, 5]),
        ("id:p2", [2]),
        ("labels:fun", [0, 3, 4]),
        ("fun", [0, 3, 4]),
        ("label:work not audio", [1, 5]),
        ("size in kb>=3", [1, 2, 5]),
        ("size in kb<3 audio", [0]),
        ("size in kb:-1", [3]),
        ("size in kb=48,235.39", [2]),
        ("added:2021", [1, 2, 3]),
        ("added>2021-06", [3, 5]),
    ],
)
def test_a_rule_finds_what_it_says(table, text, nodes):
    assert found(table, text) == nodes


@pytest.mark.parametrize(
    ("text", "cause"),
    [("size in kb>big", "needs a number"), ("added<soon", "needs a date"), ("section>3", "no numbers")],
)
def test_a_rule_that_does_not_suit_its_column_says_why(table, text, cause):
    with pytest.raises(Unanswerable, match=cause):
        found(table, text)


def test_the_chip_shows_how_a_rule_was_read(table):
    selection = Selection(table).changed_to((("search", 'audio or "chess engine" not section:games'),))
    assert selection.descriptions() == ["“audio” or (the words “chess engine” and not “games” in section)"]


PIECES = [*' ()":~<>=.\\[*-', " or ", " not ", " AND ", "audio", "section", "added", "size in kb", "9", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_whatever_is_typed_selects_or_is_marked_not_available(table, text):
    selection = Selection(table).changed_to((("search", text),))
    (description,) = selection.descriptions()
    assert description.endswith("(not available)") == (selection.passing["search", text] is None)


def test_meaning_finds_texts_in_other_words(encoder):
    texts = ["my card was stolen", "what is the exchange rate", "how do I close my account", "the app keeps crashing"]
    rows = pd.DataFrame({"id": list("abcd"), "text": texts})
    data = mlviz.load(rows, label_columns="none", text_columns="text", text_model=USUAL_MODEL)
    assert found(NodeTable.of(data, None), "~a thief took my wallet") == [0]
    with pytest.raises(Unanswerable, match="text model"):
        found(NodeTable.of(replace(data, meaning=None), None), "~a thief")
