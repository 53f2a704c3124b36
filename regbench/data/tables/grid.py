"""Rows of text cells, gathered into columns without a Python object for each cell."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regbench.data.limits import require_memory, require_shape
from regbench.data.tables.table import Column, Table
from regbench.data.tables.words import tidy

JOINT = "\x1f"  # between the cells of a packed row
TOO_LARGE = "Give a sample of its rows or fewer columns, or use a larger machine."

_BLOCK_CHARACTERS = 1 << 24
_GAPS = str.maketrans("\r\n" + JOINT, "   ")


def packed(cells: Sequence[str]) -> str:
    row = JOINT.join(cells)
    if row.count(JOINT) >= len(cells) or "\n" in row or "\r" in row:
        return JOINT.join(cell.translate(_GAPS) for cell in cells)
    return row


def gather(names: Sequence[str], rows: Iterable[tuple[int, str]]) -> Table:
    """A table from line numbers and packed rows, each with a cell for every name."""
    blocks, lines, block, size = [], [], [], 0
    for line, row in rows:
        if not row.strip():  # the joint counts as white space
            continue
        lines.append(line)
        block.append(row)
        if (size := size + len(row)) > _BLOCK_CHARACTERS:
            require_shape(len(lines), len(names), TOO_LARGE)
            # Numbers take 8 bytes a cell, on top of the text that is held already.
            require_memory(8 * len(lines) * len(names), "The table", TOO_LARGE)
            blocks.append(_split(block, len(names)))
            block, size = [], 0
    if block:
        blocks.append(_split(block, len(names)))
    if not blocks:
        return Table([], np.empty(0, np.intp))
    numbered = np.array(lines, dtype=np.intp)
    columns = zip(names, pa.concat_tables(blocks).columns, strict=True)
    return Table([Column(tidy(name), cells, numbered) for name, cells in columns], numbered)


def _split(rows: list[str], width: int) -> pa.Table:
    text = "\n".join([*rows, ""]).encode()
    names = list(map(str, range(width)))
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
        csv.ParseOptions(delimiter=JOINT, quote_char=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
