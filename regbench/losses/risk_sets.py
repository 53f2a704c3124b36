"""Cox's partial likelihood, with Efron's ties and case weights as in R's survival package.

With the latest time first, the rows at risk at an event are a prefix, so every sum over a risk set
is a cumulative sum. Arrays hold several fits, with rows or events on the last axis.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats


def signed_times(times: Floats, is_event: np.ndarray) -> Floats:
    """One number a row. A time of 0 keeps its sign too."""
    return np.copysign(times, np.where(is_event, 1.0, -1.0))


def has_event(y: Floats) -> NDArray[np.bool_]:
    return ~np.signbit(y)


class Likelihood(NamedTuple):
    """Rows are in the order of their `RiskSets`."""

    losses: Floats  # minus the log partial likelihood, less that of a perfect fit
    risks: Floats  # of each row, up to a factor
    hazards: Floats  # of each event: its step in the cumulative hazard of a risk of 1


class RiskSets:
    def __init__(self, y: Floats, weights: Floats) -> None:
        # A row that is censored at an event's time was still at risk then.
        self.order = np.lexsort((has_event(y), -np.abs(y)))
        self.places = np.argsort(self.order)
        y, self.weights = y[self.order], weights[self.order]
        self.events = np.flatnonzero(has_event(y))
        self.times, own = y[self.events], self.weights[self.events]
        self._tie_starts = np.flatnonzero(np.diff(self.times, prepend=np.inf))
        sizes = np.diff(self._tie_starts, append=len(own))
        self._ties = np.arange(len(sizes)).repeat(sizes)
        # For each event, where the events of its time begin and end among the rows.
        self.firsts = self.events[self._tie_starts].repeat(sizes)
        self._lasts = self.firsts + sizes[self._ties] - 1
        # Efron: the k-th of d tied events has lost k/d of them all from its risk set.
        self._lost = (self.events - self.firsts) / sizes[self._ties]
        totals = np.bincount(self._ties, own)[self._ties]
        self.event_weights = totals / sizes[self._ties]
        self._saturated = self.event_weights @ np.log((1 - self._lost) * totals)
        self._has_ties = len(sizes) < len(own)
        self._n_later_events = np.searchsorted(self._lasts, np.arange(len(y)))

    @np.errstate(all="ignore")  # a diverged fit
    def likelihood(self, scores: Floats) -> Likelihood:
        """Of scores in the rows' own order."""
        scores = scores.take(self.order, axis=-1)
        scores -= scores.max(axis=-1, keepdims=True)
        risks = np.exp(scores)
        sums = np.cumsum(risks * self.weights, axis=-1)
        at_risk = sums.take(self._lasts, axis=-1)
        if self._has_ties:
            survivors = sums.take(self.firsts - 1, axis=-1) * (self.firsts > 0)
            at_risk = (1 - self._lost) * at_risk + self._lost * survivors
        own = scores.take(self.events, axis=-1) @ self.weights[self.events]
        losses = np.log(at_risk) @ self.event_weights - own - self._saturated
        losses = np.where(np.isfinite(losses), losses, np.inf)
        return Likelihood(losses, risks, self.event_weights / at_risk)

    def cumulative(self, hazards: Floats) -> Floats:
        """For each row, the sum of these hazards over the events at which it was at risk."""
        sums = np.zeros((*hazards.shape[:-1], len(self.events) + 1))
        np.cumsum(hazards[..., ::-1], axis=-1, out=sums[..., -2::-1])
        totals = sums.take(self._n_later_events, axis=-1)
        if self._has_ties:
            missed = np.add.reduceat(hazards * self._lost, self._tie_starts, axis=-1)
            totals[..., self.events] -= missed.take(self._ties, axis=-1)
        return totals

    def expected_events(self, risks: Floats, hazards: Floats) -> Floats:
        """In the rows' own order. Less the events seen, they are the loss's gradient."""
        return (risks * self.cumulative(hazards)).take(self.places, axis=-1)
