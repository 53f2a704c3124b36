"""Tables whose columns have types already: data frames, and files that a library reads as one."""

import hashlib
import io
import json
import re
from collections.abc import Callable, Collection, Iterable
from typing import IO

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy from pandas import IntervalDtype, PeriodDtype, StringDtype, read_stata, to_numeric
lazy from pandas.api.types import infer_dtype
lazy from pandas.util import hash_pandas_object
lazy from pyarrow.json import read_json
lazy from pyarrow.parquet import ParquetFile
lazy from scipy.io.arff import loadarff

from regbench.data.limits import BYTES_PER_DENSE_CELL, require_memory, require_shape
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.table import Table
from regbench.data.tables.words import listed, tidy
from regbench.errors import InputError


def _parquet(stream: IO[bytes]) -> pa.Table:
    file = ParquetFile(stream)
    n, p = file.metadata.num_rows, len(file.schema_arrow)
    require_shape(n, p, TOO_LARGE)
    require_memory(BYTES_PER_DENSE_CELL * n * p, f"A table of {n:,} × {p:,}", TOO_LARGE)
    return file.read()


def _stata(stream: IO[bytes]) -> pa.Table:
    return pa.table(read_stata(stream))


def _json_lines(stream: IO[bytes]) -> pa.Table:
    return read_json(stream)


def _arff(stream: IO[bytes]) -> pa.Table:
    rows, _ = loadarff(io.StringIO(stream.read().decode("utf-8-sig")))
    return pa.table({name: rows[name].tolist() for name in rows.dtype.names})


# How each format's files start, and its reader, if an installed library has one.
_FORMATS: dict[str, tuple[bytes, Callable[[IO[bytes]], pa.Table] | None]] = {
    "Parquet": (b"PAR1", _parquet),
    "Feather": (b"ARROW1|FEA1", lambda stream: pa.ipc.open_file(stream).read_all()),
    "Stata": (b"<stata_dta>|[q-s][\x01\x02]\x01", _stata),
    "JSON Lines": (rb'(\s|(```|#|//).*\n)*\{\s*"', _json_lines),
    "JSON": (
        rb"\s*\[\s*\{",
        lambda stream: pa.Table.from_struct_array(pa.array(json.load(stream))),
    ),
    "ARFF": (rb"(?i)(\s|%.*\n)*@relation\s", _arff),
    "R data": (b"RDX[23]\n|X\n\0\0", None),
    "SPSS": (rb"\$FL[23]", None),
    "SAS": (b"\0{12}\xc2\xea\x81\x60|HEADER RECORD", None),
    "HDF5": (b"\x89HDF", None),
    "MATLAB": (b"MATLAB [57]", None),
    "NumPy": (b"\x93NUMPY", None),
    "pickle": (b"\x80[\x02-\x05]", None),
    "SQLite": (b"SQLite format", None),
}


def typed_format(start: bytes) -> str | None:
    return next((name for name, (magic, _) in _FORMATS.items() if re.match(magic, start)), None)


def read_typed(stream: IO[bytes], name: str) -> Table:
    remedy = "Save the table as CSV or Parquet."
    if not (read := _FORMATS[name][1]):
        raise InputError(f"The file is in {name} format, which regbench does not read. {remedy}")
    try:
        stored = read(stream)
    except InputError:
        raise
    except Exception as error:  # each library has its own
        raise InputError(
            f"The {name} file is damaged, or of a kind that cannot be read ({error}). {remedy}"
        ) from None
    # Parquet keeps categories of numbers as plain numbers. pandas' own record tells them apart.
    record = stored.schema.pandas_metadata or {"columns": [], "index_columns": []}
    labels = {one["field_name"] for one in record["columns"] if one["pandas_type"] == "categorical"}
    columns = (
        (title, cells.dictionary_encode() if title in labels else cells)
        for title, cells in zip(stored.column_names, stored.columns, strict=True)
    )
    table = _table(columns, len(stored), record["index_columns"])
    table.is_typed = not name.startswith("JSON")  # where numbers are often written in quotes
    if not table.columns:
        raise InputError(f"The {name} file holds no columns of numbers or text. {remedy}")
    return table


def frame_table(frame: pd.DataFrame) -> Table:
    columns = [(str(name), series) for name, series in frame.items()]
    table = _table(columns, len(frame))
    table.untyped = {tidy(name) for name, series in columns if _may_hold_numbers(series)}
    return table


def _may_hold_numbers(series: pd.Series) -> bool:
    """pandas leaves numbers as text for one ? or $ among them. Plain digits are text by choice."""
    if not (series.dtype == object or isinstance(series.dtype, StringDtype)):
        return False
    if infer_dtype(series) != "string":
        return True
    return bool(to_numeric(series.dropna().drop_duplicates(), errors="coerce").isna().any())


def table_digest(table: Table) -> str:
    digest = hashlib.sha256(repr([column.name for column in table.columns]).encode())
    for column in table.columns:
        digest.update(hash_pandas_object(column.cells.to_pandas(), index=False).to_numpy().data)
    return digest.hexdigest()


def _cells(stored: pa.ChunkedArray | pd.Series) -> pa.ChunkedArray:
    if isinstance(stored, pa.ChunkedArray):
        return stored
    if hasattr(stored, "sparse"):
        stored = stored.sparse.to_dense()
    if isinstance(stored.dtype, PeriodDtype):
        stored = stored.dt.start_time
    # Python objects may mix numbers with text, and `pandas.cut` makes intervals its labels.
    dtype = stored.cat.categories.dtype if stored.dtype.name == "category" else stored.dtype
    is_text = dtype.name == "object" or isinstance(dtype, IntervalDtype | PeriodDtype)
    uniform = stored.astype("string") if is_text else stored
    return pa.table({"cells": uniform})["cells"]


def _table(
    stored: Iterable[tuple[str, pa.ChunkedArray | pd.Series]],
    n_rows: int,
    index: Collection[object] = (),
) -> Table:
    table, nested = Table(np.arange(1, n_rows + 1), is_typed=True), []
    for name, cells in stored:
        try:
            table.add(name, _numbers_or_text(_cells(cells)), is_index=name in index)
        except pa.ArrowException:
            nested.append(name)
    if nested:
        table.notes.append(f"Left out, as neither numbers nor text: {listed(nested)}.")
    return table


def _numbers_or_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return cells.cast(kind.value_type).cast(pa.string())
    if pa.types.is_integer(kind):
        return cells
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64())
    if pa.types.is_timestamp(kind):  # in UTC, and no finer than dates are read
        cells = cells.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_duration(kind):
        return pa.chunked_array([cells.to_numpy() / np.timedelta64(1, "D")])
    return cells.cast(pa.string())
