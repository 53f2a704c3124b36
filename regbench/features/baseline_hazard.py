"""The cumulative hazard of a row whose relative risk is 1, from which survival is predicted."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.features.rounding import FEWEST_ROWS, roundest
from regbench.losses.risk_sets import has_event

_MOST_KNOTS = 200


@dataclass(frozen=True)
class BaselineHazard:
    """It is linear between its times, and unknown past the last."""

    times: Floats
    values: Floats

    @staticmethod
    def of_steps(times: Floats, steps: Floats, end: float) -> BaselineHazard:
        values = np.append(0, steps.cumsum())
        corners = np.column_stack([np.nextafter(times, -np.inf), times]).ravel()
        return BaselineHazard(np.append(corners, end), values.repeat(2)[1:])

    def rounded(self, y: Floats) -> BaselineHazard:
        """The same at round times with several events between them, so as to keep no row's own.
        A time that so many events share keeps its step."""
        times, places = np.unique(np.abs(y), return_inverse=True)
        counts = np.bincount(places[has_event(y)], minlength=len(times))
        n_left, n_since = int(counts.sum()), 0
        size = max(FEWEST_ROWS, n_left // _MOST_KNOTS)
        knots = [
            roundest(np.nextafter(end, np.inf), 1.1 * end)
            for end in (times[counts > 0][-1], times[-1])
        ]
        for time, later, count in zip(
            times, np.append(times[1:], np.inf), counts.tolist(), strict=True
        ):
            n_left, n_since = n_left - count, n_since + count
            if count >= size:
                knots, n_since = [*knots, np.nextafter(time, -np.inf), time], 0
            elif n_since >= size and n_left >= FEWEST_ROWS:
                knots.append(roundest(np.nextafter(time, later), np.nextafter(later, time)))
                n_since = 0
        kept = np.unique(knots)
        values = np.interp(kept, self.times, self.values)
        if kept[0] <= 0:
            return BaselineHazard(kept, values)
        return BaselineHazard(np.append(0, kept), np.append(0, values))

    def survival(self, risks: Floats, times: Floats) -> Floats:
        """Of shape (rows, times)."""
        return np.exp(-np.outer(risks, np.interp(times, self.times, self.values, right=np.nan)))
