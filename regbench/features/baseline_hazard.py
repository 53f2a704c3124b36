"""The cumulative hazard of a row whose relative risk is 1, from which survival is predicted."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.features.rounding import FEWEST_ROWS, roundest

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

    def rounded(self, event_times: Floats) -> BaselineHazard:
        """The same at round times with several events between them, so as to keep no row's own."""
        times, counts = np.unique(event_times, return_counts=True)
        size = max(FEWEST_ROWS, len(event_times) // _MOST_KNOTS)
        knots, n_left, n_since = [0.0], len(event_times), 0
        for time, later, count in zip(times, times[1:], counts, strict=False):
            n_left, n_since = n_left - count, n_since + count
            if n_since >= size and n_left >= FEWEST_ROWS:
                knots.append(roundest(time, np.nextafter(later, 0)))
                n_since = 0
        knots = sorted({*knots, *(roundest(end, 1.1 * end) for end in (times[-1], self.times[-1]))})
        values = np.interp(knots, self.times, self.values)
        if np.count_nonzero(event_times == 0) < FEWEST_ROWS:
            values[0] = 0
        return BaselineHazard(np.array(knots), values)

    def survival(self, risks: Floats, times: Floats) -> Floats:
        """Of shape (rows, times)."""
        return np.exp(-np.outer(risks, np.interp(times, self.times, self.values, right=np.nan)))
