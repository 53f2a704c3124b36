"""Delimited text, such as CSV and TSV: its separator, its header and its rows of data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from regbench.data.tables.grid import (
    UNIT_SEPARATOR,
    Block,
    Rows,
    block_rows,
    gather,
    is_empty,
    packed_blocks,
)
from regbench.data.tables.header import (
    HEAD_CHARACTERS,
    HEAD_ROWS,
    find_header,
    first_data_row,
    refuse_data_as_header,
    skipped_above,
)
from regbench.data.tables.lines import clean_cells, split_rows
from regbench.data.tables.table import Table
from regbench.data.tables.words import name_key, on_lines
from regbench.errors import InputError

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int  # or the last before the data
    data_line: int | None  # where the next row starts, if the head shows it
    names: list[str]
    skipped_above: bool
    below: list[list[str]]
    score: tuple[int, bool, float]  # higher where the separator suits the file better


def read_delimited(text: Iterator[str], wanted: Sequence[str], has_header: bool | None) -> Table:
    head = _head(text)
    if head and head[0].count("\0") > 1:
        raise InputError(
            "The file is no text that can be read. Save it as CSV, or set dataset.encoding "
            "(utf-16-le, perhaps)."
        )
    layouts = list(filter(None, (_layout(head, mark, wanted, has_header) for mark in SEPARATORS)))
    if not layouts:
        raise InputError("The file holds no table. It needs a row of column names, then the data.")
    layout = max(layouts, key=lambda layout: layout.score)
    if has_header is None and wanted:
        refuse_data_as_header(layout.names, layout.below, wanted[0], layout.header_line)
    remarks: list[int] = []
    table = gather(layout.names, _blocks(head, text, layout, remarks))
    table.separator = layout.separator
    if layout.skipped_above:
        table.notes.append(skipped_above(layout.header_line, has_header))
    if remarks:
        table.notes.append(f"Skipped remarks on {on_lines(remarks)}.")
    return table


def _head(text: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(text, HEAD_ROWS):
        head.append(line.removeprefix("\ufeff"))
        if (size := size + len(line)) > HEAD_CHARACTERS and len(head) >= 10:
            break
    return head


def _layout(
    head: list[str], separator: str, wanted: Sequence[str], has_header: bool | None
) -> Layout | None:
    lines, rows = [], []
    with suppress(InputError):  # the wrong separator, or a head that ends inside quotes
        for line, row in split_rows(head, separator):
            if row.strip():
                lines.append(line)
                rows.append(row.split(UNIT_SEPARATOR))
    if not rows:
        return None
    if has_header is False:
        first, names = first_data_row(rows)
        fitting = sum(len(row) == len(names) for row in rows[first:]) / len(rows)
        # Where another separator fits as well, spaces and commas are within the cells.
        score: tuple[int, bool, float] = (
            len(names) > 1 and fitting > 0.5,
            separator != " ",
            fitting + (separator != ",") / 1e3,
        )
        return Layout(separator, lines[first] - 1, lines[first], names, first > 0, [], score)
    header = find_header(rows, wanted)
    names, below = rows[header.position], rows[header.position + 1 :]
    if separator == " " and names[0] == "#":  # as NumPy writes a header
        names = names[1:]
    elif names[0].startswith("# ") and name_key(names[0][2:]) in map(name_key, wanted):
        names = [names[0][2:], *names[1:]]
    # Unquoted thousands or decimals would also make rows of commas one cell too long.
    elif (separator != "," or head[0].startswith('"')) and _has_row_names(names, below):
        names = ["", *names]
    fitting = sum(_fits(row, names) for row in below) / max(len(below), 1)
    # Any separator that a file lacks splits it into one column, which fits perfectly.
    splits = len(names) > 1 and fitting > 0.5 and (separator != " " or header.n_wanted > 0)
    score = header.n_wanted, splits, fitting
    line, data_line = lines[header.position], lines[header.position + 1] if below else None
    return Layout(separator, line, data_line, names, header.position > 0, below, score)


def _has_row_names(names: list[str], rows: list[list[str]]) -> bool:
    """R's write.table gives its row names no cell in the header."""
    return (
        len(names) > 1
        and all(len(row) == len(names) + 1 for row in rows)
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _blocks(
    head: list[str], text: Iterator[str], layout: Layout, remarks: list[int]
) -> Iterator[Block]:
    """Clean lines go straight to pyarrow. From the first block that is not, rows go one by one."""
    width, size = len(layout.names), block_rows(1 + sum(map(len, head)) // len(head))
    line = layout.data_line or 1
    text = chain(head[line - 1 :], text)
    while layout.data_line:
        lines, error = _read_ahead(text, size)
        if error or not lines or (cells := clean_cells(lines, layout.separator, width)) is None:
            text = chain(lines, error or text)
            break
        yield range(line, line := line + len(lines)), cells
    rows = split_rows(text, layout.separator, line)
    yield from packed_blocks(_body(rows, layout, remarks), width)


def _read_ahead(text: Iterator[str], count: int) -> tuple[list[str], Iterator[str] | None]:
    """Lines, and any error in decoding the next: that waits, so that the first fault is told."""
    lines: list[str] = []
    try:
        lines += islice(text, count)
    except UnicodeError as error:
        return lines, _raising(error)
    return lines, None


def _raising(error: Exception) -> Iterator[str]:
    yield from ()
    raise error


def _body(rows: Rows, layout: Layout, remarks: list[int]) -> Rows:
    width = len(layout.names)
    for line, row in rows:
        if line <= layout.header_line or is_empty(row):
            continue
        if row.count(UNIT_SEPARATOR) == width - 1 and not row.startswith("# "):
            yield line, row
        elif _is_remark(cells := row.split(UNIT_SEPARATOR)):
            remarks.append(line)
        elif _fits(cells, layout.names):
            yield line, UNIT_SEPARATOR.join([*cells, *[""] * width][:width])
        else:
            raise InputError(
                f"Line {line} has {len(cells)} cells, and the header (line {layout.header_line}) "
                f"has {width}. Give each row a cell for every column, and put quotes around "
                f"cells that hold {SEPARATORS[layout.separator]}."
            )


def _fits(cells: list[str], names: list[str]) -> bool:
    """Whether a row and the header differ in length by no more than blank cells."""
    return not "".join([*cells[len(names) :], *names[len(cells) :]]).strip()


def _is_remark(cells: list[str]) -> bool:
    """A comment, or words alone on a line. A row that was cut short is neither."""
    first = cells[0].strip()
    is_comment = first.startswith("#") and not first[1:2].isalnum()
    return is_comment or (len(cells) == 1 and not first.lstrip("+-.")[:1].isdigit())
