"""Rows that are not data: repeated headers, units, totals and footnotes."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from regbench.data.tables.table import Column, Mask, Table
from regbench.data.tables.totals import bare_total, labelled_totals
from regbench.data.tables.words import MISSING, name_key, on_lines

# Rows looked at under the header and at the end. More would drop more real rows that look alike.
_MOST_UNITS_ROWS = 3
_MOST_FOOTNOTES = 10
_NUMBER_OR_DATE = re.compile(r"[-+(]?\d[\d.,/ -]*\d")
_WORDS = re.compile(r"[^\W\d]\S* \S")
_DOUBT = (
    "looks like a row of totals or statistics, but its numbers do not bear that out. "
    "Delete the row or, if it is data, name the column in dataset.categorical."
)


def drop_repeated_headers(table: Table) -> None:
    """Files that were joined end to end keep each one's header."""
    repeated = np.ones(len(table.lines), dtype=bool)
    for column in filter(lambda column: column.name, table.columns):
        if not (column.is_text and repeated.any()):
            return
        is_name = pc.equal(pc.utf8_trim(column.cells, " \ufeff"), column.name)
        repeated &= np.asarray(is_name.fill_null(False))
    _drop(table, repeated, "a repeated header")


def drop_non_data(table: Table, declared: Collection[int], refuse_doubtful: bool) -> None:
    """Drop what is surely not data. What may not be is refused, or else kept.

    The labels in `declared` columns are levels, whatever they say.
    """
    _drop(table, _units_rows(table), "units")
    _drop(table, _footnotes(table), "a footnote")
    for position in range(len(table.columns)):
        if (column := table.columns[position]).is_text and position not in declared:
            totals, doubtful = labelled_totals(table, column)
            if refuse_doubtful:
                column.refuse(doubtful, lambda _: _DOUBT)
            _drop(table, totals, "totals or other statistics")
    _drop(table, bare_total(table), "totals")


def _drop(table: Table, rows: Mask, what: str) -> None:
    if rows.any() and not rows.all():
        table.notes.append(f"Skipped {on_lines(table.lines[rows].tolist())}: {what}.")
        table.keep_rows(~rows)


def _units_rows(table: Table) -> Mask:
    """Rows right under the header, with words and no value in the number and date columns."""
    found = np.zeros(len(table.lines), dtype=bool)
    parsed = [column.parsed for column in table.columns if column.parsed]
    for row in range(min(_MOST_UNITS_ROWS, len(found))):
        if (
            not any(column.invalid[row] for column in parsed)
            or any(not np.isnan(column.values[row]) for column in parsed)
            or any(_holds_data(column, row) for column in table.columns)
        ):
            break
        found[row] = True
    return found


def _holds_data(column: Column, row: int) -> bool:
    cell = column.cell(row)
    if column.parsed:  # an ambiguous number or date is invalid too, but it is no unit
        return _NUMBER_OR_DATE.match(cell) is not None
    codes = column.spellings[1]
    return name_key(cell) not in MISSING and bool((codes == codes[row]).sum() > 1)


def _footnotes(table: Table) -> Mask:
    """The last rows, while they hold words in the first column and nothing else."""
    found = np.zeros(len(table.lines), dtype=bool)
    columns = [column for column in table.columns if column.name or column.parsed]
    for row in reversed(range(len(found))[-_MOST_FOOTNOTES:]):
        if len(columns) < 2 or not _WORDS.search(columns[0].cell(row)):
            break
        if any(column.cell(row) for column in columns[1:]):
            break
        found[row] = True
    return found
