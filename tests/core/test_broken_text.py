"""Half of a character is refused where it comes in, and not where it would later be written."""

import json
from dataclasses import replace

import pytest

import mlviz
from mlviz.evaluation.settings_file import SavedSettings
from mlviz.evaluation.shares import SHARES
from mlviz.explore import selection

HALF = "a\ud83d"
SETTINGS = {"format": "mlviz-settings", "version": 3, "dataset": {"name": HALF, "digest": ""}, "settings": {}}


@pytest.mark.parametrize(
    "use",
    [
        lambda project: project.label(project.data.node_ids[0], HALF),
        lambda project: project.mark(project.data.node_ids, HALF),
        lambda project: project.rename(HALF),
        lambda project: replace(project.data, label_names=[HALF, "b"]),
        lambda project: mlviz.load("toy", labels={project.data.node_ids[0]: [HALF]}),
        lambda _: selection.parse(json.dumps([["search", HALF]])),
        lambda _: SHARES.check(json.dumps({HALF: 0.5})),
        lambda _: SavedSettings.from_json(json.dumps(SETTINGS).encode(), "saved.json"),
    ],
)
def test_a_lone_surrogate_is_refused(use, tmp_path):
    project = mlviz.Project.create(tmp_path / "toy.mlviz", mlviz.load("toy"))
    with pytest.raises(mlviz.DataError) as refusal:
        use(project)
    assert b"ud83d" in str(refusal.value).encode() and project.edits().empty
