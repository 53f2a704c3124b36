"""How the columns of a table become features. It is stored with a model, to treat new rows alike.

No statistic of the rows is kept here. Missing values stay NaN, for each fit to impute from its own
training rows. The levels' training shares likewise stand in for a level that those rows lack.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING, ClassVar, TypeAlias

import numpy as np

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.limits import BYTES_PER_DENSE_CELL, require_memory
from regbench.data.tables.options import DATE, NUMBER, Habits
from regbench.data.tables.words import level_key

if TYPE_CHECKING:
    from regbench.data.tables.table import Column

BLANK = "(blank)"
# Each row's one entry for a column: its position among that column's features, and its value.
Entries: TypeAlias = tuple[Indices | int, Floats]

_CACHED_ROWS = 2_048


@dataclass(frozen=True)
class Number:
    kind: ClassVar[str] = NUMBER

    name: str
    unit: str = ""
    missing: Sequence[float] = ()  # codes such as -999, which the training table had

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, column: Column) -> Entries:
        from regbench.data.tables.values import numbers_of

        values = numbers_of(column, self.unit)
        return 0, np.where(
            np.isin(values, self.missing), np.nan, values
        ) if self.missing else values


@dataclass(frozen=True)
class Date:
    kind: ClassVar[str] = DATE

    name: str

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, column: Column) -> Entries:
        from regbench.data.tables.values import days_of

        return 0, days_of(column)


@dataclass(frozen=True)
class Category:
    """One feature a level, or one for the second of two levels."""

    kind: ClassVar[str] = "category"

    name: str
    levels: Sequence[str]

    @property
    def feature_names(self) -> list[str]:
        levels = self.levels[1:] if len(self.levels) == 2 else self.levels
        return [f"{self.name}={level or BLANK}" for level in levels]

    def codes(self, column: Column) -> Indices:
        """Each row's position in `levels`, or −1 for a level that training never saw."""
        written = {level: at for at, level in enumerate(self.levels)}
        positions: dict[str, int] = {}  # for other spellings, unless two levels are spelt alike
        for level, at in written.items():
            key = level_key(level)
            positions[key] = -1 if key in positions else at
        if positions.keys() == {"false", "true"}:
            positions |= {"0": positions["false"], "1": positions["true"]}
        texts, codes = column.spellings
        found = [written.get(text, positions.get(level_key(text), -1)) for text in texts]
        return np.array(found, np.intp)[codes]

    def encode(self, column: Column) -> Entries:
        codes = self.codes(column)
        if len(self.levels) == 2:  # a third level is neither of the two, so it is missing
            return 0, np.where(codes < 0, np.nan, codes)
        return np.maximum(codes, 0), (codes >= 0).astype(float)


Input = Number | Date | Category
INPUT_KINDS: dict[str, type[Input]] = {kind.kind: kind for kind in (Number, Date, Category)}


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Input, ...]
    habits: Habits = field(default_factory=Habits)
    missing: tuple[str, ...] = ()  # the user's own spellings
    untidy_names: Mapping[str, str] = field(default_factory=dict)  # as the header had them
    # Of a table with no header: how many columns it had, and which was the target, from 1.
    numbered: Sequence[int] | None = None

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for source in self.inputs for name in source.feature_names)

    @cached_property
    def spans(self) -> list[tuple[Input, slice]]:
        """Each input, with where its features are."""
        edges = accumulate((len(source.feature_names) for source in self.inputs), initial=0)
        return list(zip(self.inputs, starmap(slice, pairwise(edges)), strict=True))

    @cached_property
    def one_hot(self) -> Indices:
        """For each feature, its input's position if that has one feature a level, and else −1."""
        sizes = np.array([span.stop - span.start for _, span in self.spans])
        return np.where(sizes > 1, np.arange(len(sizes)), -1).repeat(sizes)

    def matrix(self, columns: Sequence[Column]) -> Matrix:
        """The features, from one column for each input."""
        n = len(columns[0].lines)
        starts, p = [span.start for _, span in self.spans], len(self.one_hot)
        # A row has one entry an input. Dense is faster until many levels make most of it zeros.
        is_sparse = p > 10 * len(self.inputs) and (p > 500 or n * p > 50_000_000)
        require_memory(
            BYTES_PER_DENSE_CELL // 2 * n * (3 * len(self.inputs) if is_sparse else p),
            f"A table of {n:,} rows and {p:,} features",
            "Give a sample of its rows, or leave columns out with dataset.drop.",
        )
        entries = [one.encode(column) for one, column in zip(self.inputs, columns, strict=True)]
        return (_sparse if is_sparse else _dense)(entries, starts, (n, p))


def count_gaps(X: Matrix) -> int:
    return int(np.count_nonzero(np.isnan(X if isinstance(X, np.ndarray) else X.data)))


def _dense(entries: list[Entries], starts: Sequence[int], shape: tuple[int, int]) -> Matrix:
    """Row by row in memory, as the engine reads it. Columns go in a cacheful of rows at a time."""
    X = np.zeros(shape)
    for first in range(0, len(X), _CACHED_ROWS):
        block = X[rows := slice(first, first + _CACHED_ROWS)]
        for start, (offsets, values) in zip(starts, entries, strict=True):
            if isinstance(offsets, int):
                block[:, start + offsets] = values[rows]
            else:
                block[np.arange(len(block)), start + offsets[rows]] = values[rows]
    return X


def _sparse(entries: list[Entries], starts: Sequence[int], shape: tuple[int, int]) -> Matrix:
    from scipy import sparse

    positions = [
        np.full(shape[0], start) + at for start, (at, _) in zip(starts, entries, strict=True)
    ]
    values = np.column_stack([values for _, values in entries]).ravel()
    row_starts = np.arange(shape[0] + 1) * len(entries)
    X = sparse.csr_array((values, np.column_stack(positions).ravel(), row_starts), shape)
    X.eliminate_zeros()
    return X
