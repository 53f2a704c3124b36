"""Which of a table's first rows is its header, if any is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from regbench.data.tables.numbers import written_number
from regbench.data.tables.words import MISSING, name_key
from regbench.errors import InputError

# The header is looked for among this many rows, or in fewer if they are very wide. More would
# allow a longer preamble, and cost time for each separator that is tried.
HEAD_ROWS = 200
HEAD_CHARACTERS = 200_000

Cells = Sequence[str]


@dataclass(frozen=True)
class Header:
    position: int
    n_wanted: int  # how many of the wanted names it holds
    is_first: bool  # no row above it is as full


def find_header(rows: Sequence[Cells], wanted: Sequence[str]) -> Header:
    """The first of the fullest rows among those that hold the most wanted names.

    A title may hold the target's name too, but it has fewer cells.
    """
    keys = set(map(name_key, wanted))
    found = {cell: key for cell in set().union(*rows) if (key := name_key(cell)) in keys}
    hits = [len({found[cell] for cell in found.keys() & row}) for row in rows]
    filled = list(map(_count_filled, rows))
    position = max(range(len(rows)), key=lambda at: (hits[at], filled[at], -at))
    is_first = all(above < filled[position] for above in filled[:position])
    return Header(position, hits[position], is_first)


def _count_filled(row: Cells) -> int:
    """The first cell always counts: an index column has no name."""
    return sum(map(bool, map(str.strip, row[1:]))) + any(row)


def first_data_row(rows: Sequence[Cells]) -> tuple[int, list[str]]:
    """Where a table with no header starts, below any title, and its columns' numbers as names."""
    fullest = max(rows, key=_count_filled)
    position = next(
        at for at, row in enumerate(rows) if _count_filled(row) > (_count_filled(fullest) > 1)
    )
    return position, [str(number + 1) for number in range(len(fullest))]


def refuse_data_as_header(names: Cells, below: Sequence[Cells], target: str, line: int) -> None:
    """A row of data may hold the target's name by chance, above all if that is a number."""
    rows = [row for row in below if len(row) == len(names) and row != names]
    keys = list(map(name_key, names))
    if not rows or name_key(target) not in keys:
        return
    own = keys.index(name_key(target))
    if not (_is_number(target) or keys[own] in {name_key(row[own]) for row in rows}):
        return
    for key, cells in zip(keys, zip(*rows, strict=True), strict=True):
        known = set(map(name_key, cells)) - MISSING
        if 2 * sum(map(_is_number, known)) > len(known):
            is_alike = _is_number(key)
        else:
            is_alike = key in known or 2 * len(known) > len(cells)
        if not (is_alike or key in MISSING):
            return
    if not _is_series([float(key) for key in keys if re.fullmatch(r"\d+(\.\d+)?", key)], target):
        raise InputError(
            f"Line {line} holds {target!r}, but looks like data and not like a header. If the file "
            "has none, say dataset.header=false: its columns are then 1, 2, … If that line is the "
            "header, say dataset.header=true."
        )


def _is_number(text: str) -> bool:
    return (cell := written_number(text)) is not None and not cell.unit.isalpha()


def _is_series(numbers: list[float], target: str) -> bool:
    """Whether numbers run as the names of columns do: 0, 1, 2, or years, or wavelengths."""
    if not (numbers and _is_number(target) and all(a < b for a, b in pairwise(numbers))):
        return False
    are_positions = (
        len(numbers) > 1 and numbers[0] <= 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    )
    return are_positions or len(numbers) > 7 or 1900 <= numbers[0] <= numbers[-1] <= 2100


def skipped_above(line: int, has_header: bool | None) -> str:
    start = (
        f"The data starts on line {line + 1}"
        if has_header is False
        else f"The header is line {line}"
    )
    return f"{start}; what is above was skipped."
