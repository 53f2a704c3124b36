"""Which column orders a table's rows in time, when `cv.column` names none."""

from collections.abc import Mapping

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Time
from regbench.data.tables.words import listed, quoted, words_in
from regbench.errors import InputError

_FEWEST_SORTED = 10  # times; fewer may be in order by chance, or be mere batches
_TIMESTAMP_NAMES = {"year", "date", "timestamp"}
_PERIOD_NAMES = _TIMESTAMP_NAMES | {"yr", "quarter", "month", "week", "day", "time", "period"}
_BIRTH = {"birth", "birthday", "birthdate", "born", "dob"}


def as_time(name: str, values: Floats, is_date: bool, is_dropped: bool) -> Time | None:
    """The column, if it could order its rows in time."""
    words = words_in(name)
    if not (is_date or _PERIOD_NAMES.intersection(words[-1:])) or _BIRTH.intersection(words):
        return None
    is_timestamp = not is_dropped and (is_date or " ".join(words) in _TIMESTAMP_NAMES)
    return Time(values, is_date) if is_timestamp or _direction(values) else None


def _direction(values: Floats) -> int:
    """1 if they rise down the rows, −1 if they fall, and 0 if they do both or neither."""
    steps = np.diff(values[~np.isnan(values)])
    return int((steps > 0).any()) - int((steps < 0).any())


def are_sorted_dates(time: Time) -> bool:
    is_sorted = time.is_date and _direction(time.values) != 0
    return is_sorted and len(np.unique(time.values)) >= _FEWEST_SORTED


def order_in_time(times: Mapping[str, Time]) -> tuple[str, Floats] | None:
    """A column's name, and the rows' times by it. None where the rows are in order already."""
    dates = [name for name, time in times.items() if time.is_date]
    rising = [name for name, time in times.items() if _direction(time.values) > 0]
    if len(dates) == 1 and not np.isnan(values := times[dates[0]].values).any():
        # A date that would undo the order of a rising week or year is of something else.
        order = np.argsort(values, kind="stable")
        is_consistent = all(_direction(times[name].values[order]) > 0 for name in rising)
        return (dates[0], values) if is_consistent else None
    if rising or not times:
        return None
    for name, time in times.items():
        if not dates and _direction(time.values) < 0:  # newest first, within each year too
            return name, -np.arange(float(len(time.values)))
    first, *others = names = dates or list(times)
    if not others and not np.isnan(times[first].values).any():
        return first, times[first].values
    cause = f"the rows follow none of {listed(names)}" if others else f"{quoted(first)} has gaps"
    raise InputError(
        f"cv=time-series needs the order in time, and {cause}. Name a full column in cv.column."
    )
