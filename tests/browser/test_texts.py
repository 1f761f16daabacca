"""From a file of texts to predictions that use their meaning."""

import pytest
from playwright.sync_api import expect

import mlviz
from benchmarks.browser import server, settle
from mlviz.features.text_model import USUAL_MODEL
from mlviz.projects.shelf import Shelf
from tests.browser.actions import go_to, offer, press, unfold
from tests.methods.test_meaning import ROWS


@pytest.fixture(scope="module")
def with_model(browser, encoder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLVIZ_TEXT_MODEL", USUAL_MODEL)
        with server() as started:
            yield started


def newest_project(folder):
    return mlviz.Project.open(max(folder.glob("*.mlviz"), key=lambda path: path.stat().st_mtime))


def test_an_upload_is_encoded_and_its_meaning_helps(visit, with_model, projects_folder, tmp_path):
    ROWS.assign(label=ROWS["label"].where(ROWS["id"] % 3 == 0)).to_csv(tmp_path / "things.csv", index=False)
    page = press(offer(visit(f"{with_model.url}/data"), tmp_path / "things.csv"), "Use this data")
    expect(page).to_have_title("Explore · mlviz")
    assert newest_project(projects_folder).data.meaning.vectors.shape == (90, 384)
    unfold(go_to(settle(page), "Predict"), "Which evidence helps")
    expect(page.get_by_text("Each kind of evidence was left out in turn")).to_be_visible()


def test_a_project_without_meaning_says_so_and_gets_it_on_request(visit, with_model, projects_folder, monkeypatch):
    monkeypatch.setenv("MLVIZ_TEXT_MODEL", USUAL_MODEL)
    monkeypatch.setattr("mlviz.features.meaning.MOST_TOKENS_UNASKED", 1)
    data = mlviz.load(ROWS)
    key = Shelf.usual().add(data.revealing(~data.known), None, None, {})
    page = visit(f"{with_model.url}/data?project={key}")
    expect(page.get_by_text("words alone")).to_be_visible()
    press(page, "Encode the texts")
    expect(page.get_by_text("words alone")).to_have_count(0)
    expect(go_to(settle(page), "Predict").get_by_text("from the labels' names alone")).to_be_visible()
