"""Public benchmark datasets, downloaded on first use. `catalog.tsv` lists their files."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from mlviz.core.dataset import Dataset
from mlviz.core.errors import DataError
from mlviz.datasets.dblp import read_dblp
from mlviz.datasets.download import RemoteFile, fetch, is_present
from mlviz.io import ReadOptions, read

_NO_LICENSE = "No data license is stated."
_OTHER_EXTRACT = "Another extract of the same site than the SCRN paper's: compare trends, not figures."
_SNBC = "Nandanwar and Murty, KDD 2016"


def _listed_files() -> list[RemoteFile]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as listing:
        rows = csv.DictReader(listing, delimiter="\t")
        return [RemoteFile(row["path"], int(row["size"]), row["sha256"], row["url"]) for row in rows]


_FILES = _listed_files()


def _read_as_published(source: Path, labels: Path | None = None) -> Dataset:
    """A benchmark keeps all its features, though in `genbase` some all but name a label."""
    return read(source, labels, options=ReadOptions(keep_columns=("*",), directed=False))


def _read_and_name(source: Path, feature_noun: str, label_names: tuple[str, ...] = ()) -> Dataset:
    """For files that only number their features, and maybe their classes."""
    data = _read_as_published(source)
    names = [name.replace("_", " ") for name in label_names or data.label_names]
    return replace(
        data,
        feature_names=[f"{feature_noun} {name}" for name in data.feature_names],
        answers=replace(data.answers, names=names),
    )


def _read_questions(*files: Path) -> Dataset:
    """The training and the test set together."""
    table = pd.concat([pd.read_csv(file, keep_default_na=False) for file in files], ignore_index=True)
    return read(table, options=ReadOptions(kind="table", label_columns=("category",), text_columns=("text",)))


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    """network or table."""
    description: str
    credit: str
    terms: str = _NO_LICENSE
    remark: str = ""
    """How the data differs from that of the paper which used it."""
    reader: Callable[..., Dataset] = _read_as_published
    """Takes the paths of `files`."""

    @property
    def files(self) -> list[RemoteFile]:
        return [file for file in _FILES if file.path.startswith(f"{self.name}/")]

    @property
    def size(self) -> int:
        """Bytes to download."""
        return sum(file.size for file in self.files)

    @property
    def is_downloaded(self) -> bool:
        return all(map(is_present, self.files))


_ENTRIES = (
    Entry(
        "dblp",
        "network",
        "Co-authors, labeled with the conferences they published at",
        "dblp; four-area extract by Yizhou Sun (2008)",
        terms="dblp is CC0; this copy says research use only.",
        remark="Not the SCRN paper's own file: its recipe, applied to a 2008 extract.",
        reader=read_dblp,
    ),
    Entry("imdb", "network", "Films, labeled with their genres", _SNBC, remark=_OTHER_EXTRACT),
    Entry("youtube", "network", "Users, labeled with their interest groups", _SNBC, remark=_OTHER_EXTRACT),
    Entry("blogcatalog", "network", "Bloggers and their friends, labeled with topics", "Tang and Liu, KDD 2009"),
    Entry(
        "ppi",
        "network",
        "Interacting human proteins, labeled with biological states",
        "BioGRID (Stark et al. 2006); Grover and Leskovec 2016",
    ),
    Entry(
        "cora",
        "network",
        "Papers that cite each other, with their words and one topic each",
        "McCallum et al. 2000; Sen et al. 2008; this copy by Shchur et al. 2018",
        reader=partial(_read_and_name, feature_noun="word"),
    ),
    Entry(
        "minesweeper",
        "network",
        "A grid of cells, some of them mines, which only the neighbors' clues give away",
        "Platonov et al., ICLR 2023",
        reader=partial(_read_and_name, feature_noun="clue", label_names=("no mine", "mine")),
    ),
    Entry(
        "genbase",
        "table",
        "Proteins by their motifs, labeled with families",
        "Diplaris, Tsoumakas, Mitkas and Vlahavas 2005; Mulan collection",
    ),
    Entry(
        "medical",
        "table",
        "Clinical notes by their words, labeled with diagnosis codes",
        "Pestian et al. 2007; Mulan collection",
    ),
    Entry(
        "enron",
        "table",
        "E-mails by their words, labeled with topics",
        "UC Berkeley Enron project; Read, Pfahringer and Holmes 2008; Mulan collection",
    ),
    Entry(
        "bibtex",
        "table",
        "Bibliography entries by their words, labeled with tags",
        "Katakis, Tsoumakas and Vlahavas 2008; Mulan collection",
    ),
    Entry(
        "emotions",
        "table",
        "Music clips by their sound, labeled with moods",
        "Trohidis, Tsoumakas, Kalliris and Vlahavas 2008; Mulan collection",
    ),
    Entry(
        "yeast",
        "table",
        "Genes by their expression, labeled with functions",
        "Elisseeff and Weston 2001; Mulan collection",
    ),
    Entry(
        "banking77",
        "table",
        "Questions to a bank, as free text, each labeled with one of 77 intents",
        "Casanueva, Temčinas, Gerz, Henderson and Vulić 2020",
        terms="CC BY 4.0.",
        reader=_read_questions,
    ),
)
CATALOG = {entry.name: entry for entry in _ENTRIES}


def load(name: str) -> Dataset:
    """Read a catalog dataset, after downloading the files that are not there yet."""
    if (entry := CATALOG.get(name.strip().lower())) is None:
        raise DataError(f"The catalog has no dataset {name!r}. It has {', '.join(CATALOG)}.")
    data = entry.reader(*fetch(entry.files))
    credit = f"{entry.credit}. {entry.terms} {entry.remark}".strip()
    return replace(data, name=entry.name, credit=credit)
