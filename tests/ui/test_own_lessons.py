"""Teachers' own lessons, their links, and the exported pages."""

import zlib
from base64 import b32encode
from dataclasses import replace

import pytest

import mlviz
from mlviz import cli
from mlviz.datasets.sketch import EXAMPLES
from mlviz.ui.learn import site
from mlviz.ui.learn.own import OwnLesson, Subject
from mlviz.ui.shared.drawn_nodes import Sample

MARKUP = "<img src=x onerror=alert(1)> **bold** </script> β"
SKETCH = Subject(("scrn", "wvrn"), {"n_clusters": 2, "feature_similarity": "cosine"}, sketch=str(EXAMPLES["Bridge"]))
LESSON = OwnLesson(SKETCH, MARKUP, MARKUP, MARKUP, ("n_clusters",), (MARKUP, "No"), 0, MARKUP)


def test_a_link_holds_the_whole_lesson_in_letters_and_digits():
    assert str(LESSON).isalnum()
    assert OwnLesson.parse(str(LESSON)) == LESSON


@pytest.mark.parametrize("content", [b"[]", b"{}", b'{"subject": 1}', b" " * 10**6])
def test_a_damaged_or_cut_link_is_refused(content):
    for text in ("l" + b32encode(zlib.compress(content)).decode(), str(LESSON)[:-2], "", "é"):
        with pytest.raises(mlviz.DataError, match="damaged"):
            OwnLesson.parse(text)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"title": " "}, "a title"),
        ({"controls": ()}, "one or two"),
        ({"controls": ("hops",)}, "no effect"),
        ({"right": 2}, "among them"),
        ({"subject": Subject(("scrn",), {}, "/etc/hostname")}, "no dataset"),
    ],
)
def test_what_a_lesson_lacks_is_named(changes, cause):
    with pytest.raises(mlviz.DataError, match=cause):
        replace(LESSON, **changes).lesson()


def test_a_lesson_has_the_figures_of_the_view_that_it_was_made_of():
    subject = Subject(("wvrn",), {"labeled": 0.3, "seed": 2}, "karate")
    lesson = replace(LESSON, subject=subject, controls=("beta",)).lesson()
    for beta in (0.5, 0.0):
        (expected,) = mlviz.evaluate(mlviz.load("karate"), "wvrn", folds=1, labeled=0.3, seed=2, beta=beta)
        assert lesson.show(beta).score.runs[0].metrics()["accuracy"] == expected.mean("accuracy")


def test_a_projects_data_gives_a_page_and_no_link():
    own = replace(LESSON, subject=Subject(("wvrn",), {}, private_data=mlviz.load("karate")), controls=("beta",))
    assert b'type="range"' in site.single_page(own.lesson(), {})
    with pytest.raises(mlviz.DataError, match="cannot carry"):
        str(own)


def test_the_form_on_a_project_gives_no_link_and_refuses_its_key(open_page):
    page = open_page("playground", mlviz.load("karate"))

    def fill(title):
        typed = {"make_lesson": True, "made_title": title, "made_question": "Why?", "made_controls": ["beta"]}
        for name, value in typed.items():
            page.session_state[name] = value
        page.run()

    fill("Karate")
    assert any("no link carries" in caption.value for caption in page.caption)
    assert not page.get("link_button")
    fill(page.session_state["session"].choice)
    assert any("Take it out" in info.value for info in page.info)


def test_a_sample_that_the_data_lacks_is_refused():
    subject = Subject(("wvrn",), {}, "karate", sample=Sample("ego network", 20, 0, 99))
    with pytest.raises(mlviz.DataError, match="does not have"):
        subject.exhibit({})


def test_a_teachers_text_stays_text_on_the_page_and_in_the_export(open_page, tmp_path):
    page = open_page("learn", view={"own": str(LESSON)})
    shown = "".join(each.proto.body for each in page.get("html"))
    assert "&lt;img src=x" in shown and "<img" not in shown
    site.write_course([site.Chapter.of_link(f"http://localhost/learn?own={LESSON}")], tmp_path, MARKUP)
    for name in ("index.html", "lesson-1.html"):
        text = (tmp_path / name).read_text("utf-8")
        assert "&lt;img src=x" in text and "<img" not in text


def test_two_sliders_are_thinned_and_keep_their_defaults():
    lesson = replace(LESSON, controls=("beta", "alpha")).lesson()
    betas, alphas = site.exported_options(lesson)
    assert len(betas) == len(alphas) == 6
    assert 0.5 in betas and 0.99 in alphas


def test_a_course_that_is_too_large_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(site, "MOST_BYTES", 10_000)
    with pytest.raises(mlviz.DataError, match="more than"):
        site.write_course([site.Chapter(LESSON.lesson())], tmp_path / "site", "Course")
    assert not list(tmp_path.iterdir())
    assert b"could not be exported" in site.single_page(LESSON.lesson(), {})


def test_the_command_refuses_a_link_that_is_no_lesson(tmp_path, capsys):
    with pytest.raises(SystemExit):
        cli.main(["course", "--out", str(tmp_path), "--lesson", "http://localhost/?data=world"])
    assert "not a lesson's link" in capsys.readouterr().err
