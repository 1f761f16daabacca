import threading

import numpy as np
import pandas as pd
import pytest

import mlviz
from mlviz.core.errors import DataError
from mlviz.evaluation.playback import Record, single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS
from mlviz.ui.live.channel import Channel
from mlviz.ui.playground import publisher
from mlviz.ui.shared.scoreboard import PENDING, Scoreboard

NETWORK = mlviz.generate(n_nodes=40, n_labels=3, degree=4)


@pytest.fixture
def boards(monkeypatch):
    """Each scoreboard that is published."""
    published, publish = [], Channel.publish

    def record(channel, topics):
        published.extend(topics.get(publisher.BOARD, [])[-1:])
        publish(channel, topics)

    monkeypatch.setattr(Channel, "publish", record)
    return published


@pytest.mark.parametrize("drawn", ["SCRN", "AN"])
def test_the_baselines_are_shown_before_an_is_computed(open_page, boards, drawn):
    open_page("playground", NETWORK, {"show": drawn})
    first_rows = [board.split("<tbody>")[1].split("</tr>")[0].split("<td")[1:] for board in boards]
    assert [False, True, False] in [
        [PENDING in cell for cell in (wvrn, an, prior)] for _, wvrn, an, prior in first_rows
    ]


def test_a_failure_on_other_known_nodes_is_said(open_page, boards, monkeypatch):
    def refuse(trial):
        raise DataError("Too few are left.")

    monkeypatch.setattr(publisher, "redrawn", refuse)
    monkeypatch.setattr("mlviz.ui.live.internals.connection_check", lambda: lambda: True)
    open_page("playground", NETWORK)
    for thread in threading.enumerate():
        if thread.name == "mlviz-task":
            thread.join(60)
    assert any("SCRN failed on other known nodes. Too few are left." in board for board in boards)


def test_a_single_list_is_decided_by_its_scores_and_only_members_are_called_known(open_page):
    data = NETWORK.with_labels(NETWORK.labels[:, :1], NETWORK.labels[:, 0], ["list"], incomplete=True)
    train = single_trial(data, METHODS["scrn"], Settings()).split.train

    def panel(nodes):
        page = open_page("playground", data, {"graph_node": f"id-{data.node_ids[nodes.argmax()]}"})
        return " ".join(each.proto.body for kind in ("html", "markdown") for each in page.get(kind))

    assert "that scores at least" in panel(~train)
    assert "This node is known" in panel(train) and data.known[train].all()


@pytest.mark.parametrize(("on_screen", "n_bold"), [((0.8, 0.7), 1), ((0.7, 0.8), 0), ((0.7, 0.7), 0)])
def test_bold_never_marks_the_worse_of_two_figures(on_screen, n_bold):
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 10))
    records = [
        Record(METHODS[name], {0: {"micro_f1": figure, "unreached": 0}}, 0, pd.DataFrame({"micro_f1": draws}))
        for name, figure, draws in zip(("scrn", "wvrn"), on_screen, (noise[0] + 0.8, noise[1] + 0.6), strict=True)
    ]
    assert Scoreboard(records, ["micro_f1"]).html().count('class="strong"') == n_bold
