"""Rows of totals and other statistics. They are found by label, and confirmed by arithmetic."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from regbench.arrays import Floats
from regbench.data.tables.table import Column, Mask, Table, distinct
from regbench.data.tables.words import name_key
from regbench.schema import NUMBER

_SUM = r"(grand |sub[- ]?)?(totals?|totaal|total[et])|sum|summe|somme|suma|gesamt|итого|合計|合计"
_SUM_OF_SOMETHING = rf"(.*[ :-])?({_SUM})([ :(].*)?"
_STATISTIC = r"mean|average|avg|mittelwert|moyenne|median|std\.?( ?dev\.?)?|standard deviation"
_WEAK_LABEL = r"min(imum)?|max(imum)?|count|n|sd|all|overall"  # also common as levels
_ANY_LABEL = rf"(?i)^\s*({_SUM_OF_SOMETHING}|({_STATISTIC}|{_WEAK_LABEL}):?)\s*$"
_FEWEST_TERMS = 4  # a sum of fewer may be chance
_ROUNDING = 1e-3  # relative. Looser finds totals of coarsely rounded cells, and more by chance


def labelled_totals(table: Table, column: Column) -> tuple[Mask, Mask]:
    """The rows that this column labels as totals or statistics: those whose numbers confirm it,
    and those that stay in doubt."""
    n = len(table.lines)
    labelled = np.asarray(pc.match_substring_regex(column.cells, _ANY_LABEL).fill_null(False))
    if not labelled.any():
        return labelled, labelled
    rows = np.flatnonzero(labelled)
    texts, codes = distinct(column.cells.filter(labelled))

    def matching(pattern: str) -> Mask:
        return np.array([bool(re.fullmatch(f"({pattern}):?", name_key(t))) for t in texts])[codes]

    counts = np.bincount(codes)
    once = counts[codes] == 1
    # Sums may stand anywhere. Average is often a real level, so it counts only under the data.
    trailing = once & (n - rows == np.arange(len(rows), 0, -1))
    suspect = matching(_SUM_OF_SOMETHING) | trailing
    confirmed = np.zeros(len(rows), dtype=bool)
    confirmed[suspect] = _confirmed(table, _mask(n, rows[suspect]))
    found = (np.bincount(codes, confirmed) > counts / 2)[codes]
    found |= trailing & confirmed[trailing].any()
    doubtful = (once & matching(_SUM)) | (trailing & matching(f"{_SUM_OF_SOMETHING}|{_STATISTIC}"))
    return _mask(n, rows[found]), _mask(n, rows[doubtful & ~found])


def bare_total(table: Table) -> Mask:
    """A last row with no label, which adds up the others in each of several columns.

    Such a sum is far above its terms. The end of a doubling series, which is real, is not.
    """
    found = np.zeros(len(table.lines), dtype=bool)
    if len(found) <= _FEWEST_TERMS or any(
        one.cell(-1) for one in table.columns if one.name and not one.parsed
    ):
        return found
    columns = [values for values in _number_columns(table) if np.isfinite(values[-1])]
    found[-1] = (
        len(columns) > 1
        and all(_close(values[-1], np.nansum(values[:-1])) for values in columns)
        and any(abs(v[-1]) > 2.5 * np.fmax.reduce(np.abs(v[:-1])) for v in columns)
    )
    return found


def _confirmed(table: Table, suspect: Mask) -> Mask:
    """For each suspect row, whether half its numbers are sums or means of the other rows.

    A sum is of all of them, or of those back to the suspect row before, or on to the next.
    """
    rows = np.flatnonzero(suspect)
    present, agreeing = np.zeros(len(rows)), np.zeros(len(rows))
    for values in _number_columns(table):
        counted = ~suspect & np.isfinite(values)
        if not counted.any() or np.ptp(values[counted]) == 0:
            continue
        running = np.cumsum(np.where(counted, values, 0))
        total, runs = running[-1], np.diff(running[rows], prepend=0, append=running[-1])
        stated = values[rows]
        expected = runs[:-1], runs[1:], total, total / counted.sum()
        informative = np.isfinite(stated) & (stated != 0)
        agreeing += informative & np.any([_close(stated, value) for value in expected], axis=0)
        present += informative
    return (agreeing >= present / 2) & (agreeing > 0)


def _number_columns(table: Table) -> list[Floats]:
    parsed = (column.parsed for column in table.columns if column.name)
    return [column.values for column in parsed if column and column.kind == NUMBER]


def _close(stated: Floats | float, computed: ArrayLike) -> Mask:
    """Equal, but for the rounding of what a spreadsheet shows."""
    return np.abs(np.subtract(stated, computed)) <= _ROUNDING * np.abs(stated)


def _mask(n: int, rows: ArrayLike) -> Mask:
    return np.isin(np.arange(n), rows)
