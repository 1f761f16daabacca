"""The largest input that mlviz accepts. Each size is checked before memory is set aside for it."""

from mlviz.core import memory
from mlviz.core.errors import DataError

CELL = "characters in a cell"
NESTING = "levels of nesting"
LIMITS = {
    "bytes": 1_000_000_000,
    "bytes after decompression": 1_000_000_000,
    "nodes": 10_000_000,
    "links": 50_000_000,
    "link types": 200,
    "labels": 10_000,
    "nodes × labels": 500_000_000,
    "features": 2_000_000,
    "columns": 50_000,
    "cells": 250_000_000,
    CELL: 10_000_000,
    NESTING: 50,
    "links made by a projection": 50_000_000,
}


def check(what: str, count: float, subject: str = "The dataset") -> None:
    """Refuse `count` if it is past the limit on `what`, a key of `LIMITS`."""
    if count > LIMITS[what]:
        raise DataError(f"{subject} has {int(count):,} {what}; the limit is {LIMITS[what]:,}.")


def check_size(nodes: int = 0, links: float = 0, labels: int = 0, subject: str = "The dataset") -> None:
    """Refuse a dataset of this size, if it is too large."""
    check("nodes", nodes, subject)
    check("links", links, subject)
    check("labels", labels, subject)
    check("nodes × labels", int(nodes) * int(labels), subject)
    memory.check(memory.for_dataset(memory.Size(int(nodes), links, int(labels))), subject)
