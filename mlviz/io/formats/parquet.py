"""Parquet, through Arrow: https://parquet.apache.org/docs/file-format/"""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlviz.core import limits
from mlviz.io.files import File
from mlviz.io.reading import Reading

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
        parquet, size = ParquetFile(pa.BufferReader(file.content), read_dictionary=list(texts - deltas)), 0
        for batch in parquet.iter_batches(1000, columns=list(texts & deltas)) if texts & deltas else ():
            limits.check(_UNPACKED, size := size + batch.nbytes, reading.name)
        table = parquet.read()
        nested = (chunk for column in table.columns if pa.types.is_nested(column.type) for chunk in column.chunks)
        limits.check(_UNPACKED, sum(map(_expanded_size, nested)), reading.name)
        frame = table.to_pandas(integer_object_nulls=True)
        described = (table.schema.pandas_metadata or {}).get("columns", ())
        declared = {each.name for each in about.schema.to_arrow_schema() if pa.types.is_dictionary(each.type)}
        declared |= {each["name"] for each in described if each["pandas_type"] == "categorical"}
        frame = frame.astype(dict.fromkeys(declared & set(frame), "category"))
        frame.attrs["texts"] = texts - declared  # categorical only to save memory
        return frame


def _expanded_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_expanded_size, array.flatten()))
    return _expanded_size(array.values) if hasattr(array, "values") else array.nbytes
