"""The release has one number, and its wheel says under which terms the code and the data come."""

import re
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.version import Version

import mlviz

ROOT = Path(__file__).parents[1]
# The words of data/README.md for each license.
LICENSES = {
    "MIT": "MIT",
    "Open Database License 1.0": "ODbL-1.0",
    "CC0": "CC0-1.0",
    "Public domain": "LicenseRef-Public-Domain",
    "Published facts": "LicenseRef-Public-Domain",
}


@pytest.fixture(scope="module")
def wheel_info(tmp_path_factory):
    """The `.dist-info` folder of a newly built wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        yield zipfile.Path(archive, f"mlviz-{mlviz.__version__}.dist-info/")


@pytest.fixture(scope="module")
def metadata(wheel_info):
    return message_from_bytes((wheel_info / "METADATA").read_bytes())


def test_the_wheel_and_the_command_give_the_same_version(metadata, run_cli):
    assert metadata["Version"] == mlviz.__version__
    assert run_cli("--version") == (0, f"mlviz {mlviz.__version__}\n", "")


def test_the_changelog_starts_with_this_version_and_pip_takes_it_for_the_newest():
    newest, *earlier = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert newest == mlviz.__version__
    assert Version(newest) > max(map(Version, earlier))


def test_a_file_from_a_later_release_names_this_one():
    later = b'{"format": "mlviz-settings", "version": 99}'
    with pytest.raises(mlviz.DataError, match=f"mlviz {mlviz.__version__} cannot read. Upgrade mlviz"):
        mlviz.SavedSettings.from_json(later, "settings.json")


def test_the_wheel_declares_the_license_of_every_dataset(metadata):
    rows = re.findall(r"^\| `.*\| (.*) \|$", (ROOT / "data/README.md").read_text("utf-8"), re.MULTILINE)
    needed = set()
    for terms in rows:
        (name,) = (name for words, name in LICENSES.items() if words in terms)
        needed.add(name)
    assert set(metadata["License-Expression"].split(" AND ")) == needed


def test_the_wheel_carries_the_terms_and_credits(metadata, wheel_info):
    assert metadata.get_all("License-File") == ["LICENSE", "data/README.md"]
    for name in metadata.get_all("License-File"):
        assert (wheel_info / "licenses" / name).read_bytes() == (ROOT / name).read_bytes()
