"""Checks of a table's columns, for what would mislead whoever fits it as it stands."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.data.columns.identifiers import has_identifier_name
from regbench.data.dataset import CLASSIFICATION
from regbench.data.tables.options import AUTO
from regbench.data.tables.table import Column
from regbench.data.tables.words import counted, listed, quoted
from regbench.schema import DATE

# These trade missed faults against false alarms.
_FEWEST_ROWS = 20  # below this, anything may be chance
_MOST_CODES = 12  # distinct whole numbers that may be labels; more would take in small counts
_ROWS_PER_CODE = 5  # on average; with fewer, a small table's amounts would pass for labels
_MOST_OUTLIERS = 3  # distinct values at one end; more would take in a long tail
_OUTLIER_GAP = 3  # times the range of the other values; less would flag skewed columns

_LEAK_SAMPLE = 200  # rows tested first, so that most columns are never sorted in full


class Inspection(NamedTuple):
    cautions: list[str]
    maybe_codes: list[str]  # the names of the columns that hold a few whole numbers


def inspect(features: Sequence[Column], target: Column, y: Floats, task: str) -> Inspection:
    """`features` are the number and date columns. `task` is `auto` for numbers taken as amounts."""
    if len(y) < _FEWEST_ROWS:
        return Inspection([], [])
    are_classes = task == CLASSIFICATION
    codes, outliers, maybe_codes = [], [], []
    cautions: list[str] = []
    for column in features if are_classes else [target, *features]:
        values, counts = column.distinct_values()
        codes.append((column.name, _missing_code(column, values, counts)))
        outliers.append((column.name, _outlier(column, values, counts)))
        is_few = 3 <= len(values) <= min(_MOST_CODES, counts.sum() / _ROWS_PER_CODE)
        if is_few and (values % 1 == 0).all() and not _holds_dates(column):
            if column is not target:
                maybe_codes.append(column.name)
            elif task == AUTO:
                cautions += _coded_target(target, values)
    cautions += [*_first_of(codes), *_first_of(outliers)]
    if leaks := [one.name for one in features if _leaks_target(one.values, y, are_classes)]:
        how = "separates the classes" if are_classes else "puts the rows in the target's order"
        cautions.append(
            f"A possible leak: {listed(leaks)}{' each' * (len(leaks) > 1)} {how} without one "
            "error. Leave out with dataset.drop whatever is not known before the target is."
        )
    return Inspection(cautions, maybe_codes)


def _holds_dates(column: Column) -> bool:
    return column.parsed is not None and column.parsed.kind == DATE


def _first_of(found: list[tuple[str, str | None]]) -> Iterator[str]:
    if cautions := [(name, text) for name, text in found if text]:
        others = [name for name, _ in cautions[1:]]
        yield cautions[0][1] + (f" Likewise {listed(others)}." if others else "")


def _ends(values: Floats, counts: Indices) -> Iterator[tuple[Floats, Indices, Floats, float]]:
    """The one, two or three outermost values at each end, with their counts, the other values,
    and the gap between the two as a multiple of those others' range."""
    # The other end may hold outliers too.
    n_spare = _MOST_OUTLIERS if len(values) > _MOST_CODES else 0
    for inwards, repeats in (values, counts), (values[::-1], counts[::-1]):
        for size in range(1, min(_MOST_OUTLIERS, len(values) - 3) + 1):
            rest = inwards[size : len(values) - n_spare]
            gap = abs(inwards[size - 1] - rest[0]) / abs(rest[-1] - rest[0])
            yield inwards[:size], repeats[:size], rest, gap


def _missing_code(column: Column, values: Floats, counts: Indices) -> str | None:
    """Repeated values at an end that stand apart from all the others."""
    has_many = len(values) > _MOST_CODES
    for codes, repeats, rest, gap in () if _holds_dates(column) else _ends(values, counts):
        are_only_negatives = codes.max() < 0 <= rest.min() and not (codes % 1).any()
        look_like_codes = all(c < 0 or re.fullmatch(r"9+[6-9]?", f"{c:.15g}") for c in codes)
        # Among a few values, as of doses, a far one has to look like a code. So do several.
        is_suspect = look_like_codes or (has_many and len(codes) == 1)
        is_apart = gap > 1 or (has_many and are_only_negatives and len(codes) == 1)
        if repeats.min() > 1 and is_suspect and is_apart:
            return (
                f"Column {quoted(column.name)} holds {' and '.join(f'{c:.15g}' for c in codes)} in "
                f"{counted(int(repeats.sum()), 'row')}, apart from its other {_span(rest)}, and "
                "that is fitted as a number. If it means missing, add it to dataset.missing."
            )
    return None


def _outlier(column: Column, values: Floats, counts: Indices) -> str | None:
    """One of the few largest or smallest values, far past the range of the rest."""
    for outliers, repeats, rest, gap in _ends(values, counts) if len(values) > _MOST_CODES else ():
        if repeats[0] == 1 and gap > _OUTLIER_GAP:
            row, is_date = int(np.argmax(column.values == outliers[0])), _holds_dates(column)
            cell = column.cell(row) if is_date else f"{outliers[0]:.15g}"
            return (
                f"Column {quoted(column.name)}, line {column.lines[row]}: {cell} lies far from the "
                f"other {'dates' if is_date else _span(rest)}, and sways the fit. If it is a slip, "
                "mend or blank it."
            )
    return None


def _span(values: Floats) -> str:
    return f"values (mostly {values.min():.4g} to {values.max():.4g})"


def _leaks_target(x: Floats, y: Floats, are_classes: bool) -> bool:
    """Whether the column is a monotone function of the target, or the reverse, beyond chance."""
    known = np.flatnonzero(~np.isnan(x))
    some = known[:: 1 + len(known) // _LEAK_SAMPLE]
    if len(known) < _FEWEST_ROWS or not all(
        _is_monotone(x[r], y[r], are_classes) for r in (some, known)
    ):
        return False
    commonest = max(np.unique(values[known], return_counts=True)[1].max() for values in (x, y))
    return bool(len(known) - commonest >= _FEWEST_ROWS / 2)


def _is_monotone(x: Floats, y: Floats, are_classes: bool) -> bool:
    if are_classes:  # each is one unbroken stretch of x, and no value of x is in two
        order = np.argsort(x)
        changes = np.diff(y[order]) != 0
        return changes.sum() < len(np.unique(y)) and bool(np.diff(x[order])[changes].all())
    return any((np.diff(one[np.lexsort((one, y))]) >= 0).all() for one in (x, -x))


def _coded_target(target: Column, values: Floats) -> Iterator[str]:
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        yield (
            f"The target {quoted(target.name)} holds only the whole numbers {values[0]:.0f} to "
            f"{values[-1]:.0f}, and is fitted as a quantity. If they are classes, say "
            "dataset.task=classification; if not, dataset.task=regression."
        )


def repeated_identifiers(features: Sequence[Column], is_grouped: bool) -> Iterator[str]:
    """Columns under an id's name, which are features only because their values repeat."""
    for column in [one for one in features if has_identifier_name(one.name)][:1]:
        remedies = ["To fit it as labels, name it in dataset.categorical."] * bool(column.parsed)
        if not is_grouped:
            remedies.append("To score ids that are new, use cv=group with it as cv.column.")
        if remedies:
            yield (
                f"{quoted(column.name)} looks like an id that several rows share, and is fitted as "
                f"{'a quantity' if column.parsed else 'a feature'}. {' '.join(remedies)}"
            )
