"""A model on new rows of a table."""

import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.datasets import load_digits

import mlviz
from mlviz.core.labels import Labels
from mlviz.io import batches

pytestmark = pytest.mark.filterwarnings("ignore::mlviz.Notice")


@pytest.mark.parametrize("method", ["blend", "scrn", "wvrn", "rn", "an", "mlknn", "iblr", "edgecluster", "prior"])
def test_a_row_gets_the_same_alone_in_a_batch_and_from_a_saved_model(
    method, old_tickets, new_tickets, as_file, reloaded
):
    model = mlviz.fit(old_tickets, method, check=False)
    together = model.predict(as_file(new_tickets)).table()
    assert together["node"].tolist() == new_tickets["id"].tolist()
    alone = pd.concat([model.predict(as_file(new_tickets[row : row + 1])).table() for row in range(12)])
    assert_frame_equal(alone.reset_index(drop=True), together[:12], check_exact=True)
    backward = reloaded(model).predict(new_tickets[::-1]).table()
    assert_frame_equal(backward[::-1].reset_index(drop=True), together, check_exact=True)


@pytest.mark.parametrize("method", ["an", "mlknn", "iblr"])
def test_a_feature_method_gives_the_scores_of_a_refit(method, table):
    old = mlviz.load(table.features[:100], table.labels[:100])
    both = table.revealing(np.arange(120) < 100)
    scores = mlviz.fit(old, method, scaling="none", check=False).predict(table.features[100:]).scores
    assert scores == pytest.approx(mlviz.predict(both, method, scaling="none").scores[100:], abs=1e-5)


def test_blend_is_as_good_as_a_refit():
    features, classes = load_digits(return_X_y=True)
    rows = pd.DataFrame(features[:900]).add_prefix("pixel").assign(digit=[f"d{each}" for each in classes[:900]])
    rows = rows.sample(frac=1, random_state=0).reset_index(drop=True)
    shown = rows.assign(digit=rows["digit"].where(rows.index < 300))
    refit = mlviz.predict(mlviz.load(shown, label_columns="digit")).table()[-400:]
    model = mlviz.fit(mlviz.load(shown[:500], label_columns="digit"), check=False)
    frozen = model.predict(rows[500:].drop(columns="digit")).table()
    truth = rows["digit"][500:].to_numpy()
    assert (frozen["labels"] == truth).mean() > (refit["labels"] == truth).mean() - 0.02 > 0.9


def test_the_result_is_a_prediction_with_confidence_and_evidence(ticket_model, tickets, new_tickets):
    prediction = ticket_model.predict(new_tickets)
    table = prediction.table()
    assert isinstance(prediction, mlviz.Prediction) and not prediction.notes
    assert (table["labels"].to_numpy() == tickets["team"][200:]).mean() > 0.95
    assert table["confidence"].median() > 0.8
    why = prediction.explain("t200")
    assert why.scores == pytest.approx(prediction.scores[0], abs=1e-6)
    assert any(word in tickets["text"][200] for word in why.table()["evidence"][:3])
    assert "t200" in why._repr_html_() and "t200" in prediction._repr_html_()
    assert "Expect Micro-F1" in ticket_model.quality


def test_labels_in_the_new_file_and_the_order_of_its_columns_change_nothing(ticket_model, new_tickets, as_file):
    other = new_tickets.assign(team="billing", note="x").iloc[:, ::-1]
    assert_frame_equal(ticket_model.predict(as_file(other)).table(), ticket_model.predict(new_tickets).table())


def test_one_row_is_spelled_as_the_training_file_was(tickets, as_file):
    """By itself, 03/04 could be either month, "1.500" either number, and "big box" two items."""
    rows = tickets.assign(amount=tickets["amount"] * 30)
    model = mlviz.fit(mlviz.load(as_file(rows, sep=";", decimal=","), label_columns="team"), "prior", check=False)
    row = b"id;text;amount;channel;products;sent\nx;late;1.500;web;big box;03/04/2024\n"
    read = model.predict(mlviz.io.Upload("row.csv", row)).data
    assert read.rows.loc[0, ["amount", "products", "sent"]].tolist() == [1500, ["big box"], pd.Timestamp("2024-03-04")]
    assert not read.questions


def test_a_missing_column_and_an_unreadable_cell_are_named(ticket_model, new_tickets, as_file):
    with pytest.raises(mlviz.DataError, match="lacks 2 columns that the model learned from: 'amount', 'text'"):
        ticket_model.predict(new_tickets.drop(columns=["amount", "text"]))
    with pytest.raises(mlviz.DataError, match="line 2: 'lots' in the column 'amount' is not a number"):
        ticket_model.predict(as_file(new_tickets.assign(amount="lots")))


