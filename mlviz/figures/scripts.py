"""Browser code is written as modules and sent as one script, since a Streamlit component cannot import a file."""

import re
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


@cache
def bundled(entry: Path) -> str:
    """The module after all that it imports. They share one scope, so their top-level names must differ."""
    texts: dict[Path, str] = {}

    def add(file: Path) -> None:
        if file not in texts:
            text = file.read_text("utf-8")
            for imported in _IMPORT.findall(text):
                add((file.parent / imported).resolve())
            texts[file] = _NAMED_EXPORT.sub("", _IMPORT.sub("", text))

    add(entry)
    return "\n".join(texts.values())
