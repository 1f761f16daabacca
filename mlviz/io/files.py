"""From a path or an upload to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet

from mlviz.core import limits
from mlviz.io.options import ENCODINGS
from mlviz.io.reading import Reading

MOST_ENCODINGS = 8
_UNPACKED = "bytes after decompression"
_DETECTED = ["ascii", "utf-8-sig", *ENCODINGS]
_CALLED = {
    "cp932": "Japanese, Shift-JIS",
    "euc_jis_2004": "Japanese, EUC",
    "cp949": "Korean",
    "gb18030": "Chinese, GB",
    "big5hkscs": "Chinese, Big5",
}
_LIKE_CP1252 = ("cp1250", "cp1254", "cp1257", "mac-roman")
"""Most text reads alike in these, so the detector cannot tell them from the far commoner cp1252."""
_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip),
    "xz": (rb"\xfd7zXZ\0", lzma),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2),
}
NPZ = rb"PK\x03\x04.{26}[^\0]*?\.npy"
_NO_PART = re.compile(r"(^|/)([._]|readme|licen)", re.IGNORECASE)
_LABEL_FILE = re.compile(r"label|group|\.(xml|content)$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    """A file from the browser. Its name is only shown, and never looked up on the server."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class File:
    """Uncompressed content, with the label file that came with it, if one did."""

    name: str
    content: bytes = field(repr=False)
    companion: Upload | Path | None = None


def is_file(item: Any) -> bool:
    return isinstance(item, Upload | str | os.PathLike) or hasattr(item, "read")


def file_name(item: Any) -> str:
    if isinstance(item, Upload):
        return item.name
    path = item if isinstance(item, str | os.PathLike) else getattr(item, "name", None)
    name = Path(path).name or str(path) if isinstance(path, str | os.PathLike) else "file"
    return name.encode(errors="replace").decode()  # a name on disk need not be Unicode


