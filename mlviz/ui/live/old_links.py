"""Every rule that keeps a link from an earlier release opening as it did. The pages read only today's spelling.

Links have no version. So a new link spells out whatever would otherwise be taken for the sign of an old one.
"""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.core.parameters import Value
from mlviz.datasets.sketch import Sketch
from mlviz.evaluation.settings_file import with_scaling
from mlviz.explore.released_regions import EARLIER
from mlviz.explore.selection import Filter, parse
from mlviz.explore.table import REGION
from mlviz.methods.inputs import SCALING

UNNAMED_DATA = "films"
# An address with one of today's regions has this parameter, since a released region may have had the same name.
REGIONS_FROM = "regions_from"


class EarlierDefault(NamedTuple):
    """A link that has one of the `signs` and leaves out `name` is from when that had this `value`."""

    name: str
    value: str
    signs: set[str]
    page: str | None = None

    def applies_to(self, link: Collection[str], page: str) -> bool:
        return self.page in (None, page) and not self.signs.isdisjoint(link)


EARLIER_DEFAULTS = (
    EarlierDefault("sample", "snowball", {"drawn", "sample_number"}, "Playground"),
    EarlierDefault("sample", "snowball", {"clusters_drawn", "sample_number"}, "Edge clusters"),
    EarlierDefault("scope", "Cluster the sample", {"sample_clusters", "clusters_focus"}, "Edge clusters"),
    EarlierDefault("sandbox_decision", "threshold", {"sketch"}),
    EarlierDefault("way", "sweep", {"x", "y"}),
)


def upgraded(link: dict[str, str], page: str) -> dict[str, str]:
    """Any link, in today's spelling."""
    link = dict(link)
    _upgrade_sketch(link)
    _upgrade_regions(link)
    _upgrade_predict(link)
    for default in EARLIER_DEFAULTS:
        if default.applies_to(link, page):
            link.setdefault(default.name, default.value)
    return link


def would_assume(name: str, link: Collection[str], page: str) -> bool:
    """Whether `upgraded` would give this choice its earlier default, if the link left it out."""
    return any(default.name == name and default.applies_to(link, page) for default in EARLIER_DEFAULTS)


def marks_for(link: Mapping[str, str]) -> dict[str, str]:
    """What a new link needs, so that its regions are not taken for released ones."""
    if any(map(_names_region, _filters(link))):
        return {REGIONS_FROM: "graph"}
    return {}


def read_settings(values: Mapping[str, Value], data: Dataset) -> dict[str, Value]:
    """Columns were not scaled. Projects and settings files follow the same rule."""
    return with_scaling(values, data)


def written_settings(values: Mapping[str, Value], data: Dataset) -> dict[str, Value]:
    """With today's scaling named wherever `read_settings` would assume none."""
    return with_scaling(values, data, SCALING.default)


def unnamed_data(link: Mapping[str, str], usual: str) -> str:
    """The data of a link that names none. It was left out when it was `films`, so only a bare address gets `usual`."""
    return UNNAMED_DATA if link else usual


def check_data(choice: str) -> None:
    """Before there were projects, uploaded data had one name."""
    if choice == "upload":
        raise DataError("This link was made with uploaded data, which links do not carry. Upload it again.")


def place(word: str, count: int) -> list[int]:
    """Nodes, labels and clusters were named by their number. The list is empty if there is no such one."""
    return [int(word)] if re.fullmatch("[0-9]{1,9}", word) and int(word) < count else []


def _upgrade_sketch(link: dict[str, str]) -> None:
    """A sketch was rows of numbers, and the Sandbox then had one decision rule."""
    if "~" in link.get("sketch", ""):
        with suppress(DataError):  # the Sandbox reports a damaged sketch
            link["sketch"] = str(Sketch.of_rows(link["sketch"]))
            link.setdefault("sandbox_decision", "cardinality")


def _upgrade_regions(link: dict[str, str]) -> None:
    """Regions were cut from the map's positions. `explore/released_regions.py` can still cut them so."""
    is_marked = link.pop(REGIONS_FROM, None) is not None
    filters = _filters(link)
    if not is_marked and any(map(_names_region, filters)):
        link["select"] = json.dumps([_as_released(chosen) for chosen in filters])


def _filters(link: Mapping[str, str]) -> tuple[Filter, ...]:
    try:
        return parse(link.get("select"))
    except DataError:  # the page reports a damaged selection
        return ()


def _names_region(chosen: Filter) -> bool:
    return chosen[0] == "is" and chosen[1].startswith(REGION)


def _as_released(chosen: Filter) -> Filter:
    return ("is", EARLIER + chosen[1], *chosen[2:]) if _names_region(chosen) else chosen


def _upgrade_predict(link: dict[str, str]) -> None:
    # The reliability chart was one of Predict's lists.
    if link.get("list") == "Reliability":
        link["reliability"] = link.pop("list")
    # Candidates were a job beside the desk, with a picture of their own. The usual job was not named.
    job = link.pop("job", None)
    if job == "Candidates":
        link.pop("predict_node", None)
        link["list"] = job
    elif job:
        link.setdefault("list", job)
    for name in [name for name in link if name.startswith("candidate_") and name != "candidate_label"]:
        value = link.pop(name)
        if job != "All labels":
            link.setdefault(name.replace("candidate_", "predict_"), value)
