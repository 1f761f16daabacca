"""Rebuild `world`: `python data/build_world.py FOLDER`, with the files that README.md names in that folder."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

CARRIERS = {
    "24": "American",
    "13983": "Azul",
    "1758": "China Eastern",
    "2183": "Emirates",
    "2220": "Ethiopian",
    "4089": "Qantas",
    "4296": "Ryanair",
    "4951": "Turkish",
}


def read(file: Path, columns: dict[int, str]) -> pd.DataFrame:
    return pd.read_csv(file, header=None, dtype=str, keep_default_na=False)[list(columns)].rename(columns=columns)


def joined(carriers: pd.Series) -> str:
    return "|".join(sorted(set(carriers)))


def network(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = {0: "key", 1: "airport", 2: "city", 3: "country", 4: "id", 5: "icao", 6: "y", 7: "x"}
    airports = read(folder / "airports.dat", columns)
    airports = airports.assign(id=airports["id"].mask(airports["id"] == r"\N", airports["icao"])).set_index("key")
    routes = read(folder / "routes.dat", {1: "airline", 3: "from", 5: "to", 6: "codeshare"})
    ends = routes[["from", "to"]].apply(lambda keys: keys.map(airports["id"]))
    kept = routes["airline"].isin(CARRIERS) & (routes["codeshare"] == "") & ends.notna().all(axis=1)
    kept &= ends["from"] != ends["to"]
    ends, labels = ends[kept], routes["airline"][kept].map(CARRIERS)
    routes = pd.DataFrame({"source": ends.min(axis=1), "target": ends.max(axis=1), "labels": labels})

    served = routes.melt("labels", value_name="id").groupby("id")["labels"].agg(joined)
    airports = airports.set_index("id").loc[served.index]
    names = airports["city"].mask(airports["city"] == "", airports["airport"]) + " " + airports.index
    nodes = pd.DataFrame({"name": names, "labels": served}).join(airports[["x", "y"]].astype(float).round(3))
    nodes = nodes.join(airports["country"])
    return nodes.reset_index(), routes.groupby(["source", "target"])["labels"].agg(joined).reset_index()


def land(folder: Path) -> pd.DataFrame:
    """The outer rings of a TopoJSON file, without Antarctica."""
    topology = json.loads((folder / "land-110m.json").read_text("utf-8"))
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    outlines = []
    for number, (ring, *_) in enumerate(topology["objects"]["land"]["geometries"][0]["arcs"]):
        x, y = np.vstack([arcs[arc] if arc >= 0 else arcs[~arc][::-1] for arc in ring]).T
        x = np.unwrap(x, period=360)  # land that crosses the date line stays in one piece
        if y.max() > -60:
            outlines.append(pd.DataFrame({"outline": number, "x": x + 360 * (x.min() < -181), "y": y}).round(2))
    return pd.concat(outlines)


if __name__ == "__main__":
    source = Path(sys.argv[1])
    for part, table in zip(("nodes", "links", "land"), (*network(source), land(source)), strict=True):
        target = Path(__file__).with_name(f"world-{part}.csv.gz")
        table.to_csv(target, index=False, compression={"method": "gzip", "mtime": 0})
