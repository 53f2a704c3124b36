"""Apply an `Encoding` to a table's columns, in training and in prediction alike."""

from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.limits import BYTES_PER_DENSE_CELL, require_memory
from regbench.data.tables.table import Column
from regbench.data.tables.values import days_of, numbers_of
from regbench.data.tables.words import level_key
from regbench.schema import Category, Date, Encoding, Input, Number

# Each row's one entry for a column: its position among that column's features, and its value.
type Entries = tuple[Indices | int, Floats]

_BLOCK_ROWS = 2_048  # more would overflow the CPU cache, and fewer cost more Python calls


def feature_matrix(encoding: Encoding, columns: Sequence[Column]) -> Matrix:
    """The features, from one column for each input."""
    n = len(columns[0].lines)
    starts, p = [span.start for _, span in encoding.spans], len(encoding.one_hot)
    # A row has one entry an input. Dense is faster until many levels make most of it zeros.
    is_sparse = p > 10 * len(encoding.inputs) and (p > 500 or n * p > 50_000_000)
    require_memory(
        BYTES_PER_DENSE_CELL // 2 * n * (3 * len(encoding.inputs) if is_sparse else p),
        f"A table of {n:,} rows and {p:,} features",
        "Give a sample of its rows, or leave columns out with dataset.drop.",
    )
    entries = [encode(one, column) for one, column in zip(encoding.inputs, columns, strict=True)]
    return (_sparse if is_sparse else _dense)(entries, starts, (n, p))


def encode(source: Input, column: Column) -> Entries:
    if isinstance(source, Date):
        return 0, days_of(column)
    if isinstance(source, Number):
        values = numbers_of(column, source.unit)
        if source.missing:
            values = np.where(np.isin(values, source.missing), np.nan, values)
        return 0, values
    codes = level_codes(source, column)
    if len(source.levels) == 2:  # a third level is neither of the two, so it is missing
        return 0, np.where(codes < 0, np.nan, codes)
    return np.maximum(codes, 0), (codes >= 0).astype(float)


def level_codes(category: Category, column: Column) -> Indices:
    """Each row's position in `levels`, or −1 for a level that training never saw."""
    written = {level: at for at, level in enumerate(category.levels)}
    positions: dict[str, int] = {}  # for other spellings, unless two levels are spelt alike
    for level, at in written.items():
        key = level_key(level)
        positions[key] = -1 if key in positions else at
    if positions.keys() == {"false", "true"}:
        positions |= {"0": positions["false"], "1": positions["true"]}
    texts, codes = column.spellings
    found = [written.get(text, positions.get(level_key(text), -1)) for text in texts]
    return np.array(found, np.intp)[codes]


def _dense(entries: list[Entries], starts: Sequence[int], shape: tuple[int, int]) -> Matrix:
    """Row by row in memory, as the engine reads it. Columns go in a block of rows at a time."""
    X = np.zeros(shape)
    for first in range(0, len(X), _BLOCK_ROWS):
        block = X[rows := slice(first, first + _BLOCK_ROWS)]
        for start, (offsets, values) in zip(starts, entries, strict=True):
            if isinstance(offsets, int):
                block[:, start + offsets] = values[rows]
            else:
                block[np.arange(len(block)), start + offsets[rows]] = values[rows]
    return X


def _sparse(entries: list[Entries], starts: Sequence[int], shape: tuple[int, int]) -> Matrix:
    positions = [
        np.full(shape[0], start) + at for start, (at, _) in zip(starts, entries, strict=True)
    ]
    values = np.column_stack([values for _, values in entries]).ravel()
    row_starts = np.arange(shape[0] + 1) * len(entries)
    X = sparse.csr_array((values, np.column_stack(positions).ravel(), row_starts), shape)
    X.eliminate_zeros()
    return X
