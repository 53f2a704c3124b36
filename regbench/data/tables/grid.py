"""Rows of text cells, gathered into columns by pyarrow, without a Python object for each cell."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regbench.data.limits import require_memory, require_shape
from regbench.data.tables.table import Table

UNIT_SEPARATOR = "\x1f"  # between the cells of a packed row
TOO_LARGE = "Give a sample of its rows or fewer columns, or use a larger machine."

type Rows = Iterable[tuple[int, str]]  # line numbers, and packed rows
type Block = tuple[Sequence[int], pa.Table]  # line numbers, and the cells of those rows

# Larger blocks hold more text twice; smaller ones pay pyarrow's cost for each column more often.
_BLOCK_CHARACTERS = 1 << 21
_FEWEST_BLOCK_ROWS = 2_000
_GAPS = str.maketrans("\r\n" + UNIT_SEPARATOR, "   ")
_EMPTY = re.compile(r"[-=_:+\s]*")  # the unit separator counts as white space


def packed(cells: Sequence[str]) -> str:
    row = UNIT_SEPARATOR.join(cells)
    if row.count(UNIT_SEPARATOR) >= len(cells) or "\n" in row or "\r" in row:
        return UNIT_SEPARATOR.join(cell.translate(_GAPS) for cell in cells)
    return row


def is_empty(row: str) -> bool:
    """Whether a packed row is blank, or only draws a line across the table."""
    return _EMPTY.fullmatch(row) is not None


def block_rows(row_length: int) -> int:
    """How many rows of this many characters make a block."""
    return max(_BLOCK_CHARACTERS // row_length, _FEWEST_BLOCK_ROWS)


def packed_blocks(rows: Rows, width: int) -> Iterator[Block]:
    """The rows that are not empty, each of which has `width` cells."""
    lines, block, size = [], [], 0
    for line, row in rows:
        if is_empty(row):
            continue
        lines.append(line)
        block.append(row)
        if (size := size + len(row)) > _BLOCK_CHARACTERS and len(block) >= _FEWEST_BLOCK_ROWS:
            yield lines, split("\n".join([*block, ""]).encode(), width, UNIT_SEPARATOR)
            lines, block, size = [], [], 0
    if block:
        yield lines, split("\n".join([*block, ""]).encode(), width, UNIT_SEPARATOR)


def gather(names: Sequence[str], blocks: Iterable[Block]) -> Table:
    lines, parts, n = [np.empty(0, np.intp)], [], 0
    for numbers, cells in blocks:
        if (n := n + len(numbers)) >= _FEWEST_BLOCK_ROWS:
            require_shape(n, len(names), TOO_LARGE)
            # Numbers take 8 bytes a cell, on top of the text that is held already.
            require_memory(8 * n * len(names), "The table", TOO_LARGE)
        lines.append(np.array(numbers, np.intp))
        parts.append(cells)
    table = Table(np.concatenate(lines))
    if parts:
        for name, cells in zip(names, pa.concat_tables(parts).columns, strict=True):
            table.add(name, cells)
    return table


def split(text: bytes, width: int, separator: str) -> pa.Table:
    """Lines of UTF-8 as columns of text, null where blank. Packed rows have no quoting."""
    names = list(map(str, range(width)))
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(
            column_names=names, block_size=min(len(text) + 1, 1 << 30), use_threads=False
        ),
        csv.ParseOptions(
            delimiter=separator,
            quote_char=separator != UNIT_SEPARATOR and '"',
            ignore_empty_lines=False,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
