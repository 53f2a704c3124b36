"""Rows that are not data: repeated headers, units, totals and footnotes."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from regbench.arrays import Floats
from regbench.data.tables.table import NUMBER, Column, Mask, Table, distinct
from regbench.data.tables.words import MISSING, name_key, on_lines

_SUM = (
    r"(grand |sub[- ]?)?(totals?|totaal|totale|totalt)|sum|summe|somme|suma|gesamt|итого|合計|合计"
)
_MEAN = r"mean|average|avg|mittelwert|moyenne|media"
_OTHER = r"median|min(imum)?|max(imum)?|count|n|sd|std\.?( ?dev\.?)?|stdev|standard deviation"
_LABEL = rf"(?i)^\s*((.*[ :-])?({_SUM})([ :(].*)?|({_MEAN}|{_OTHER}|all|overall)\s*:?)\s*$"
_END_ROWS = 10  # a block of statistics under a table is no longer than this


def drop_repeated_headers(table: Table) -> None:
    """Files that were joined end to end keep each one's header."""
    repeated = np.ones(len(table.lines), dtype=bool)
    for column in filter(lambda column: column.name, table.columns):
        if not (column.is_text and repeated.any()):
            return
        repeated &= np.asarray(
            pc.equal(pc.utf8_trim_whitespace(column.cells), column.name).fill_null(False)
        )
    _drop(table, repeated, "a repeated header")


def drop_non_data(table: Table, vouched: Collection[int]) -> None:
    """Drop what is surely not data, and refuse what may not be.

    The labels in `vouched` columns are levels, whatever they say.
    """
    _drop(table, _units_rows(table), "units")
    _drop(table, _footnotes(table), "a footnote")
    labels = [column for at, column in enumerate(table.columns) if at not in vouched]
    _drop(table, _labelled_summaries(table, labels), "totals or other statistics")
    _drop(table, _bare_totals(table), "totals")


def _drop(table: Table, rows: Mask, what: str) -> None:
    if rows.any() and not rows.all():
        table.notes.append(f"Skipped {on_lines(table.lines[rows].tolist())}: {what}.")
        table.keep_rows(~rows)


def _units_rows(table: Table) -> Mask:
    """Rows right under the header, with words and no value in the number and date columns."""
    found = np.zeros(len(table.lines), dtype=bool)
    parsed = [column.parsed for column in table.columns if column.parsed]
    texts = [column for column in table.columns if not column.parsed]
    for row in range(min(3, len(found))):
        words = sum(column.strays[row] for column in parsed)
        if not words or any(not np.isnan(column.values[row]) for column in parsed):
            break
        if any(map(_has_digits_only, (c.cell(row) for c in table.columns))) or any(
            _recurs(column, row) for column in texts
        ):
            break
        found[row] = True
    return found


def _has_digits_only(cell: str) -> bool:
    """An ambiguous number or date is a stray too, but it is no unit."""
    return re.match(r"[-+(]?\d[\d.,/ -]*\d", cell) is not None


def _recurs(column: Column, row: int) -> bool:
    codes = column.spellings[1]
    return name_key(column.cell(row)) not in MISSING and bool((codes == codes[row]).sum() > 1)


def _footnotes(table: Table) -> Mask:
    """The last rows, while they hold a few words in the first column and nothing else."""
    found = np.zeros(len(table.lines), dtype=bool)
    columns = [column for column in table.columns if column.name or column.parsed]
    for row in range(len(found))[: -_END_ROWS - 1 : -1]:
        if len(columns) < 2 or not re.search(r"[^\W\d]\S* \S", columns[0].cell(row)):
            break
        if any(column.cell(row) for column in columns[1:]):
            break
        found[row] = True
    return found


def _labelled_summaries(table: Table, columns: list[Column]) -> Mask:
    """Rows with a label such as Total, whose numbers bear the label out."""
    n = len(table.lines)
    found = np.zeros(n, dtype=bool)
    for column in filter(lambda column: column.is_text, columns):
        cells = column.cells
        labelled = np.asarray(pc.match_substring_regex(cells, _LABEL).fill_null(False))
        if not labelled.any() or labelled.all():
            continue
        texts, codes = distinct(cells.filter(labelled))
        rows, once = np.flatnonzero(labelled), np.bincount(codes)[codes] == 1
        sums = np.array([bool(re.search(rf"\b({_SUM})\b", name_key(text))) for text in texts])[
            codes
        ]
        # Other labels, such as Average, are often real levels. Statistics close the table.
        closing = once & (n - rows == np.arange(len(rows), 0, -1))
        summary = np.zeros(n, dtype=bool)
        summary[rows[sums | closing]] = True
        borne_out = np.zeros(n, dtype=bool)
        borne_out[summary] = _borne_out(table, summary)
        for code in np.unique(codes[sums]):
            same = rows[codes == code]
            found[same] |= borne_out[same].all()
        if borne_out[rows[closing]].any():
            found[rows[closing]] = True
        plain = np.array([bool(re.fullmatch(rf"({_SUM}):?", name_key(t))) for t in texts])[codes]
        doubtful = np.zeros(n, dtype=bool)
        doubtful[rows[plain & once]] = True
        column.refuse(doubtful & ~found, _explain_doubt)
    return found


def _explain_doubt(label: str) -> str:
    return (
        "looks like a totals row, but its numbers do not add up. Delete the row or, "
        "if it is data, name the column in dataset.categorical."
    )


def _bare_totals(table: Table) -> Mask:
    """A first or last row with no telling label, which is the sum of all the others."""
    found = np.zeros(len(table.lines), dtype=bool)
    for row, others in (-1, slice(None, -1)), (0, slice(1, None)):
        present = agreeing = 0
        for values in _number_columns(table):
            if np.isfinite(values[row]):
                present += 1
                terms = values[others]
                total = np.nansum(terms)
                agreeing += bool(
                    _close(values[row], total) and np.count_nonzero(terms) > 3 and total
                )
        found[row] = agreeing > present / 2
    return found


def _borne_out(table: Table, summary: Mask) -> Mask:
    """For each summary row, whether half its numbers are sums or means of data rows.

    Those are all the data rows, or the ones back to the summary row before, or on to the next.
    """
    rows = np.flatnonzero(summary)
    present, agreeing = np.zeros(len(rows)), np.zeros(len(rows))
    edges = np.concatenate([[0], rows, [len(summary) - 1]])
    for values in _number_columns(table):
        counted = ~summary & np.isfinite(values)
        if not counted.any() or np.ptp(values[counted]) == 0:
            continue
        sums = np.diff(np.cumsum(np.where(counted, values, 0))[edges[1:]], prepend=0)
        mean = sums.sum() / counted.sum()
        stated = values[rows]
        agrees = _close(stated, sums[:-1]) | _close(stated, sums[1:]) | _close(stated, sums.sum())
        agreeing += (agrees & (stated != 0)) | _close(stated, mean)
        present += np.isfinite(stated) & (stated != 0)
    return (agreeing >= present / 2) & (agreeing > 0)


def _number_columns(table: Table) -> list[Floats]:
    parsed = (column.parsed for column in table.columns if column.name)
    return [column.values for column in parsed if column and column.kind == NUMBER]


def _close(stated: Floats, computed: ArrayLike) -> Mask:
    """Equal, but for the rounding of what a spreadsheet shows."""
    return np.isclose(stated, computed, rtol=1e-3, atol=0)
