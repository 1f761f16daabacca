"""Where the dashboard's files are: under the package in a wheel, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "data").is_dir() else _PACKAGE.parent
DATA_FOLDER = APP_FOLDER / "data"
HOSTS_VARIABLE = "MLVIZ_ALLOW_HOSTS"  # further names that the dashboard answers to, with commas
