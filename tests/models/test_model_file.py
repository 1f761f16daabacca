"""The file is safe to open, says what it holds, and opens in every later release."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mlviz
from mlviz.core import limits

STORED = Path(__file__).parents[1] / "fixtures" / "models"


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(model, parts=None, **head):
    all_parts = parts_of(model.to_bytes())
    all_parts["model.json"] = json.dumps(json.loads(all_parts["model.json"]) | head)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (all_parts | (parts or {})).items():
            archive.writestr(name, content)
    return io.BytesIO(file.getvalue())


def test_the_same_data_gives_the_same_file(old_tickets, ticket_model, reloaded):
    assert mlviz.fit(old_tickets).to_bytes() == ticket_model.to_bytes() == reloaded(ticket_model).to_bytes()


def test_it_holds_what_it_says_and_no_column_that_was_left_out(tickets, as_file):
    rows = tickets.assign(customer=[f"Customer {number} of Secretstreet" for number in range(len(tickets))])
    model = mlviz.fit(mlviz.load(as_file(rows), label_columns="team", ignore_columns="customer"), check=False)
    everything = b"".join(parts_of(model.to_bytes()).values())
    assert b"Secretstreet" not in everything and tickets["text"][0].encode() in everything
    assert "260 rows" in model.contents and "full texts in 'text'" in model.contents


def test_a_newer_file_and_other_files_are_named_as_such(ticket_model, tmp_path):
    with pytest.raises(mlviz.DataError, match=r"format version 2, .* Upgrade mlviz"):
        mlviz.Model.load(rewritten(ticket_model, version=2))
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    with pytest.raises(mlviz.DataError, match=r"rows.csv is not an mlviz model"):
        mlviz.Model.load(tmp_path / "rows.csv")
    with pytest.raises(mlviz.DataError, match=r"Cannot read gone.model"):
        mlviz.Model.load(tmp_path / "gone.model")
    ticket_model.save(tmp_path / "tickets.model")
    with pytest.raises(mlviz.DataError, match="is a model"):
        mlviz.load(tmp_path / "tickets.model")


def test_a_damaged_file_is_refused_or_gives_the_same_scores(ticket_model, new_tickets):
    content = ticket_model.to_bytes()
    with pytest.raises(mlviz.DataError, match="is damaged"):
        mlviz.Model.load(io.BytesIO(content[: len(content) // 2]))
    random, n_refused = np.random.default_rng(0), 0
    for place in [*random.integers(0, len(content), 25), *random.integers(len(content) - 1500, len(content), 25)]:
        changed = bytearray(content)
        changed[place] ^= 0x55
        try:
            model = mlviz.Model.load(io.BytesIO(changed))
        except mlviz.DataError:
            n_refused += 1
        else:
            assert model.to_bytes() == content
    assert n_refused > 25


def test_parts_that_do_not_fit_together_are_refused_on_loading(ticket_model):
    for name, content in parts_of(ticket_model.to_bytes()).items():
        if name.startswith("learned/") and content:
            with pytest.raises(mlviz.DataError, match="is damaged"):
                mlviz.Model.load(rewritten(ticket_model, {name: content[:-1]}))
    for head in {"rules": []}, {"learned": {}}, {"learned": {"beliefs": {"type": "O", "shape": [1]}}}:
        with pytest.raises(mlviz.DataError, match="is damaged"):
            mlviz.Model.load(rewritten(ticket_model, **head))


def test_its_unpacked_size_is_checked_first(ticket_model, monkeypatch):
    content = ticket_model.to_bytes()
    monkeypatch.setitem(limits.LIMITS, "bytes after decompression", len(content))
    with pytest.raises(mlviz.DataError, match="bytes after decompression"):
        mlviz.Model.load(io.BytesIO(content))


@pytest.mark.filterwarnings("ignore::mlviz.Notice")
@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_still_gives_its_scores(path):
    """If this fails, a change has altered what saved models say. Keep the old behavior for their format version."""
    subject = path.stem.partition("-")[0]
    attributes = path.with_name(f"{subject}-attributes.csv")
    model = mlviz.Model.load(path)
    found = model.predict(path.with_name(f"{subject}.csv"), attributes if attributes.exists() else None).table()
    expected = pd.read_csv(path.with_suffix(".expected.csv"), dtype={"node": str}, keep_default_na=False)
    assert_frame_equal(found, expected, check_dtype=False, atol=1e-4)