def files_in(folder: Path) -> list[Path]:
    """The parts of a table, without what Spark and others write beside them."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    parts = [path for path in paths if not _NO_PART.search(path.relative_to(folder).as_posix())]
    return [path for path in parts if path.suffix == ".parquet"] or parts


def open_file(reading: Reading, source: Any) -> File:
    if isinstance(source, Upload):
        file = File(source.name, source.content)
    else:
        file = _drain(reading, source) if hasattr(source, "read") else _load(reading, Path(source))
    limits.check("bytes", len(file.content), reading.name)
    if file.content.startswith(b"PK"):
        file = _unzip(reading, file)
    for name, (signature, module) in _COMPRESSIONS.items():
        if re.match(signature, file.content):
            with reading.parsing(name):
                content = _inflate(reading, module.open(io.BytesIO(file.content)))
            file = File(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), content, file.companion)
    if not file.content or file.content.isspace():
        raise reading.refusal("the file is empty.")
    return file


def _drain(reading: Reading, stream: Any) -> File:
    """Read an open file, and leave it where it was, so that it can be given again with an answer."""
    with reading.parsing("an open file"):
        start = stream.tell() if hasattr(stream, "seekable") and stream.seekable() else None
        content = bytearray()
        while chunk := stream.read(1 << 22):
            content += chunk.encode() if isinstance(chunk, str) else chunk
            limits.check("bytes", len(content), reading.name)
        if start is not None:
            stream.seek(start)
    return File(reading.name, bytes(content))


def _load(reading: Reading, path: Path) -> File:
    try:
        path = path.expanduser()
        limits.check("bytes", path.stat().st_size, reading.name)
        with path.open("rb") as stream:
            # A pipe has no size to check beforehand.
            content = stream.read(limits.LIMITS["bytes"] + 1) if not path.is_file() else stream.read()
    except (OSError, RuntimeError) as error:
        raise reading.refusal(f"cannot open {path} ({getattr(error, 'strerror', error)}).") from error
    # Mulan's yeast-train.arff and yeast-test.arff share yeast.xml.
    stems = [re.sub(rf"(?i){part}\.arff(\.\w+)?$", "", path.name) for part in ("", "[-_](train|test)")]
    beside = (path.with_name(f"{stem}.xml") for stem in stems if stem != path.name)
    return File(path.name, content, next((xml for xml in beside if xml.is_file()), None))


def _inflate(reading: Reading, stream: IO[bytes]) -> bytes:
    """Measure first, so that a file which expands past the limit is never held in memory."""
    with stream:
        while stream.read(1 << 22):
            limits.check(_UNPACKED, stream.tell(), reading.name)
        stream.seek(0)
        return stream.read()


def _unzip(reading: Reading, file: File) -> File:
    if not file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return file
    with reading.parsing("a zip archive or a workbook"), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        limits.check(_UNPACKED, sum(entry.file_size for entry in archive.infolist()), reading.name)
        if re.match(NPZ, file.content[:20_000], re.DOTALL) or {"[Content_Types].xml", "mimetype"} & set(
            archive.namelist()
        ):
            return file
        if any(name.endswith("/data.pkl") for name in archive.namelist()):  # as torch.save writes
            return File("data.pkl", b"pickle")
        if {"model.json", "data/about"} <= set(archive.namelist()):
            raise reading.refusal("this is a model, not data. Use it with mlviz predict --model, or mlviz.Model.load.")
        by_size = sorted(archive.infolist(), key=lambda entry: -entry.file_size)
        names = [e.filename for e in by_size if not re.search(r"(?i)/$|(^|/)(\.|__MACOSX|readme)", e.filename)]
        if not names:
            raise reading.refusal("the archive holds no data file.")
        label_files = [name for name in names if _LABEL_FILE.search(PurePosixPath(name).name)]
        others = [name for name in names if name not in label_files]
        link_files = [name for name in others if re.search("(?i)edge|link|cites", PurePosixPath(name).name)]
        likely = label_files if reading.prefix == "label_" else link_files + others
        name = reading.choose_among("archive_file", (likely or names)[0], names)

        label_file = reading.options.label_archive_file or next(iter(label_files), name)
        has_labels = label_file != name and not reading.prefix
        companion = Upload(file.name, file.content) if has_labels else None
        for other in names[:100] if not (reading.prefix or reading.given("archive_file")) else ():
            is_data = not re.search(r"(?i)licen|-(train|test)\.arff$", other)  # Mulan adds each table's two halves
            if is_data and re.search(rb"[,;\t\0]|\d \d", archive.open(other).readline(1000)):
                reading.offer(other, "archive_file")
        inner = File(name, _inflate(reading, archive.open(name)), companion)
    if inner.content.startswith(b"PK\x03\x04"):
        with reading.parsing("a workbook"), zipfile.ZipFile(io.BytesIO(inner.content)) as workbook:
            limits.check(_UNPACKED, sum(entry.file_size for entry in workbook.infolist()), reading.name)
    return inner


def decode(reading: Reading, file: File) -> str:
    """The file's text, with Unix line ends."""
    encoding = reading.choose("encoding", reading.given("encoding") or _detect_encoding(reading, file.content))
    with reading.parsing(f"{encoding} text"):
        text = file.content.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if (position := text.find("\0\0")) >= 0:
        cause = "NUL characters. The file is damaged, is not text, or is in another encoding."
        raise reading.refusal(cause, f"line {text.count(chr(10), 0, position) + 1}")
    reading.count(text.count("\0"), "NUL character", "dropped")
    return text.replace("\0", "")


def _detect_encoding(reading: Reading, content: bytes) -> str:
    """A file does not say which code page it is in, but its owner knows the words."""
    found = chardet.detect_all(content, True, max_bytes=len(content), include_encodings=_DETECTED, compat_names=False)
    ranked = [each["encoding"] for each in found if each["encoding"]]
    if not ranked:
        raise reading.refusal("this is no format that mlviz knows. If it is text, choose its encoding.")
    if ranked[0].startswith(("ascii", "utf")):
        return ranked[0]
    assumed = "cp1252" if ranked[0] in _LIKE_CP1252 and "cp1252" in ranked else ranked[0]
    rival = "cp1250" if assumed == "cp1252" else "cp1252"
    for match in islice(re.finditer(rb"[A-Za-z]{0,12}[\x80-\xff][\x40-\xff]{0,20}", content), 200):
        spellings = {name: match[0].decode(name, "ignore") for name in (assumed, *ranked, rival)}
        if len({spellings[assumed], spellings[rival], spellings[ranked[0]]}) > 1:
            by_spelling = {text: name for name, text in reversed(spellings.items())}
            offered = [name for name in spellings if name in by_spelling.values()][:MOST_ENCODINGS]
            choices = {f"{spellings[name]} ({_CALLED.get(name, name)})": {"encoding": name} for name in offered}
            reading.ask(f"the file is not Unicode, and is read as {assumed}. Is {spellings[assumed]!r} right?", choices)
            break
    return assumed