def test_new_categories_are_counted(ticket_model, new_tickets):
    rows = new_tickets[:5].assign(channel=["fax", "fax", "chat", "web", None])
    with pytest.warns(mlviz.Notice, match="new category in 'channel' counts as none, in 3 rows: 'fax', 'chat'"):
        assert len(ticket_model.predict(rows).notes) == 1


def test_a_number_far_outside_its_range_gives_low_confidence_to_that_row_alone(ticket_model, new_tickets):
    usual = ticket_model.predict(new_tickets)
    odd = ticket_model.predict(new_tickets.assign(amount=[1e9, *new_tickets["amount"][1:]]))
    assert odd.confidence[0] < 0.01 < usual.confidence[0]
    assert (odd.confidence[1:] == usual.confidence[1:]).all()
    assert "1 row unlike anything" in odd.notes[0] and "unlike anything" in odd.explain(0).remark


def test_a_batch_that_differs_gets_the_desks_warning(ticket_model, new_tickets):
    notes = ticket_model.predict(new_tickets.assign(channel="phone", products="ink", amount=90)).notes
    assert any("The new nodes differ from the known ones" in note for note in notes)


@pytest.mark.parametrize("method", ["blend", "an", "wvrn"])
@pytest.mark.parametrize("form", ["gaps", "lists", "one label", "one each"])
def test_labels_in_any_form_give_a_model(method, form, old_tickets, tickets, new_tickets, reloaded):
    yes, names = old_tickets.labels, old_tickets.label_names
    is_asked = np.random.default_rng(0).random(yes.shape) < 0.5
    answers = {
        "gaps": Labels.given(names, yes & is_asked, ~yes & is_asked),
        "lists": Labels.lists(names, yes & is_asked),
        "one label": Labels.complete(names[:1], yes[:, :1], np.ones(200, bool)),
        "one each": old_tickets.revealing(np.isin(np.arange(200), yes.argmax(axis=0))).answers,
    }[form]
    model = reloaded(mlviz.fit(old_tickets.with_answers(answers), method, check=False))
    scores = model.predict(new_tickets).scores[:, 0]
    is_member = (tickets["team"][200:] == names[0]).to_numpy()
    assert scores[is_member].mean() > scores[~is_member].mean()


def test_expected_shares_hold_without_looking_at_the_batch(old_tickets, new_tickets, reloaded):
    half = old_tickets.revealing(np.arange(200) < 60)
    usual = mlviz.fit(half, "mlknn", check=False).predict(new_tickets)
    model = reloaded(mlviz.fit(half, "mlknn", shares={"billing": 0.8}, check=False))
    shifted, billing = model.predict(new_tickets), half.label_names.index("billing")
    assert shifted.labels[:, billing].sum() > usual.labels[:, billing].sum()
    assert_frame_equal(model.predict(new_tickets[:3]).table(), shifted.table()[:3])


def test_a_project_gives_its_edits_and_settings(old_tickets, new_tickets, tmp_path):
    project = mlviz.Project.create(tmp_path / "work.mlviz", old_tickets)
    project.save_settings("an", {"lam": 0.3})
    project.mark(old_tickets.node_ids[:30], "refunds")
    model = mlviz.fit(mlviz.Project.open(project.path), check=False)
    assert (model.method.name, model.settings["lam"]) == ("an", 0.3)
    assert model.predict(new_tickets).table()["score:refunds"].max() > 0
    assert len(model.to_bytes()) < project.path.stat().st_size


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".jsonl", ".parquet"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_batches_give_what_the_whole_file_gives(suffix, with_ids, ticket_model, new_tickets, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BYTES_PER_BATCH", 2500)
    monkeypatch.setattr(batches, "CELLS_PER_BATCH", 120)
    rows = new_tickets.assign(text=new_tickets["text"] + '\n"thanks"', channel=["fax", "web", "mail"] * 20)
    rows = rows.reset_index(drop=True).drop(columns=[] if with_ids else ["id"])
    path = tmp_path / f"rows{suffix}"
    if suffix == ".parquet":
        rows.to_parquet(path)
    elif suffix == ".jsonl":
        rows.to_json(path, orient="records", lines=True)
    else:
        rows.to_csv(path, index=False)
    with warnings.catch_warnings(record=True, action="always") as said:
        parts = [each.table() for each in ticket_model.predict_batches(path)]
    assert len(parts) > 1
    assert_frame_equal(pd.concat(parts, ignore_index=True), ticket_model.predict(path).table())
    assert sum("in 20 rows: 'fax'" in str(each.message) for each in said) == 1


def test_a_refusal_in_a_later_batch_names_the_line_of_the_file(ticket_model, new_tickets, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BYTES_PER_BATCH", 1000)
    new_tickets.assign(amount=[*new_tickets["amount"][:50], *["?!"] * 10]).to_csv(tmp_path / "rows.csv", index=False)
    with pytest.raises(mlviz.DataError, match=r"rows\.csv, line 52: '\?!'"):
        list(ticket_model.predict_batches(tmp_path / "rows.csv"))
