import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("kinds", "columns"),
    [(["source", "source"], ["left out", "loss"]), (["source", "type of link"], ["left out", "kind", "loss"])],
)
def test_the_table_has_no_negative_zero_and_names_kinds_only_if_they_differ(
    open_page, partly_known, monkeypatch, kinds, columns
):
    losses = pd.DataFrame({"left out": ["Own attributes", "Links"], "kind": kinds, "loss": [-0.0001, 0.0321]})
    monkeypatch.setattr("mlviz.ui.predict.what_helps.what_helps", lambda _: losses)
    page = open_page("predict", partly_known)
    page.session_state["what_helps"] = True
    shown = page.run().dataframe[-1].value
    assert list(shown) == columns
    assert [f"{points:.1f}" for points in shown["loss"]] == ["3.2", "0.0"]
