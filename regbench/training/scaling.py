"""Centring and scaling, learnt from the rows of one training set."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.compiled import kernel
from regbench.objective.design import Design

# A column that varies by less than this share of its mean holds rounding error alone.
ROUNDING = 1e-14


@dataclass(frozen=True)
class Centre:
    """Column means in two parts, whose differences stay exact under a huge common offset."""

    anchors: Floats  # values from the data
    shifts: Floats

    @property
    def means(self) -> Floats:
        return self.anchors + self.shifts

    def minus(self, other: Centre) -> Floats:
        return (self.anchors - other.anchors) + (self.shifts - other.shifts)


@dataclass(frozen=True)
class Scaling:
    """Solvers see (x − mean) × multiplier. A constant column's multiplier is 0."""

    means: Floats
    sds: Floats
    multipliers: Floats

    @staticmethod
    def learn(means: Floats, variances: Floats, standardize: bool) -> Scaling:
        sds = np.sqrt(variances)
        varies = sds > ROUNDING * np.abs(means)
        multipliers = varies / np.where(varies & standardize, sds, 1.0)
        return Scaling(means, sds * varies, multipliers)

    @np.errstate(all="ignore")
    def scaled_bounds(self, bounds: Floats) -> Floats:
        """Rounded inwards, so that coefficients meet them exactly in the data's units too."""
        scaled, inwards = bounds / self.multipliers, np.array([[1.0], [-1.0]])
        is_past = (inwards * (scaled * self.multipliers - bounds) < 0) & (bounds[0] < bounds[1])
        scaled = np.where(is_past, np.nextafter(scaled, inwards * np.inf), scaled)
        return np.where(self.multipliers > 0, scaled, 0.0)


def centre(X: Matrix, rows: Indices, weights: Floats) -> tuple[Design, Centre, Floats]:
    """A centred copy of these rows, its centre and its variances, for weights that sum to 1."""
    if not isinstance(X, np.ndarray):
        return _centre_sparse(sparse.csc_array(X[rows]), weights)
    source = np.ascontiguousarray(X).view()
    source.flags.writeable = False  # one compiled signature for every caller
    matrix, (shifts, variances) = np.empty((len(rows), X.shape[1])), np.zeros((2, X.shape[1]))
    _centre_dense(source, rows, weights, matrix, shifts, variances)
    return Design(matrix, np.zeros_like(shifts), weights), Centre(X[rows[0]], shifts), variances


def standardized(
    X: Matrix, rows: Indices, weights: Floats, standardize: bool
) -> tuple[Design, Scaling]:
    design, middle, variances = centre(X, rows, weights)
    scaling = Scaling.learn(middle.means, variances, standardize)
    matrix = design.matrix
    if not isinstance(matrix, np.ndarray):
        matrix.data *= np.repeat(scaling.multipliers, np.diff(matrix.indptr))
    elif (scaling.multipliers != 1).any():
        matrix *= scaling.multipliers
    return Design(matrix, design.column_means * scaling.multipliers, weights), scaling


@kernel
def _centre_dense(
    X: Floats, rows: Indices, weights: Floats, out: Floats, shifts: Floats, variances: Floats
) -> None:
    n_features, anchors = X.shape[1], X[rows[0]]
    for i in range(len(rows)):
        source, target, weight = X[rows[i]], out[i], weights[i]
        for j in range(n_features):
            target[j] = source[j] - anchors[j]
            shifts[j] += weight * target[j]
    for i in range(len(rows)):
        target, weight = out[i], weights[i]
        for j in range(n_features):
            target[j] -= shifts[j]
            variances[j] += weight * target[j] * target[j]


def _centre_sparse(matrix: sparse.csc_array, weights: Floats) -> tuple[Design, Centre, Floats]:
    n_rows, n_features = matrix.shape
    counts = np.diff(matrix.indptr)
    column = np.repeat(np.arange(n_features), counts)
    # Only a column without zeros can sit on a huge offset, and moving it costs no sparsity.
    is_full = counts == n_rows
    anchors = np.zeros(n_features)
    anchors[is_full] = matrix.data[matrix.indptr[:-1][is_full]]
    matrix.data -= anchors[column]
    shifts = weights @ matrix
    stored = weights[matrix.indices]
    variances = np.bincount(column, stored * np.square(matrix.data - shifts[column]), n_features)
    zero_share = np.where(is_full, 0, 1 - np.bincount(column, stored, n_features)).clip(min=0)
    variances = variances + zero_share * np.square(shifts)
    matrix.data -= (shifts * is_full)[column]
    return Design(matrix, shifts * ~is_full, weights), Centre(anchors, shifts), variances
