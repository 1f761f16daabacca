import os
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import make_multilabel_classification

import mlviz
from mlviz.cli import main
from mlviz.features.text_model import ModelUnavailable, text_model
from mlviz.methods.registry import METHODS, PLUGIN_FILES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "unavailable" in getattr(item, "fixturenames", ()):  # it needs a browser or benchmark data
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def projects_folder(tmp_path_factory):
    """No test, and no server that one starts, writes to the user's own projects."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLVIZ_PROJECTS", str(folder := tmp_path_factory.mktemp("projects")))
        yield folder


def pytest_configure():
    """Texts are encoded only where a test asks for the model by name, so that the others need no download."""
    os.environ["MLVIZ_TEXT_MODEL"] = "none"
    # Idle BLAS and OpenMP threads would spin, on the processors that the other workers need.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@pytest.fixture(scope="session")
def unavailable():
    """Skip with a reason on a user's machine, and fail in CI, where nothing may be missing."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def benchmark_data(unavailable):
    """The folder that holds the catalog's files."""
    folder = os.environ.get("MLVIZ_DATA")
    if not folder or not Path(folder, "dblp").is_dir():
        unavailable("set MLVIZ_DATA to a folder with the catalog's files")
    return Path(folder)


@pytest.fixture(scope="session")
def encoder(unavailable):
    """The usual text model, which is fetched once."""
    try:
        return text_model()
    except ModelUnavailable as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def network():
    """A small synthetic network with attributes, all of it labeled."""
    return mlviz.generate(n_nodes=300, n_labels=4, degree=5)


@pytest.fixture(scope="session")
def partly_known(network):
    return network.revealing(np.random.default_rng(0).random(network.n_nodes) < 0.3)


@pytest.fixture(scope="session")
def table():
    """A small feature table with signed values."""
    features, labels = make_multilabel_classification(120, 12, n_classes=4, allow_unlabeled=False, random_state=0)
    return mlviz.Dataset(
        name="table",
        node_ids=[f"row {number}" for number in range(120)],
        label_names=list("abcd"),
        labels=labels > 0,
        known=np.ones(120, bool),
        features=features - 3,
    )


@pytest.fixture
def run_cli(capsys, tmp_path, monkeypatch):
    """Run the command line in a scratch folder, and return its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words)))
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def own_registry():
    """Forget the methods that a test registers."""
    before = dict(METHODS)
    yield
    for name in METHODS.keys() - before.keys():
        del METHODS[name]
        PLUGIN_FILES.pop(name, None)


@pytest.fixture
def plugin_file(tmp_path):
    """The two methods of the manual, in a file."""
    manual = (Path(__file__).parents[1] / "docs" / "own-methods.md").read_text("utf-8")
    classes = [block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "(Method):" in block]
    path = tmp_path / "twohops.py"
    path.write_text("\n".join(["import numpy as np", *classes]), "utf-8")
    return path


@pytest.fixture
def plugin_methods(plugin_file, own_registry):
    return mlviz.register(plugin_file)
