"""The columns that go with the target: an exposure or offset, an event, and a count of cases."""

import numpy as np

from regbench.arrays import Floats
from regbench.data.tables.table import Column, Names, Table
from regbench.data.tables.values import numbers_of
from regbench.data.tables.words import MISSING, level_key, listed, quoted
from regbench.errors import InputError
from regbench.losses.risk_sets import signed_times
from regbench.schema import TargetColumns

_SEEN, _CENSORED = {"1", "true", "yes", "t", "y"}, {"0", "false", "no", "f", "n"}


def offsets_of(table: Table, columns: TargetColumns) -> Floats | None:
    """What joins each row's score: the offset, or the log of the exposure."""
    if not (name := columns.exposure or columns.offset):
        return None
    role, neutral = ("exposure", 1) if columns.exposure else ("offset", 0)
    if not Names(table).matches(name):
        raise InputError(
            f"The table lacks {quoted(name)}, the model's {role}. Add it; {neutral} in every row "
            "leaves its effect out."
        )
    values = numbers_of(column := _column(table, name, role))
    column.refuse(np.isnan(values), lambda _: f"is no {role}. Fill it in, or delete the row.")
    if columns.offset:
        return values
    column.refuse(
        values <= 0, lambda _: "is no exposure, which must be above 0. Mend it, or delete the row."
    )
    return np.log(values)


def with_events(times: Floats, target: Column, table: Table, columns: TargetColumns) -> Floats:
    """The targets, with a minus sign where they are censored times. NaN stays NaN."""
    if not columns.event:
        return times
    target.refuse(times < 0, lambda _: "is a negative time. Mend it, or delete the row.")
    column, is_known = _column(table, columns.event, "event"), ~np.isnan(times)
    is_blank = column.rows_with(lambda key: key in MISSING - {"none"} or not key)
    column.refuse(
        is_blank & is_known, lambda _: "does not say whether the event was seen. Fill it in."
    )
    if columns.event_label is not None:
        return signed_times(times, column.rows_with(level_key(columns.event_label).__eq__))
    column.refuse(
        ~column.rows_with((_SEEN | _CENSORED).__contains__) & is_known,
        lambda cell: (
            "is neither 1 (the event was seen) nor 0 (censored). Mend it, or name the value that "
            f"marks an event, as in dataset.positive={cell}. All others are then censored."
        ),
    )
    return signed_times(times, column.rows_with(_SEEN.__contains__))


def require_an_event(y: Floats, column: Column) -> None:
    if np.signbit(y).all():
        raise InputError(
            f"No row has an event: {quoted(column.name)} holds only "
            f"{listed(sorted(set(column.spellings[0])))}. Name the value that marks one with "
            "dataset.positive."
        )


def counts_of(table: Table, name: str | None) -> Floats | None:
    if not name:
        return None
    counts = numbers_of(column := _column(table, name, "count"))
    column.refuse(
        ~(counts >= 0) | (counts % 1 > 0),
        lambda _: (
            "is no count of cases, which is a whole number, 0 or more. Mend it or, for "
            "weights, use dataset.weight."
        ),
    )
    return counts


def _column(table: Table, name: str, role: str) -> Column:
    return table.columns[Names(table).one(name, f"dataset.{role}")]
