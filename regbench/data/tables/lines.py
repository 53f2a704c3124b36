"""Lines of delimited text → cells: a block at once where it is clean, and else row by row."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from regbench.data.tables.grid import UNIT_SEPARATOR, Rows, packed, split
from regbench.errors import InputError

# Characters. A map's outline or a document passes the csv module's default; with no limit at all,
# an open quote would take in the rest of the file.
_LONGEST_CELL = 1 << 24
# A comment, an empty row, a rule across the table, or a byte-order mark, which pyarrow would drop.
_SPECIAL_LINE = re.compile(r'"?# |[-=_:+\s",;|]*$|\ufeff')


def clean_cells(lines: list[str], separator: str, width: int) -> pa.Table | None:
    """The cells, if each line is one row of data that pyarrow splits just as `split_rows` does."""
    if separator == " " or any(map(_SPECIAL_LINE.match, lines)):
        return None
    if max(map(len, lines)) > _LONGEST_CELL:
        return None
    with suppress(pa.ArrowInvalid):  # a row of another width
        text = "".join(lines).removesuffix("\n").encode() + b"\n"
        if UNIT_SEPARATOR.encode() not in text and (
            b'"' not in text or _is_plainly_quoted(text, separator)
        ):
            return split(text, width, separator)
    return None


def _is_plainly_quoted(text: bytes, separator: str) -> bool:
    """Quotes enclose whole cells within one line, and no other cell starts with a space."""
    cell = rf'("([^"\n]|"")*"|[^ "\n{separator}][^"\n{separator}]*|)'
    pattern = rf"^({cell}[{separator}\n])*$"
    return bool(pc.match_substring_regex(pa.scalar(text, pa.large_binary()), pattern).as_py())


def split_rows(text: Iterable[str], separator: str, first_line: int = 1) -> Rows:
    lines = enumerate(text, start=first_line)
    quoted_rows = _QuotedRows(lines, separator)
    for number, line in lines:
        line = line.strip().replace("\t", " ") if separator == " " else line.rstrip("\n")
        if '"' in line or UNIT_SEPARATOR in line:
            yield number, packed(quoted_rows.cells(number, line))
        elif separator == " ":
            yield number, UNIT_SEPARATOR.join(line.split())
        else:
            yield number, line.replace(separator, UNIT_SEPARATOR)


class _QuotedRows:
    """Splits rows with quotes, which may run on into the lines that follow."""

    def __init__(self, following: Iterator[tuple[int, str]], separator: str) -> None:
        self._following, self._separator = following, separator
        self._first = ""
        self._taken: list[str] = []
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        self._reader = csv.reader(self._lines(), delimiter=separator, skipinitialspace=True)

    def cells(self, number: int, line: str) -> list[str]:
        self._first, self._taken = line + "\n", []
        try:
            cells = next(self._reader)
        except csv.Error:
            cells = []
        if not cells or (len(self._taken) > 1 and self._are_whole_rows(len(cells))):
            raise InputError(
                f'Line {number} opens a quote (") that does not close. Remove or double it.'
            )
        return cells

    def _lines(self) -> Iterator[str]:
        while line := next(self._following, (0, ""))[1] if self._taken else self._first:
            self._taken.append(line)
            yield line
        raise csv.Error

    def _are_whole_rows(self, width: int) -> bool:
        """A quote that was never meant to open swallows whole rows, up to the next quote."""
        return all(line.count(self._separator) == width - 1 for line in self._taken)
