"""Paired comparison of methods that met the same data and the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from regbench.arrays import Floats
from regbench.result import FoldScore

LEVEL = 0.05  # the chance of calling any difference clear when there is none
# Two solvers of one problem can differ by this share of the error, however consistently: a gap of
# 1e-6 holds the coefficients only to about its square root.
NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class PairedLosses:
    """Held-out losses with one row a method and one column a draw or a fold."""

    losses: Floats
    weights: Floats  # of the columns, with mean 1
    overlap: float  # what sharing training rows adds to the variance of a mean, as a share of s²

    @classmethod
    def of_draws(cls, losses: Sequence[Sequence[float]]) -> PairedLosses:
        """Independent datasets, for which this is the plain paired t-test."""
        table = np.array(losses, dtype=float)
        return cls(table, np.ones(table.shape[1]), overlap=0.0)

    @classmethod
    @np.errstate(over="ignore")
    def of_folds(
        cls, scores: Sequence[Sequence[FoldScore]], reshuffled: bool = True
    ) -> PairedLosses:
        """Folds of one table. Reshuffling it brings no new rows, so the variance of the mean is
        Nadeau and Bengio's (1/(KR) + n_test/n_train) s², which never falls to zero.

        A fold that comes up again counts once. Unless folds are reshuffled, its number tells that;
        if they are, its losses do (a few large groups are dealt the same way under any seed).
        """
        folds = scores[0]
        losses = np.array([[fold.loss for fold in method] for method in scores])
        weights = np.array([fold.weight for fold in folds])
        marks = losses.astype(np.float32) if reshuffled else np.array([[f.fold for f in folds]])
        _, same = np.unique(marks, axis=1, return_inverse=True)
        totals = np.bincount(same, weights)
        merged = np.array([np.bincount(same, weights * method) for method in losses]) / totals
        overlap = sum(fold.n_test for fold in folds) / sum(fold.n_train for fold in folds)
        return cls(merged, totals / totals.mean(), overlap)


@dataclass(frozen=True)
class Difference:
    """One method's loss minus another's."""

    mean: float
    low: float
    high: float
    p_value: float  # after Holm's correction
    clear: bool


@np.errstate(all="ignore")  # equal methods have no variance, and a diverged one has too much
def differences_from(reference: int, paired: PairedLosses) -> dict[int, Difference]:
    """Each other method against the reference, by row.

    Holm's correction covers every pair, not only those returned, since the reference is usually
    the method that looked best. Each interval has the level at which Holm's procedure tested its
    pair, so it leaves out zero exactly when the p-value is below `LEVEL`.
    """
    n_methods, n_columns = paired.losses.shape
    if n_methods < 2 or n_columns < 2:
        return {}
    means = paired.losses @ paired.weights / n_columns
    deviations = (paired.losses - means[:, np.newaxis]) * paired.weights
    squares = np.array([((deviations - row) ** 2).sum(axis=1) for row in deviations])
    first, second = np.triu_indices(n_methods, 1)
    dof = n_columns - 1
    errors = np.sqrt((1 / n_columns + paired.overlap) * squares[first, second] / dof)
    gaps = np.abs(means[first] - means[second])
    raw = np.where(gaps > 0, 2 * stdtr(dof, -gaps / errors), 1.0)
    p_values, levels = holm(raw)

    differences = {}
    for pair in np.flatnonzero((first == reference) | (second == reference)):
        other = int(first[pair] + second[pair] - reference)
        mean = float(means[other] - means[reference])
        margin = float(errors[pair] * stdtrit(dof, 1 - levels[pair] / 2))
        clear = bool(p_values[pair] < LEVEL and abs(mean) > NEGLIGIBLE * means[reference])
        differences[other] = Difference(
            mean, mean - margin, mean + margin, float(p_values[pair]), clear
        )
    return differences


def is_lower(loss: float, other: float) -> bool:
    """By more than two solvers of one problem could differ."""
    return loss < (1 - NEGLIGIBLE) * other


def baseline_difference(folds: Sequence[FoldScore], row_error: float) -> Difference | None:
    """The baseline's loss minus a method's, on one table.

    Five folds are too few to show even a plain gain. So where rows are independent, `row_error` is
    the standard error of their paired differences. Where it is NaN, the folds are paired instead.
    """
    if np.isnan(row_error):
        baseline = [fold.of_baseline for fold in folds]
        return differences_from(0, PairedLosses.of_folds([folds, baseline])).get(1)
    pairs, weights = [(f.loss, f.baseline_loss) for f in folds], [f.weight for f in folds]
    own, other = np.average(pairs, axis=0, weights=weights)
    dof = folds[0].n_train + folds[0].n_test - 1
    mean, margin = float(other - own), row_error * stdtrit(dof, 1 - LEVEL / 2)
    p_value = float(2 * stdtr(dof, -abs(mean) / row_error)) if row_error else float(not mean)
    clear = p_value < LEVEL and abs(mean) > NEGLIGIBLE * own
    return Difference(mean, mean - margin, mean + margin, p_value, bool(clear))


def holm(p_values: Floats) -> tuple[Floats, Floats]:
    """Corrected p-values, and the level that each hypothesis was held to."""
    order = np.argsort(p_values)
    still_open = np.arange(len(order), 0, -1)
    corrected = np.minimum(np.maximum.accumulate(still_open * p_values[order]), 1)
    # The procedure stops at its first failure, and so do the levels.
    levels = LEVEL / np.maximum(still_open, np.sum(corrected >= LEVEL))
    ranks = np.argsort(order)
    return corrected[ranks], levels[ranks]
