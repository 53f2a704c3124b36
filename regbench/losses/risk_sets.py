"""Which rows are at risk at each event, for Efron's ties and weights as R's survival has them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices


def signed_times(times: Floats, is_event: np.ndarray) -> Floats:
    """One number a row. A time of 0 keeps its sign too."""
    return np.copysign(times, np.where(is_event, 1.0, -1.0))


def has_event(y: Floats) -> NDArray[np.bool_]:
    return ~np.signbit(y)


class RiskSets(NamedTuple):
    """With the latest time first, the rows at risk at an event are a prefix of `order`."""

    order: Indices
    weights: Floats  # in that order
    # For each time of an event: where its events begin and end, and their total weight.
    starts: Indices
    ends: Indices
    totals: Floats
    saturated: float  # minus the log partial likelihood of a perfect fit

    @staticmethod
    def of(y: Floats, weights: Floats) -> RiskSets:
        # A row that is censored at an event's time was still at risk then.
        order = np.lexsort((has_event(y), -np.abs(y)))
        y, weights = y[order], weights[order]
        events = np.flatnonzero(has_event(y))
        firsts = np.flatnonzero(np.diff(y[events], prepend=np.inf))
        sizes, starts = np.diff(firsts, append=len(events)), events[firsts]
        ties = np.arange(len(sizes)).repeat(sizes)
        totals = np.bincount(ties, weights[events]).astype(float)
        left = totals[ties] * (1 - (events - starts[ties]) / sizes[ties])
        saturated = float((totals / sizes)[ties] @ np.log(left))
        return RiskSets(order, weights, starts, starts + sizes, totals, saturated)
