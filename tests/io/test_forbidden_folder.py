import os
import tempfile
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from mlviz import DataError
from mlviz.io import write_whole


def test_a_forbidden_folder_is_tried_once_also_on_windows(tmp_path, monkeypatch):
    """There `os.access` calls any folder writable, and `tempfile` takes a refusal for a name that is in use."""
    refusing = Mock(side_effect=PermissionError(13, "Permission denied"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing)
        patch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
        with pytest.raises(DataError, match=r"out\.csv: Permission denied"):
            write_whole(tmp_path / "out.csv", b"new")
    assert refusing.call_count == 1
    assert not list(tmp_path.iterdir())
