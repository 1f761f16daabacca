"""The numbers that a page shows for a node must give its score when worked by hand."""

from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlviz.evaluation.playback import single_trial
from mlviz.evaluation.settings import Settings
from mlviz.methods.registry import METHODS

ROUNDING = 0.004


def worksheets(page):
    """Each as a list of rows: the heading, the note, and a number per label."""
    bodies = [each.proto.body for each in page.get("html") if "mlviz-table worksheet" in each.proto.body]
    tables = [[[cell.text or "" for cell in row] for row in ElementTree.fromstring(body)[0][1]] for body in bodies]
    return [[(heading, note, np.array(cells, float)) for heading, note, *cells in table] for table in tables]


def norm(values):
    return values / values.sum()


@pytest.mark.parametrize("step", [1, 3])
@pytest.mark.parametrize(
    ("method", "values"),
    [("wvrn", {}), ("scrn", {"feature_similarity": "cosine"}), ("scrn", {"propagation": "sender"})],
)
def test_the_shown_arithmetic_gives_the_score(open_page, network, method, values, step):
    values = {"labeled": 0.3, "beta": 0.7, "alpha": 0.8, **values}
    trial = single_trial(network, METHODS[method], Settings({**values, "max_iter": step}))
    node = int(np.argmax(network.adjacency @ trial.split.train * ~trial.split.train))
    view = {"graph_worked": trial.method.title, "graph_step": step, "sample": "ego network"}
    view |= {"graph_node": node, "center": node}
    (*votes, total), *resemblance, blend = worksheets(
        open_page("playground", network, {name: str(value) for name, value in view.items()}, **values)
    )

    vote = sum(numbers for _, _, numbers in votes)
    assert_allclose(vote, total[2], atol=ROUNDING)
    if resemblance:
        by_heading = {heading: numbers for heading, _, numbers in resemblance[0]}
        similarity, probability = by_heading["Similarity"], by_heading["Class propagation probability CP"]
        assert_allclose(norm(similarity), probability, atol=ROUNDING)
        vote = norm(vote if "propagation" in values else probability * vote)
    (shown_beta, shown_vote), (_, before) = [(note, numbers) for _, note, numbers in blend if note]
    beta = float(shown_beta.lstrip("× "))
    assert beta == pytest.approx(0.7 * 0.8 ** (step - 1))
    assert_allclose(vote, shown_vote, atol=3 * ROUNDING)
    after = beta * shown_vote + (1 - beta) * before
    assert_allclose(norm(after) if resemblance else after, blend[-1][2], atol=ROUNDING)
    scores = trial.method.scores(trial.setup, np.array([node]))[0]
    assert_allclose(np.sort(blend[-1][2]), np.sort(scores), atol=0.0005)


@pytest.mark.parametrize("method", ["blend", "scrn", "wvrn", "an"])
def test_the_parts_of_a_prediction_add_up(open_page, partly_known, method):
    node = np.argmax(partly_known.adjacency @ partly_known.known * ~partly_known.known)
    page = open_page("predict", partly_known, {"predict_method": method, "predict_node": str(node)})
    page.session_state["arithmetic"] = True
    sheets = worksheets(page.run())
    assert sheets
    for *parts, (_, _, total) in sheets:
        assert_allclose(sum(numbers for _, _, numbers in parts), total, atol=ROUNDING)
