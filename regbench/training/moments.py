"""Means and covariances of rows: all that a squared loss needs, and they add up across folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices, Matrix
from regbench.compiled import kernel
from regbench.linalg.dense import submatrix
from regbench.objective.path import Path
from regbench.training.scaling import Centre, centre


@dataclass(frozen=True)
class Moments:
    """Of the features, and in the last place, the target."""

    weight: float
    centre: Centre
    covariance: Floats

    @staticmethod
    def of(X: Matrix, rows: Indices, y: Floats, weights: Floats) -> Moments:
        """Of these rows of X, whose targets and weights are given."""
        shares = weights / weights.sum()
        design, middle, _ = centre(X, rows, shares)
        target, y_middle, y_variance = centre(y[:, np.newaxis], np.arange(len(y)), shares)
        covariance = np.empty((X.shape[1] + 1,) * 2)
        covariance[:-1, :-1] = design.gram()
        covariance[-1, :-1] = covariance[:-1, -1] = design.correlate(shares * target.dense()[:, 0])
        covariance[-1, -1] = y_variance[0]
        anchors = np.concatenate([middle.anchors, y_middle.anchors])
        shifts = np.concatenate([middle.shifts, y_middle.shifts])
        return Moments(weights.sum(), Centre(anchors, shifts), covariance)

    @staticmethod
    def pooled(parts: Sequence[Moments]) -> Moments:
        """Only sums of squares are added, so nothing cancels and constants stay constant."""
        if len(parts) == 1:
            return parts[0]
        weights = np.array([part.weight for part in parts])
        shares = weights / weights.sum()
        first = parts[0].centre
        distances = np.array([part.centre.minus(first) for part in parts])
        shift = shares @ distances
        between = distances - shift
        covariance = (between.T * shares) @ between
        padded = np.append(shares, [0, 0])
        for i in range(0, len(parts), 3):  # three to each pass over the total
            three = (parts[min(i + k, len(parts) - 1)].covariance.ravel() for k in range(3))
            _accumulate(covariance.ravel(), padded[i : i + 3], *three)
        return Moments(weights.sum(), Centre(first.anchors, first.shifts + shift), covariance)

    def imputed(self, gappy: Indices, changes: Floats) -> Moments:
        """Fold away the columns that mark gaps, after adding `changes` to the gaps' values.

        The marks, one for each of the `gappy` features, stand between features and target.
        """
        marks = len(self.covariance) - 1 - len(gappy) + np.arange(len(gappy))
        kept = np.append(np.arange(marks[0]), -1)
        covariance, shifts = self.covariance.copy(), self.centre.shifts.copy()
        shifts[gappy] += changes * self.centre.means[marks]
        covariance[gappy] += changes[:, np.newaxis] * covariance[marks]
        covariance[:, gappy] += changes * covariance[:, marks]
        # Where the observed values are all equal, the variance has cancelled to rounding error.
        flat = gappy[covariance[gappy, gappy] <= 1e-13 * self.covariance[gappy, gappy]]
        covariance[flat] = covariance[:, flat] = 0
        middle = Centre(self.centre.anchors[kept], shifts[kept])
        return Moments(self.weight, middle, covariance[np.ix_(kept, kept)])

    def gram(self, multipliers: Floats) -> Floats:
        """The covariance of the features, each times its multiplier."""
        gram = np.empty((len(multipliers), len(multipliers)))
        _scale(self.covariance, multipliers, gram)
        return gram

    def mean_squared_error(self, path: Path) -> Floats:
        """On these rows, for fits in the data's units."""
        used = np.append(path.support, -1)
        contrasts = np.hstack([path.coefs[:, 0], np.full((len(path), 1), -1.0)])
        variance = np.vecdot(contrasts @ submatrix(self.covariance, used), contrasts)
        bias = contrasts @ self.centre.means[used] + path.intercepts[:, 0]
        return variance.clip(min=0) + np.square(bias)


@kernel
def _accumulate(total: Floats, shares: Floats, a: Floats, b: Floats, c: Floats) -> None:
    for i in range(len(total)):
        total[i] += shares[0] * a[i] + shares[1] * b[i] + shares[2] * c[i]


@kernel
def _scale(square: Floats, multipliers: Floats, out: Floats) -> None:
    for i in range(len(multipliers)):
        source, target, own = square[i], out[i], multipliers[i]
        for j in range(len(multipliers)):
            target[j] = source[j] * (own * multipliers[j])
