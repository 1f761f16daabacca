"""The SCRN paper's recipe for its co-author network, applied to the four-area extract of dblp."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from mlviz.core.dataset import Dataset
from mlviz.io import project_memberships

VENUES = "AAAI CVPR ECIR ECML EDBT ICDE ICDM ICML IJCAI KDD PAKDD PODS SDM SIGIR VLDB"


def read_dblp(authors: Path, venues: Path, paper_authors: Path, paper_venues: Path) -> Dataset:
    """Link authors with two or more joint papers at the 15 venues, and label them with their venues."""
    papers = _pairs(paper_venues, "paper", "venue").merge(_pairs(venues, "venue", "label"))
    written = _pairs(paper_authors, "paper", "id").merge(papers[papers["label"].isin(VENUES.split())])
    data = project_memberships(
        written[["id", "paper"]], written[["id", "label"]].drop_duplicates(), min_shared=2, drop_unlinked=True
    )
    names = dict(_pairs(authors, "id", "name").to_numpy())
    note = "Authors are linked by two or more joint papers at the 15 venues, and dropped if unlinked."
    return replace(data, node_names=[names.get(author, author) for author in data.node_ids], notes=[note])


def _pairs(path: Path, *names: str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", names=names, dtype=str, na_filter=False)
