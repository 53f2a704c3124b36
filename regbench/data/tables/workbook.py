"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
)

from regbench.data.tables.grid import gather, packed, packed_blocks
from regbench.data.tables.header import (
    HEAD_ROWS,
    find_header,
    first_data_row,
    refuse_data_as_header,
    skipped_above,
)
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.table import Table
from regbench.data.tables.words import listed, name_key, quoted
from regbench.errors import InputError, nearest_hint


def read_workbook(stream: IO[bytes], wanted: Sequence[str], options: ReadOptions) -> Table:
    try:
        book = CalamineWorkbook.from_filelike(stream)
        names = [
            sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        sheets = [_sheet(book, name) for name in _named(names, options.sheet)]
    except CalamineError as error:
        raise InputError(
            f"The file is no workbook that can be read ({error}). If it is an archive of several "
            "files, unpack it; if it has a password, save it without."
        ) from None
    sheet = _choose([sheet for sheet in sheets if sheet.height], wanted)
    rows = _rows(sheet)
    if options.header is False:
        n_above, columns = first_data_row(rows[:HEAD_ROWS])
        line = n_above
    else:
        n_above = find_header(rows[:HEAD_ROWS], wanted).position
        line, columns = n_above + 1, rows[n_above]
    if options.header is None and wanted:
        refuse_data_as_header(columns, rows[line:HEAD_ROWS], wanted[0], line)
    body = enumerate(map(packed, rows[line:]), start=line + 1)
    table = gather(columns, packed_blocks(body, len(columns)))
    if len(names) > 1:
        table.notes.append(f"Took the sheet {quoted(sheet.name)}.")
    if any(map(any, rows[:n_above])):
        table.notes.append(skipped_above(line, options.header))
    return table


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _merged(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    with suppress(MergedCellsNotSupported):
        return sheet.merged_cell_ranges
    return []


def _named(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    if found := [name for name in names if name_key(name) == name_key(wanted)]:
        return found
    raise InputError(f"There is no sheet {quoted(wanted)}. {nearest_hint(wanted, names)}")


def _choose(sheets: list[CalamineSheet], wanted: Sequence[str]) -> CalamineSheet:
    """The sheet whose header holds the wanted names. A sheet of notes has them further down."""
    if not sheets:
        raise InputError("The workbook holds no table. It needs column names, then the data.")
    headers = [find_header(_rows(sheet, HEAD_ROWS), wanted) for sheet in sheets]
    scores = [(header.n_wanted, header.is_first) for header in headers]
    best = [sheet for sheet, score in zip(sheets, scores, strict=True) if score == max(scores)]
    if len(best) > 1 and max(scores)[0]:
        raise InputError(
            f"The sheets {listed([sheet.name for sheet in best])} could each be the table. "
            "Choose one with dataset.sheet."
        )
    return max(best, key=lambda sheet: sheet.height * sheet.width)


def _rows(sheet: CalamineSheet, limit: int | None = None) -> list[list[str]]:
    cells = sheet.to_python(skip_empty_area=False, nrows=limit)
    rows = [list(map(_text, cells.pop())) for _ in range(len(cells))][::-1]
    # Cells merged downwards show one value for all their rows, and store it in the first.
    for (top, left), (bottom, right) in _merged(sheet):
        if left == right and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # 1.234 could pass for thousands. 1.2340 cannot.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
