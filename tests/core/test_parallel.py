import multiprocessing
import subprocess
import sys

import pytest

FORKING = """
import multiprocessing, mlviz

def score(seed):
    return mlviz.evaluate(mlviz.generate(n_nodes=300, seed=seed), "blend,ica", folds=1)[0].mean("micro_f1")

score(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(score, [1]).get(120) == score(1))
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_a_forked_child_can_fit_after_its_parent_has():
    assert subprocess.check_output([sys.executable, "-c", FORKING], text=True).strip() == "True"
