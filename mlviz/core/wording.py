"""Wording that messages and pages share."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsInt

from mlviz.core.errors import DataError

# Accents, and the letters whose stroke or ligature Unicode does not count as one.
_PLAIN_LETTERS = (
    str.maketrans("øłđðı’", "olddi'") | {ord("æ"): "ae", ord("œ"): "oe"} | dict.fromkeys(range(0x300, 0x370))
)


def folded(text: str) -> str:
    """Without case and accents, as in the player's search.js.

    >>> folded("Łódź")
    'lodz'
    """
    return unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)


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


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def as_flags(keywords: Mapping[str, Any]) -> list[str]:
    """
    >>> as_flags({"header": False, "label_columns": ("a", "b")})
    ['--no-header', '--label-columns=a', '--label-columns=b']
    """
    words = []
    for name, value in keywords.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}={each}" for each in (value if isinstance(value, tuple) else [value])]
    return words


def check_text(*lists: Iterable[object]) -> None:
    """Refuse a lone surrogate, which JSON and Python allow in a string, but no file or page can hold."""
    try:
        for texts in lists:
            "".join(map(str, texts)).encode()
    except UnicodeEncodeError as error:
        raise DataError(broken_text(error)) from error


def broken_text(error: UnicodeEncodeError) -> str:
    """Why text with a lone surrogate is refused, in words that can themselves be shown."""
    around = error.object[max(error.start - 20, 0) : error.end + 10]
    return f"{around!r} holds half of a character (a lone surrogate). Remove it."
