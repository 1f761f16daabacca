"""What a card says of a node's links and similar rows."""

import json

import pandas as pd
import pytest

import mlviz

RATINGS = pd.DataFrame(
    [("bo", "ada", "rates", -4), ("ada", "bo", "pays", 2.5), ("cy", "ada", "rates", -1), ("bo", "cy", "rates", 3)],
    columns=["source", "target", "type", "weight"],
)


def neighborhood(page):
    (desk,) = (each.proto for each in page.get("bidi_component") if each.proto.component_name == "mlviz_desk")
    return json.loads(desk.json)["card"]["details"]["neighborhood"]


@pytest.mark.parametrize("queue", ["Least sure", "Candidates"])
def test_each_link_has_its_type_direction_and_weight(open_page, queue):
    data = mlviz.load(RATINGS, labels={"bo": ["honest"], "cy": ["fraud"]}, directed=True)
    shown = neighborhood(open_page("predict", data, {"list": queue, "predict_node": "id-ada"}))
    assert shown["summary"].startswith("2 neighbors") and shown["summary"].endswith("2 negative links")
    assert {each["name"]: (each["links"], each["isNegative"]) for each in shown["nodes"]} == {
        "bo": (["→ outgoing, pays, weight 2.5", "← incoming, rates, weight −4"], False),
        "cy": (["← incoming, rates, weight −1"], True),
    }


def test_a_similar_row_comes_with_its_whole_text(open_page):
    topics = ["my card was lost on the way home", "the transfer has not arrived in my account"]
    texts = {f"q{row}": f"{topics[row % 2]} and it has been {row} days, " + "so please help " * 20 for row in range(30)}
    rows = pd.DataFrame({"id": list(texts), "text": texts.values(), "label": ["card", "transfer"] * 10 + [None] * 10})
    shown = neighborhood(open_page("predict", mlviz.load(rows), {"predict_method": "wvrn"}))["nodes"]
    assert shown and all(each["text"].strip() == texts[each["name"]].strip() for each in shown)
