import numpy as np
import pytest

import mlviz
from mlviz.io import Upload, labels_csv, links_csv


@pytest.mark.filterwarnings("ignore::mlviz.QuestionWarning")
@pytest.mark.parametrize("n_known", [0, 20, 34])
def test_a_cell_that_nobody_answered_is_blank_and_loads_as_not_known(tmp_path, n_known):
    karate = mlviz.load("karate")
    given = karate.revealing(np.arange(34) < n_known) if n_known else karate.without_labels()
    project = mlviz.Project.create(tmp_path / "work.mlviz", given)
    project.start_list("list", ["5", "6"])
    project.answer("7", "list", False)
    project.answer("30", "other", True)
    data = project.data
    again = mlviz.load(Upload("links.csv", links_csv(data)), Upload("labels.csv", labels_csv(data)))
    rows = [again.node_ids.index(node) for node in data.node_ids]
    assert again.label_names == data.label_names
    assert (again.labels[rows] == data.labels).all()
    assert (again.lacks[rows] == data.lacks).all()
    assert again.lacks[:, again.label_names.index("list")].sum() == 1
