"""Every rule that keeps a link from an earlier release opening as it did. The pages read only today's spelling."""

import json
import re
from contextlib import suppress

from mlviz.core.errors import DataError
from mlviz.datasets.sketch import Sketch
from mlviz.explore.released_regions import REGIONS_FROM, as_released, names_region
from mlviz.explore.selection import parse

UNNAMED_DATA = "films"  # what a link with settings and without `data` means
SAMPLE_SIZES = {"Playground": "drawn", "Edge clusters": "clusters_drawn"}


def upgraded(link: dict[str, str], page: str) -> dict[str, str]:
    link = dict(link)
    # Every picture was a snowball sample, so a link that sizes it, or asks for another, does not say so.
    if page in SAMPLE_SIZES and link.keys() & {SAMPLE_SIZES[page], "sample_number"}:
        link.setdefault("sample", "snowball")
    # Edge clusters opened on the sample's own clusters.
    if page == "Edge clusters" and link.keys() & {"sample_clusters", "clusters_focus"}:
        link.setdefault("scope", "Cluster the sample")
    # A sketch was rows of numbers, and the Sandbox had one decision rule.
    if "~" in link.get("sketch", ""):
        with suppress(DataError):  # the Sandbox reports a damaged sketch
            link = {"sandbox_decision": "cardinality"} | link | {"sketch": str(Sketch.of_rows(link["sketch"]))}
    # Later, the Sandbox's rule was the threshold, unless a link named another.
    if "sketch" in link:
        link.setdefault("sandbox_decision", "threshold")
    # The reliability chart was one of Predict's lists.
    if link.get("list") == "Reliability":
        link["reliability"] = link.pop("list")
    # Regions were cut from the map's positions.
    if REGIONS_FROM not in link:
        with suppress(DataError):  # the page reports a damaged selection
            filters = parse(link.get("select"))
            if any(map(names_region, filters)):
                link["select"] = json.dumps([as_released(chosen) for chosen in filters])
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
    # Tune only swept.
    if link.keys() & {"x", "y"}:
        link.setdefault("way", "sweep")
    return link


def check_data(choice: str) -> None:
    """Before there were projects, uploaded data had one name."""
    if choice == "upload":
        raise DataError("This link was made with uploaded data, which links do not carry. Upload it again.")


def place(word: str, count: int) -> list[int]:
    """Nodes, labels and clusters were named by their number. The list is empty if there is no such one."""
    return [int(word)] if re.fullmatch("[0-9]{1,9}", word) and int(word) < count else []
