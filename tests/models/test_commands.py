"""The whole job on the command line: label, fit, save, and predict in another process."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mlviz


def test_from_labeling_to_a_pipe(tickets, new_tickets, as_file, run_cli, tmp_path):
    unlabeled = mlviz.load(as_file(tickets[:200].drop(columns="team")))
    project = mlviz.Project.create(tmp_path / "work.mlviz", unlabeled)
    for row in tickets[:60].itertuples():
        project.label(row.id, row.team)
    code, out, said = run_cli("fit", "work.mlviz", "--out", "tickets.model")
    assert (code, out) == (0, "") and "Expect Micro-F1" in said and "holds the 200 rows" in said

    command = [sys.executable, "-m", "mlviz", "predict", "-", "--model", tmp_path / "tickets.model"]
    piped = subprocess.run(command, input=as_file(new_tickets).content, capture_output=True, check=True)
    found = pd.read_csv(io.BytesIO(piped.stdout), engine="pyarrow")  # which reads every digit, on any pandas
    assert_frame_equal(found, mlviz.fit(project).predict(new_tickets).table(), check_dtype=False, check_exact=True)
    assert (found["labels"].to_numpy() == tickets["team"][200:]).mean() > 0.9


def test_a_file_json_and_notes(ticket_model, new_tickets, run_cli, tmp_path):
    ticket_model.save(tmp_path / "tickets.model")
    new_tickets[:3].assign(channel="fax").to_csv(tmp_path / "new.csv", index=False)
    code, out, said = run_cli("predict", "new.csv", "--model", "tickets.model", "--out", "labels.csv", "--json")
    assert code == 0 and "Note: A new category in 'channel' counts as none, in 3 rows" in said
    assert [row["labels"] for row in json.loads(out)["rows"]] == pd.read_csv("labels.csv")["labels"].tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["lacking.csv", "--out", "kept.csv"], "lacks 1 column that the model learned from: 'text'"),
        (["lacking.csv", "--out", "tickets.model"], "one of the inputs"),
        (["lacking.csv", "--method", "an"], "keeps its method and settings"),
        (["lacking.csv", "--next", "3"], "take no --model"),
    ],
)
def test_a_refusal_loses_nothing(words, cause, ticket_model, new_tickets, run_cli, tmp_path):
    ticket_model.save(tmp_path / "tickets.model")
    new_tickets.drop(columns="text").to_csv(tmp_path / "lacking.csv", index=False)
    (tmp_path / "kept.csv").write_text("earlier")
    code, out, said = run_cli("predict", *words, "--model", "tickets.model")
    assert (code, out, (tmp_path / "kept.csv").read_text()) == (1, "", "earlier") and cause in said


def test_a_networks_new_nodes(run_cli, tmp_path):
    run_cli("fit", "karate", "--method", "scrn", "--out", "club.model", "--no-check")
    (tmp_path / "new.csv").write_text("source,target\nAda,1\nBo,Ada\n")
    _, out, _ = run_cli("predict", "new.csv", "--model", "club.model", "--links-among-new")
    assert pd.read_csv(io.StringIO(out))["labels"].tolist() == ["Mr. Hi", "Mr. Hi"]
