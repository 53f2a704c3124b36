"""A column's values, once its use is known. A cell that does not suit the use is refused."""

import numpy as np
import pyarrow as pa

from regbench.arrays import Floats, Indices
from regbench.data.tables.dates import parse_dates
from regbench.data.tables.levels import levels_of
from regbench.data.tables.numbers import parse_numbers
from regbench.data.tables.table import Column, Parsed
from regbench.data.tables.words import quoted
from regbench.errors import InputError
from regbench.schema import DATE, NUMBER

_EXACT_INTEGERS = 2**53


def numbers_of(column: Column, unit: str | None = None) -> Floats:
    """`unit` is that of the column in training, if a model is to read it."""
    parsed = column.parsed
    if not (parsed and parsed.kind == NUMBER):
        parsed = parse_numbers(column.cells, None, unit or "")
    # Where training had no unit, $5 is surely 5, but 5% could be 5 or 0.05.
    if unit is not None and parsed.unit not in ("", unit) and (unit or parsed.unit == "%"):
        raise InputError(
            f"Column {quoted(column.name)} is in {parsed.unit!r}, and the model learnt it "
            f"{f'in {unit!r}' if unit else 'without a unit'}. Write it as in training."
        )
    if unit == "%" and not parsed.unit:
        column.refuse(np.abs(parsed.values) > 1, lambda _: "needs its % sign, as in training.")
    return _checked(column, parsed)


def days_of(column: Column) -> Floats:
    parsed = column.parsed
    if not (parsed and parsed.kind == DATE):
        parsed = parse_dates(column.cells.cast(pa.string()), None)
    return _checked(column, parsed)


def weights_of(column: Column) -> Floats:
    weights = numbers_of(column)
    column.refuse(np.isnan(weights), lambda _: "is no weight. Give every row one; 0 leaves it out.")
    column.refuse(weights < 0, lambda _: "is a negative weight. Weights must be 0 or more.")
    return weights


def ranks_of(column: Column) -> tuple[Indices, bool]:
    """Each row's rank, and whether the order means anything, as that of numbers and dates does."""
    no_label = "does not say which fold, group or time the row is in (cv.column). Fill it in."
    parsed = column.parsed
    # Groups may be any labels, 17 beside 17b. A date that cannot be read would spoil an order.
    if parsed and (parsed.kind == DATE or not parsed.invalid.any()):
        values = _checked(column, parsed)
        column.refuse(np.isnan(values), lambda _: no_label)
        if np.abs(values).max() < _EXACT_INTEGERS:
            return np.unique(values, return_inverse=True)[1], True
    column.refuse(column.rows_with(lambda key: not key), lambda _: no_label)
    return levels_of(column).codes, parsed is not None and not parsed.invalid.any()


def _checked(column: Column, parsed: Parsed) -> Floats:
    column.refuse(parsed.invalid, parsed.explain)
    column.refuse(
        np.isinf(parsed.values), lambda _: "is infinity. Mend it, or give it as dataset.missing."
    )
    return parsed.values
