"""Bins of held-out predictions, each large enough that no row can be read from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.features.rounding import FEWEST_ROWS


@dataclass(frozen=True)
class Binning:
    """Predictions in the rising order of a key. A bin is given by the position where it starts."""

    keys: Floats
    weights: Floats
    rows: Indices | None  # equal for the predictions of one row; None if each row has only one

    def at_quantiles(self, count: int, weights: Floats | None = None) -> Floats:
        """The keys that cut it into so many parts of equal weight."""
        total = np.cumsum(self.weights if weights is None else weights)
        return self.keys[np.searchsorted(total, total[-1] * np.arange(1, count) / count)]

    def starts(self, cuts: Floats, fewest: float = FEWEST_ROWS) -> Indices:
        """Bins that end at these keys, joined until each is large enough. There may be none.

        Equal keys stay together, or the order of the table would show as a pattern.
        """
        size = len(self.keys)
        edges = [0]
        for end in np.union1d(np.searchsorted(self.keys, cuts, side="right"), size).tolist():
            if end > edges[-1] and self._holds(edges[-1], end, fewest):
                edges.append(end)
        while edges and not self._holds(edges[-1], size, fewest):
            edges.pop()
        return np.array(edges, np.intp)

    def sums(self, values: Floats | float, starts: Indices) -> Floats:
        return np.add.reduceat(self.weights * values, starts)

    def means(self, values: Floats, starts: Indices) -> Floats:
        return self.sums(values, starts) / self.sums(1.0, starts)

    def sds(self, values: Floats, starts: Indices) -> Floats:
        centres = np.repeat(self.means(values, starts), np.diff(starts, append=len(values)))
        return np.sqrt(self.means(np.square(values - centres), starts))

    def effective_rows(self, start: int, end: int) -> float:
        """Kish's count. A row that outweighs the others would be their mean, and counts as one."""
        weights = self._relative_weights[start:end]
        if self.rows is not None:
            rows = np.unique(self.rows[start:end], return_inverse=True)[1]
            weights = np.bincount(rows, weights).astype(float)
        return float(weights.sum() ** 2 / max(float(weights @ weights), np.finfo(float).tiny))

    @cached_property
    def _relative_weights(self) -> Floats:
        return self.weights / self.weights.max()

    def _holds(self, start: int, end: int, fewest: float) -> bool:
        return self.effective_rows(start, end) >= fewest - 1e-9
