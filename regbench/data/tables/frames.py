"""Tables whose columns have types already: Parquet files and data frames."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from regbench.data.limits import BYTES_PER_DENSE_CELL, require_memory, require_shape
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.table import Table
from regbench.data.tables.words import listed
from regbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(stream: IO[bytes]) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(stream)
        n, p = file.metadata.num_rows, len(file.schema_arrow)
        require_shape(n, p, TOO_LARGE)
        require_memory(BYTES_PER_DENSE_CELL * n * p, f"A table of {n:,} × {p:,}", TOO_LARGE)
        stored = file.read()
    except pa.ArrowException as error:
        raise InputError(f"The Parquet file is damaged ({error}). Write it again.") from None
    return _table(zip(stored.column_names, stored.columns, strict=True), n)


def frame_table(frame: pd.DataFrame) -> Table:
    return _table(((str(name), _cells(series)) for name, series in frame.items()), len(frame))


def _cells(series: pd.Series) -> pa.ChunkedArray:
    # A column of Python objects may mix numbers with text.
    uniform = series.astype("string") if series.dtype == object else series
    return pa.table({"cells": uniform})["cells"]


def _table(stored: Iterable[tuple[str, pa.ChunkedArray]], n_rows: int) -> Table:
    table, nested = Table(np.arange(1, n_rows + 1)), []
    for name, cells in stored:
        try:
            table.add(name, _numbers_or_text(cells))
        except pa.ArrowException:
            nested.append(name)
    if nested:
        table.notes.append(f"Left out, as neither numbers nor text: {listed(nested)}.")
    return table


def _numbers_or_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _numbers_or_text(cells.cast(kind.value_type))
    if pa.types.is_integer(kind):
        return cells
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64())
    if pa.types.is_timestamp(kind):  # in UTC, and no finer than dates are read
        cells = cells.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_duration(kind):
        return pa.chunked_array([cells.to_numpy() / np.timedelta64(1, "D")])
    return cells.cast(pa.string())
