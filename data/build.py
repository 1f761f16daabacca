"""Rebuild `films` and `airlines`: `pip install bokeh_sampledata==2026.3 && python data/build.py`."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import pandas as pd

SOURCE = Path(str(files("bokeh_sampledata"))) / "_data"
TARGET = Path(__file__).parent
# The source lists names with commas, but a comma before one of these is part of a name.
NAME_SEPARATOR = re.compile(r", (?!(?:Jr|Sr|II|III|IV)\.?(?:,|$))")


def listed(cell: str) -> list[str]:
    return [name for name in NAME_SEPARATOR.split(cell) if name]


def build_films() -> None:
    with closing(sqlite3.connect(SOURCE / "movies.db")) as database:
        films = pd.read_sql("select * from omdb order by ID", database)
    films = films.set_index("Q" + films["ID"].astype(str).rename("id"))
    text = films[["Director", "Writer", "Cast", "Country", "Language", "Genre"]].fillna("").map(listed)

    credits = (text["Director"] + text["Writer"]).explode().dropna().rename("person").reset_index()
    credits = credits.drop_duplicates()
    pairs = credits.rename(columns={"id": "source"}).merge(credits.rename(columns={"id": "target"}))
    links = pairs[pairs["source"] < pairs["target"]].groupby(["source", "target"]).size()
    links = links.rename("weight").reset_index()
    linked = films.index.isin(links["source"]) | films.index.isin(links["target"])
    films, text = films[linked], text[linked]

    attributes = [
        [f"{kind.lower()}: {value}" for kind in ("Cast", "Country", "Language") for value in row[kind]]
        + [f"decade: {year // 10 * 10}s"]
        for (_, row), year in zip(text.iterrows(), films["Year"], strict=True)
    ]
    # An attribute of a single film cannot relate it to another.
    uses = Counter(attribute for own in attributes for attribute in set(own))
    nodes = pd.DataFrame(
        {
            "name": films["Title"] + " (" + films["Year"].astype(str) + ")",
            "labels": text["Genre"].map("|".join),
            "attributes": ["|".join(sorted({value for value in own if uses[value] > 1})) for own in attributes],
        }
    )
    save("films", nodes.reset_index(), links)


CARRIERS = {
    "AA": "American",
    "AS": "Alaska",
    "B6": "JetBlue",
    "DL": "Delta",
    "F9": "Frontier",
    "G4": "Allegiant",
    "MQ": "Envoy",
    "OH": "PSA",
    "OO": "SkyWest",
    "UA": "United",
    "WN": "Southwest",
    "YX": "Republic",
}


def build_airlines() -> None:
    routes = pd.read_csv(SOURCE / "routes.csv.gz")
    ends = routes[["Source", "Destination"]]
    routes = routes.assign(source=ends.min(axis=1), target=ends.max(axis=1))
    routes["labels"] = [CARRIERS[code] for code in routes["Airline"]]

    def joined(carriers: pd.Series) -> str:
        return "|".join(sorted(set(carriers)))

    # Every link weighs 1: the number of carriers on a route would give labels away.
    links = routes.groupby(["source", "target"])["labels"].agg(joined).reset_index()
    served = routes.melt("labels", ["Source", "Destination"], value_name="id").groupby("id")["labels"].agg(joined)
    codes = pd.concat(
        [routes.set_index("Source")["SourceID"], routes.set_index("Destination")["DestinationID"]]
    ).groupby(level=0).first()  # fmt: skip
    airports = pd.read_csv(SOURCE / "airports.csv", index_col="AirportID").loc[codes].set_index(codes.index)
    nodes = pd.DataFrame(
        {
            "name": airports.index + " " + airports["City"].fillna(airports["Name"]),
            "labels": served,
            # Pacific islands past the date line belong on the west of the map.
            "x": (airports["Longitude"] % -360).round(3),
            "y": airports["Latitude"].round(3),
        }
    )
    save("airlines", nodes.rename_axis("id").reset_index(), links)


def save(name: str, nodes: pd.DataFrame, links: pd.DataFrame) -> None:
    for part, table in ("nodes", nodes), ("links", links):
        # No timestamp in the gzip header, so that a rebuild gives the same bytes.
        table.to_csv(TARGET / f"{name}-{part}.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    print(f"{name}: {len(nodes):,} nodes, {len(links):,} links")


if __name__ == "__main__":
    build_films()
    build_airlines()
