"""A model's file: a ZIP archive of JSON and plain numbers. docs/models.md describes the format."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlviz.core import limits
from mlviz.core.errors import DataError
from mlviz.core.parameters import Setup
from mlviz.core.version import __version__, ask_for_upgrade
from mlviz.evaluation.settings import Settings
from mlviz.methods.base import Method
from mlviz.methods.new_nodes import Learned
from mlviz.methods.registry import METHODS
from mlviz.models.rule import Rule
from mlviz.projects.database import Damaged, Store, decoding
from mlviz.projects.stored_data import read_data, write_data

FORMAT = "mlviz-model"
VERSION = 1
HEAD = "model.json"
NUMBER_KINDS = "biuf"


@dataclass(frozen=True)
class Kept:
    """All that a model consists of."""

    method: Method
    setup: Setup
    """Its data is what the model keeps of the nodes that it learned from."""
    learned: Learned
    rules: list[Rule]
    quality: str


class _Archive(Store):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def read(self, name: str) -> bytearray:
        try:
            return bytearray(self.archive.read(name))
        except KeyError:
            raise Damaged(f"the part {name} is missing") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise Damaged("a checksum does not match") from error

    def write(self, name: str, content: bytes | memoryview) -> None:
        # A bare `ZipInfo` has a fixed date, so that the same model gives the same file.
        self.archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def model_bytes(kept: Kept) -> bytes:
    """The file's content."""
    data = kept.setup.data
    arrays = {name: _little_endian(kept.method, name, array) for name, array in kept.learned.items()}
    head = {
        "format": FORMAT,
        "version": VERSION,
        "made_with": f"mlviz {__version__}",
        "name": data.name,
        "method": _registered_name(kept.method),
        "settings": kept.setup.values,
        "quality": kept.quality,
        "rules": [rule.as_json() for rule in kept.rules],
        "learned": {name: {"type": array.dtype.str, "shape": array.shape} for name, array in arrays.items()},
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        store = _Archive(archive)
        store.write(HEAD, json.dumps(head, indent=1).encode())
        write_data(store, data)
        for name, array in arrays.items():
            store.write(f"learned/{name}", array.tobytes())
        limits.check("bytes after decompression", _unpacked_size(archive), "The model")
    return content.getvalue()


def read_model(content: bytes, name: str) -> Kept:
    """Messages call the file `name`."""
    store = _opened(content, name)
    with decoding(name):
        head = store.read_json(HEAD)
        format, version = head["format"], int(head["version"])
        method_name = str(head.get("method"))
    if format != FORMAT:
        raise _not_a_model(name)
    if version > VERSION:
        raise DataError(ask_for_upgrade(name, version))
    if not (method := METHODS.get(method_name)):
        raise DataError(f"{name} needs the method {method_name!r}, which is not built in. Load its plugin first.")
    with decoding(name):
        setup = Settings(head["settings"], (method,)).setup(read_data(store, str(head["name"])))
        learned = {part: _array(store, part, **about) for part, about in head["learned"].items()}
        rules = list(map(Rule.from_json, head["rules"]))
        return Kept(method, setup, learned, rules, str(head["quality"]))


def _opened(content: bytes, name: str) -> _Archive:
    is_meant_as_model = HEAD.encode() in content[:100]
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        if is_meant_as_model:
            raise DataError(f"{name} is damaged: its end is missing or unreadable. Copy it again.") from None
        raise _not_a_model(name) from None
    if HEAD not in archive.namelist() and not is_meant_as_model:
        raise _not_a_model(name)
    limits.check("bytes after decompression", _unpacked_size(archive), name)
    return _Archive(archive)


def _not_a_model(name: str) -> DataError:
    return DataError(f"{name} is not an mlviz model. Make one with mlviz fit, or on the Predict page.")


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    """`zipfile` reads no more of a part than this counts."""
    return sum(part.file_size for part in archive.infolist())


def _registered_name(method: Method) -> str:
    """A method may have been renamed for a comparison."""
    if type(METHODS.get(method.name)) is type(method):
        return method.name
    return next((name for name, each in METHODS.items() if type(each) is type(method)), method.name)


def _little_endian(method: Method, name: str, given: Any) -> np.ndarray:
    array = np.asarray(given)
    if array.dtype.kind not in NUMBER_KINDS:
        raise DataError(f"{method.title} has learned {name!r}, which is no array of numbers, so it cannot be saved.")
    return array.astype(array.dtype.newbyteorder("<"), copy=False)


def _array(store: Store, name: str, type: str, shape: list[int]) -> np.ndarray:
    if np.dtype(type).kind not in NUMBER_KINDS:
        raise Damaged(f"the part {name} holds no numbers")
    return np.frombuffer(store.read(f"learned/{name}"), type).reshape(shape)
