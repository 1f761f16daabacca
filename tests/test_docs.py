"""The docs' examples run, their links lead somewhere, and their lists are complete."""

import re
import shlex
from pathlib import Path

import pytest

import mlviz
from mlviz.datasets.loading import NAMES
from mlviz.evaluation.settings import PARAMETERS
from mlviz.methods.registry import METHODS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md")), *sorted((ROOT / "data").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("mlviz ")]


def pages_where(condition):
    return [pytest.param(page, id=str(page.relative_to(ROOT))) for page in PAGES if condition(page)]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_where(lambda page: "print(" in "".join(blocks(page, "python"))))
def test_python_examples_run(page, checkout, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", pages_where(commands))
def test_commands_run(page, checkout, run_cli, request):
    for words in commands(page):
        if words[0] == "reproduce":
            request.getfixturevalue("benchmark_data")
        code, output, errors = run_cli(*words)
        assert code == 0, errors
        assert Path(words[words.index("--out") + 1]).stat().st_size if "--out" in words else output


def test_the_example_methods_beat_the_baseline(network, plugin_methods):
    *added, prior = mlviz.evaluate(network, "twohops,whisper,prior", labeled=0.3)
    assert min(result.mean("micro_f1") for result in added) > prior.mean("micro_f1")


def test_the_example_settings_file_loads():
    saved = mlviz.SavedSettings.from_json(blocks(DOCS / "python.md", "json")[0].encode(), "example")
    assert saved.settings.values["wvrn.beta"] == 1


@pytest.mark.parametrize(("page", "names"), [("methods.md", [*METHODS, *PARAMETERS]), ("data.md", NAMES)])
def test_every_name_is_documented(page, names):
    text = (DOCS / page).read_text("utf-8")
    assert [name for name in names if f"| `{name}`" not in text] == []


@pytest.mark.parametrize("page", pages_where(lambda page: "](" in page.read_text("utf-8")))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
