"""What the XML formats share."""

from typing import Any

from defusedxml import ElementTree

from mlviz.io.files import File
from mlviz.io.reading import Reading


def parse(reading: Reading, file: File, format_name: str) -> Any:
    """The root element. Namespaces are dropped, since each version and program writes its own."""
    with reading.parsing(format_name):
        root = ElementTree.fromstring(file.content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def typed(text: str, kind: str | None) -> Any:
    """So that the class 1.0 is the class 1, and the boolean 1 is true."""
    if kind == "boolean":
        return text.strip().lower() in ("true", "1")
    return float(text) if kind in ("float", "double") and text.strip() else text
