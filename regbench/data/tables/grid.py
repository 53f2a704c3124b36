"""Rows of text cells, gathered into columns without a Python object for each cell."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regbench.data.limits import require_memory, require_shape
from regbench.data.tables.table import Table

JOINT = "\x1f"  # between the cells of a packed row
TOO_LARGE = "Give a sample of its rows or fewer columns, or use a larger machine."

_BLOCK_CHARACTERS = 1 << 21
_FEWEST_BLOCK_ROWS = 2_000  # every block costs a little for each column
_GAPS = str.maketrans("\r\n" + JOINT, "   ")
_EMPTY = re.compile(r"[-=_:+\s]*")  # the joint counts as white space


def packed(cells: Sequence[str]) -> str:
    row = JOINT.join(cells)
    if row.count(JOINT) >= len(cells) or "\n" in row or "\r" in row:
        return JOINT.join(cell.translate(_GAPS) for cell in cells)
    return row


def is_empty(row: str) -> bool:
    """Whether a packed row is blank, or only draws a line across the table."""
    return _EMPTY.fullmatch(row) is not None


def gather(names: Sequence[str], rows: Iterable[tuple[int, str]]) -> Table:
    """A table from line numbers and packed rows, each with a cell for every name."""
    blocks, lines, block, size = [], [], [], 0
    for line, row in rows:
        if is_empty(row):
            continue
        lines.append(line)
        block.append(row)
        if (size := size + len(row)) > _BLOCK_CHARACTERS and len(block) >= _FEWEST_BLOCK_ROWS:
            require_shape(len(lines), len(names), TOO_LARGE)
            # Numbers take 8 bytes a cell, on top of the text that is held already.
            require_memory(8 * len(lines) * len(names), "The table", TOO_LARGE)
            blocks.append(_split(block, len(names)))
            block, size = [], 0
    if block:
        blocks.append(_split(block, len(names)))
    table = Table(np.array(lines, dtype=np.intp))
    if blocks:
        for name, cells in zip(names, pa.concat_tables(blocks).columns, strict=True):
            table.add(name, cells)
    return table


def _split(rows: list[str], width: int) -> pa.Table:
    text = "\n".join([*rows, ""]).encode()
    names = list(map(str, range(width)))
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(
            column_names=names, block_size=min(len(text) + 1, 1 << 30), use_threads=False
        ),
        csv.ParseOptions(delimiter=JOINT, quote_char=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
