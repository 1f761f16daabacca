import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
