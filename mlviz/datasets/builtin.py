"""The datasets that ship with mlviz. Each is a node table and a link table in `data/`."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

from mlviz.core.arrays import Floats, Sparse, as_csr
from mlviz.core.columns import list_column
from mlviz.core.dataset import Dataset
from mlviz.core.locations import DATA_FOLDER
from mlviz.graph.links import from_links

BUILT_IN = {
    "world": "Airports linked by eight airlines' routes in June 2014, labeled with the airlines that serve them. "
    "OpenFlights, Open Database License 1.0.",
    "films": "Films linked by a shared director or writer, labeled with genres. Wikidata contributors, CC0.",
    "airlines": "US airports linked by routes, labeled with the carriers that serve them. "
    "US Bureau of Transportation Statistics and OurAirports, public domain.",
    "karate": "Members of a karate club, linked by friendship and labeled with the side they took when it split. "
    "Zachary 1977.",
    "toy": "Two groups of authors and one bridge between them, after Figure 1 of the SCRN paper.",
}


def load(name: str) -> Dataset:
    nodes, links = (
        pd.read_csv(next(DATA_FOLDER.glob(f"{name}-{part}.csv*")), dtype=str, keep_default_na=False)
        for part in ("nodes", "links")
    )
    ends = np.sort([pd.Index(nodes["id"]).get_indexer(links[end]) for end in ("source", "target")], axis=0)
    weights = links["weight"].to_numpy(float) if "weight" in links else None
    labels, label_names = _indicators(nodes["labels"])
    features, feature_names = _indicators(nodes["attributes"]) if "attributes" in nodes else (None, [])
    link_labels = _indicators(links["labels"])[0].toarray()[np.lexsort(ends[::-1])] > 0 if "labels" in links else None
    return Dataset(
        name=name,
        node_ids=nodes["id"].tolist(),
        node_names=nodes["name"].tolist() if "name" in nodes else None,
        label_names=label_names,
        labels=labels.toarray() > 0,
        known=(nodes["labels"] != "").to_numpy(),
        adjacency=from_links(ends[0], ends[1], len(nodes), weights),
        features=features,
        feature_names=feature_names,
        coordinates=nodes[["x", "y"]].to_numpy(float) if "x" in nodes else None,
        link_labels=link_labels,
        rows=_rows(name, nodes),
        credit=BUILT_IN[name],
    )


def _rows(name: str, nodes: pd.DataFrame) -> pd.DataFrame | None:
    """The columns to explore by. No method reads them."""
    columns = {}
    if name == "films":
        attributes = nodes["attributes"].str.split("|").explode().str.partition(": ")
        for kind in ("country", "language", "cast"):
            items = attributes[2][attributes[0] == kind]
            sizes = np.bincount(items.index, minlength=len(nodes))
            columns[kind] = list_column(items, np.where(sizes, sizes, -1))
        columns["year"] = nodes["name"].str[-5:-1].astype(int)
        columns["decade"] = (columns["year"] // 10).map("{}0s".format).astype("category")
    if name == "world":
        columns["country"] = nodes["country"].astype("category")
    if name in ("world", "airlines"):
        longitude = nodes["x"].astype(float)
        columns["longitude"] = longitude.mask(longitude < -180, (longitude + 360).round(3))
        columns["latitude"] = nodes["y"].astype(float)
    return pd.DataFrame(columns) if columns else None


def is_on_earth(data: Dataset) -> bool:
    """Whether the data's coordinates are known to be longitudes and latitudes."""
    return data.coordinates is not None and data.credit == BUILT_IN["world"]


def coastlines(data: Dataset) -> list[Floats]:
    """The outlines of land in degrees, for data that `is_on_earth`."""
    if not is_on_earth(data):
        return []
    outlines = pd.read_csv(DATA_FOLDER / "world-land.csv.gz").groupby("outline")
    return [points[["x", "y"]].to_numpy() for _, points in outlines]


def _indicators(cells: pd.Series) -> tuple[Sparse, list[str]]:
    binarizer = MultiLabelBinarizer(sparse_output=True)
    matrix = binarizer.fit_transform([cell.split("|") if cell else [] for cell in cells])
    return as_csr(matrix), list(binarizer.classes_)
