"""Parquet, through Arrow: https://parquet.apache.org/docs/file-format/"""

import json
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.options import NONE
from mlviz.io.reading import Reading, listing

_UNPACKED = "bytes after decompression"


def read_parquet(reading: Reading, file: File) -> pd.DataFrame:
    """Texts stay in their dictionaries, since a small file may repeat a long one in every row."""
    from pyarrow.parquet import ParquetFile

    with reading.parsing("Parquet"):
        about = ParquetFile(pa.BufferReader(file.content)).metadata
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(place) for group in groups for place in range(about.num_columns)]
        if not reading.prefix:
            limits.check("links", about.num_rows, reading.name)
        limits.check("cells", sum(chunk.num_values for chunk in chunks), reading.name)
        limits.check(_UNPACKED, sum(chunk.total_uncompressed_size for chunk in chunks), reading.name)
        # Arrow cannot make a dictionary from the delta encodings, so what they expand to is measured in pieces.
        deltas = {chunk.path_in_schema for chunk in chunks if "DELTA" in " ".join(chunk.encodings)}
        texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
        # Spark's timestamps reach the year 9999, which nanoseconds do not.
        parquet = ParquetFile(
            pa.BufferReader(file.content), read_dictionary=list(texts - deltas), coerce_int96_timestamp_unit="us"
        )
        size = 0
        for batch in parquet.iter_batches(1000, columns=list(texts & deltas)) if texts & deltas else ():
            limits.check(_UNPACKED, size := size + batch.nbytes, reading.name)
        fields = about.schema.to_arrow_schema()
        media = [field.name for field in fields if _is_media(field.type)]
        table = parquet.read([name for name in fields.names if name not in media] if media else None)
        media += [name for name, column in zip(table.column_names, table.columns, strict=True) if _are_blobs(column)]
        reading.count(len(media), "column", f"of images, sound or other files not read: {listing(media)}")
        table = table.drop_columns([name for name in media if name in table.column_names])
        nested = (chunk for column in table.columns if pa.types.is_nested(column.type) for chunk in column.chunks)
        limits.check(_UNPACKED, sum(map(_expanded_size, nested)), reading.name)
        frame = table.to_pandas(integer_object_nulls=True)
        described = (table.schema.pandas_metadata or {}).get("columns", ())
        declared = {each.name for each in fields if pa.types.is_dictionary(each.type)}
        declared |= {each["name"] for each in described if each["pandas_type"] == "categorical"}
        frame = frame.astype(dict.fromkeys(declared & set(frame), "category"))
        frame.attrs["texts"] = texts - declared  # categorical only to save memory
        _name_classes(reading, frame, json.loads((about.metadata or {}).get(b"huggingface", "{}")))
        return frame


def _is_media(kind: pa.DataType) -> bool:
    """Hugging Face stores an image or a sound as its bytes and its path, or as samples and their rate."""
    if pa.types.is_struct(kind):
        return any(field.name in ("bytes", "sampling_rate") or _is_media(field.type) for field in kind)
    return hasattr(kind, "value_field") and _is_media(kind.value_type)


def _are_blobs(column: pa.ChunkedArray) -> bool:
    """Bytes that are no text, and too many for an id."""
    first = column[:20].to_pylist() if "binary" in str(column.type) else []
    return any(
        isinstance(each, bytes) and len(each) > 64 and "\ufffd" in each.decode(errors="replace") for each in first
    )


def _name_classes(reading: Reading, frame: pd.DataFrame, about: dict[str, Any]) -> None:
    """Hugging Face stores a class as its place in a list of names, and a missing one as −1."""
    columns = []
    for column, feature in about.get("info", {}).get("features", {}).items():
        is_list = isinstance(feature, list) or "feature" in feature
        item = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if column not in frame or not isinstance(item, dict) or item.get("_type") != "ClassLabel":
            continue
        names = dict(enumerate(item["names"]))
        if is_list:
            frame[column] = [None if codes is None else [names.get(code) for code in codes] for codes in frame[column]]
        else:
            frame[column] = frame[column].map(names)
        columns.append(column)
    if len(columns) == 1:
        reading.layout |= {"label_columns": tuple(columns), "label_layout": "names", "list_separator": NONE}


def _expanded_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_expanded_size, array.flatten()))
    return _expanded_size(array.values) if hasattr(array, "values") else array.nbytes
