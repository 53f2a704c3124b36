"""Which column orders a table's rows in time, when `cv.column` names none."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.data.tables.words import listed, quoted
from regbench.errors import InputError

_FEWEST_SORTED = 10  # times; fewer may be in order by chance, or be mere batches


class Time(NamedTuple):
    values: Floats
    is_date: bool  # or else numbers that fall down the rows, under a name such as year


def is_sorted(time: Time) -> bool:
    """Whether dates run one way down the rows."""
    steps = np.diff(time.values[~np.isnan(time.values)])
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    return bool(time.is_date and is_monotone and np.count_nonzero(steps) + 1 >= _FEWEST_SORTED)


def time_column(times: Mapping[str, Time]) -> str | None:
    """None where the order of the rows is the order in time."""
    names = [name for name, time in times.items() if time.is_date] or list(times)
    if len(names) == 1 and not np.isnan(times[names[0]].values).any():
        return names[0]
    known = (times[name].values[~np.isnan(times[name].values)] for name in names)
    if not names or any(np.ptp(values) and (np.diff(values) >= 0).all() for values in known):
        return None
    if len(names) == 1:
        raise InputError(
            f"cv=time-series orders the rows by {quoted(names[0])}, which has gaps. "
            "Fill them in, or name another column in cv.column."
        )
    raise InputError(
        f"cv=time-series needs the order in time, and the rows follow none of {listed(names)} "
        "forwards. Name one in cv.column."
    )
