"""A table in memory, whatever format it came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.data.tables.words import is_number, level_key, name_key, quoted, tidy
from regbench.errors import InputError, nearest_hint

type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Parsed:
    """A column's cells as numbers, or as dates in days since 1970."""

    kind: str
    values: Floats  # NaN where a cell is missing or invalid
    invalid: Mask  # neither readable nor missing
    explain: Callable[[str], str] = str  # what is wrong with an invalid cell, and the remedy
    format: str | None = None  # the decimal mark or date order, where it mattered
    unit: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray  # text or numbers; null where blank
    lines: Indices  # where each row is in the file
    parsed: Parsed | None = None  # None for text
    why_labels: str = ""  # why cells that look like numbers are none
    is_index: bool = False  # a data frame's

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @property
    def values(self) -> Floats:
        assert self.parsed
        return self.parsed.values

    def distinct_values(self) -> tuple[Floats, Indices]:
        """Of a number or date column, ascending, with their counts."""
        return np.unique(self.values[np.isfinite(self.values)], return_counts=True)

    @cached_property
    def spellings(self) -> tuple[list[str], Indices]:
        """The distinct cells as text, and each row's position among them."""
        texts, codes = distinct(self.cells.cast(pa.string()))
        return [tidy(text) for text in texts], codes

    def texts(self) -> list[str]:
        spellings, codes = self.spellings
        return [spellings[code] for code in codes]

    def rows_with(self, test: Callable[[str], object]) -> Mask:
        """Where the cell's `level_key` passes the test."""
        texts, codes = self.spellings
        return np.array([bool(test(level_key(text))) for text in texts])[codes]

    def refuse_invalid(self, further_remedy: str) -> None:
        if parsed := self.parsed:
            self.refuse(parsed.invalid, lambda cell: f"{parsed.explain(cell)} {further_remedy}")

    def cell(self, row: int) -> str:
        value = self.cells[row].as_py()
        return "" if value is None else tidy(str(value))

    def refuse(self, rows: Mask, explain: Callable[[str], str]) -> None:
        """Raise for the first of these rows, if there are any."""
        if count := int(rows.sum()):
            row = int(rows.argmax())
            cell = self.cell(row)
            more = f" (and {count - 1:,} more)" if count > 1 else ""
            raise InputError(
                f"Column {quoted(self.name)}, line {self.lines[row]}{more}: "
                f"{quoted(cell) if cell else 'a blank cell'} {explain(cell)}"
            )


@dataclass
class Table:
    lines: Indices
    columns: list[Column] = field(default_factory=list)
    separator: str | None = None
    is_typed: bool = False  # the file says which columns are text
    untyped: set[str] = field(default_factory=set)  # but for these, which are read as from CSV
    guessed_code_page: str | None = None
    notes: list[str] = field(default_factory=list)  # what was read and decided
    untidy_names: dict[str, str] = field(default_factory=dict)  # as the header has them

    def add(self, name: str, cells: pa.ChunkedArray, is_index: bool = False) -> None:
        self.columns.append(Column(tidied := tidy(name), cells, self.lines, is_index=is_index))
        if tidied != name:
            self.untidy_names[tidied] = name

    def keep_rows(self, keep: Mask) -> None:
        if keep.all():
            return
        self.lines, chosen = self.lines[keep], pa.array(keep)
        # One column at a time, so that a large table is never held twice.
        for position, column in enumerate(self.columns):
            parsed = column.parsed
            if parsed:
                parsed = replace(parsed, values=parsed.values[keep], invalid=parsed.invalid[keep])
            shared = parsed and pa.types.is_float64(column.cells.type)
            cells = cells_of(parsed.values) if parsed and shared else column.cells.filter(chosen)
            self.columns[position] = replace(column, cells=cells, lines=self.lines, parsed=parsed)


class Names:
    """Finds columns by name: exactly or, failing that, whatever the spaces and letter case."""

    def __init__(self, table: Table) -> None:
        self._names = [column.name for column in table.columns]
        self._is_numbered = self._names == [str(at + 1) for at in range(len(self._names))]
        self._code_page = table.guessed_code_page
        self._by_key: dict[str, list[int]] = {}
        for position, name in enumerate(self._names):
            self._by_key.setdefault(name_key(name), []).append(position)

    def matches(self, name: str) -> list[int]:
        alike = self._by_key.get(name_key(name), [])
        return [at for at in alike if self._names[at] == tidy(name)] or alike

    def one(self, name: str, role: str) -> int:
        found = self._required(name, role)
        if len(found) > 1:
            raise InputError(
                f"{len(found)} columns are named {quoted(name)} ({role}). Rename all but one."
            )
        return found[0]

    def several(self, pieces: Sequence[str], role: str) -> set[int]:
        """The columns in a comma list, where a name may itself hold commas."""
        found: set[int] = set()
        start = 0
        while start < len(pieces):
            ends = range(len(pieces), start, -1)
            end = next((e for e in ends if self.matches(",".join(pieces[start:e]))), start + 1)
            if name := ",".join(pieces[start:end]).strip():
                found.update(self._required(name, role))
            start = end
        return found

    def _required(self, name: str, role: str) -> list[int]:
        if found := self.matches(name):
            return found
        hint = nearest_hint(name, filter(None, self._names))
        if self._code_page and not name.isascii():
            hint += f"\nThe file was read as {self._code_page}. If it is not, set dataset.encoding."
        elif 2 * sum(map(is_number, self._names)) > len(self._names) and not self._is_numbered:
            hint += "\nIf those are data, say dataset.header=false: the columns are then 1, 2, …"
        raise InputError(f"There is no column {quoted(name)} ({role}). {hint}")


def distinct(cells: pa.Array | pa.ChunkedArray) -> tuple[list[str], Indices]:
    """The distinct texts, a blank one as "", and each cell's position among them."""
    cells = cells.fill_null("")
    texts = cells.unique()
    return texts.to_pylist(), np.asarray(pc.index_in(cells, texts), dtype=np.intp)


def read_distinct(
    cells: pa.Array | pa.ChunkedArray, read: Callable[[str], float | None]
) -> tuple[Floats, Mask]:
    """Each cell's value, and whether it is invalid (None). Equal cells are read once."""
    texts, codes = distinct(cells)
    values = list(map(read, texts))
    invalid = np.array([value is None for value in values], dtype=bool)
    return np.array(values, dtype=float)[codes], invalid[codes]


def cells_of(values: Floats) -> pa.ChunkedArray:
    """The same memory, as cells."""
    return pa.chunked_array([pa.array(values, from_pandas=True)])
