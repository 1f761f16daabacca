"""Wording that messages and pages share."""

from collections.abc import Sequence
from typing import SupportsInt


def counted(count: SupportsInt, noun: str) -> str:
    """
    >>> counted(1, "link"), counted(2500, "link")
    ('1 link', '2,500 links')
    """
    return f"{int(count):,} {noun}{'' if int(count) == 1 else 's'}"


def listed(names: Sequence[object], most: int = 3) -> str:
    """
    >>> listed(["a", "b", "c", "d"])
    "'a', 'b', 'c', …"
    """
    return ", ".join([*map(repr, names[:most]), *["…"] * (len(names) > most)])
