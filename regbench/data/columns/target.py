"""The target column: numbers or classes, and which rows have none."""

import re
from collections.abc import Sequence

import numpy as np

from regbench.arrays import Floats
from regbench.data.columns.encode import level_codes
from regbench.data.dataset import CLASSIFICATION, REGRESSION
from regbench.data.limits import MAX_CLASSES
from regbench.data.tables.levels import levels_of
from regbench.data.tables.missing_codes import MISSING_CODES
from regbench.data.tables.table import Column, Mask, Table
from regbench.data.tables.values import numbers_of
from regbench.data.tables.words import MISSING, counted, listed, quoted
from regbench.errors import InputError
from regbench.schema import DATE, Category

_CLASS_NAMES = {"none", "nil", "unknown", "missing", "-", "--"}  # missing only among numbers


def rows_without_target(column: Column, as_written: bool) -> Mask:
    """`as_written` makes every label a class, and only a blank cell missing."""
    if as_written:
        return column.rows_with(lambda key: not key)
    if column.parsed:
        return np.isnan(column.parsed.values) & ~column.parsed.invalid
    # NA is how R writes a missing value, and also North America and Namibia.
    labels = set(column.spellings[0]) - {""}
    are_codes = all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
    if are_codes and len(labels) > 1 and not labels & {"YES", "TRUE"}:
        column.refuse(column.rows_with("na".__eq__), _explain_na)
    return column.rows_with((MISSING - _CLASS_NAMES).__contains__)


def _explain_na(label: str) -> str:
    return (
        "could be a class, or a missing target. Say dataset.missing=NA, "
        "or name the target in dataset.categorical."
    )


def read_target(
    column: Column, task: str, notes: list[str], as_written: bool = False
) -> tuple[Floats, tuple[str, ...] | None]:
    """The numbers, or else each row's position among the classes, and the classes."""
    parsed = column.parsed
    if parsed and parsed.kind == DATE and task != CLASSIFICATION:
        raise InputError(
            f"The target {quoted(column.name)} holds dates. Give a number, such as a count of days."
        )
    if task == REGRESSION or (parsed and task != CLASSIFICATION):
        if task != REGRESSION:
            column.refuse_invalid("If these are classes, say dataset.task=classification.")
        y = numbers_of(column)
        if task == REGRESSION or len(np.unique(y)) != 2:
            return y, None
    levels = levels_of(column, as_written)
    notes.extend(remark.format(quoted(column.name)) for remark in levels.remarks)
    if column.why_labels and task != CLASSIFICATION:
        notes.append(
            f"The target's values are classes, being {column.why_labels}. For amounts, say "
            "dataset.task=regression."
        )
        if np.bincount(levels.codes).min() == 1:
            raise InputError(f"{notes[-1]} As classes, some would have one row.")
    if len(levels.labels) > MAX_CLASSES:
        raise InputError(
            f"The target {quoted(column.name)} has {len(levels.labels):,} classes, past the limit "
            f"of {MAX_CLASSES:,}. Merge rare classes or, for numbers, say dataset.task=regression."
        )
    return levels.codes.astype(float), levels.labels


def known_targets(column: Column, classes: Sequence[str] | None, is_against_rest: bool) -> Floats:
    """Of new rows, coded as in training. NaN where one is missing."""
    if not classes:
        values = numbers_of(column)
        return np.where(np.isin(values, MISSING_CODES), np.nan, values)
    codes = level_codes(Category(column.name, classes), column)
    is_missing = (codes < 0) & column.rows_with(MISSING.__contains__)
    if not is_against_rest:
        advice = f"is no class of the training rows, which have {listed(classes)}."
        column.refuse((codes < 0) & ~is_missing, lambda _: advice)
    return np.where(is_missing, np.nan, codes.clip(min=0))


def drop_rows_without_target(table: Table, position: int, as_written: bool) -> None:
    target = table.columns[position]
    without = rows_without_target(target, as_written)
    if without.all():
        raise InputError(f"The target {quoted(target.name)} is missing in every row.")
    if count := int(without.sum()):
        table.notes.append(f"Dropped {counted(count, 'row')} with no {quoted(target.name)}.")
        table.keep_rows(~without)
