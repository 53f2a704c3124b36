"""From arrays to a `Sample`, or to the reason that they cannot be fitted."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.losses.base import Loss
from regbench.training.sample import Sample

_LARGEST = 1e150  # the square of anything larger overflows
_LARGEST_LOG = 100


def make_sample(
    X: Matrix,
    y: Floats,
    weights: Floats | None,
    loss: Loss,
    names: Sequence[str],
    standardize: bool,
    offsets: Floats | None = None,
) -> Sample:
    X = canonical(X)
    y = np.ascontiguousarray(y, float)
    weights = np.ones(len(y)) if weights is None else np.ascontiguousarray(weights, float)
    if not X.shape[1]:
        raise InputError("There are no features to fit. Keep a column besides the target.")
    if not (np.abs(y) < _LARGEST).all():
        raise InputError("The target holds NaN, infinity or a huge value. Drop those rows.")
    if 0 < np.ptp(y) < 1 / _LARGEST:
        raise InputError(f"The target varies by less than {1 / _LARGEST:g}. Use smaller units.")
    if not ((weights >= 0) & (weights < _LARGEST)).all():
        raise InputError("Weights must be finite and not negative. Mend or drop those rows.")
    if not weights.any():
        raise InputError("The weights are all zero, so no row counts. Give some rows weight.")
    if offsets is not None:
        offsets = np.ascontiguousarray(np.where(weights > 0, offsets, 0), float)
        if not (np.abs(offsets) < (_LARGEST_LOG if loss.has_log_link else _LARGEST)).all():
            raise InputError(
                "An offset is missing or huge. It joins the score as it is, so under a log link it "
                "is a logarithm: give the amount itself as an exposure."
            )
    return Sample(
        X, y, weights, loss, standardize, gappy_features(X, names), names, offsets=offsets
    )


def canonical(X: Matrix) -> Matrix:
    if isinstance(X, np.ndarray):
        return np.ascontiguousarray(X, float)
    X = sparse.csr_array(X, dtype=float)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def gappy_features(X: Matrix, names: Sequence[str]) -> Indices:
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    with np.errstate(all="ignore"):
        if values @ values < _LARGEST**2:  # one quick pass clears most data
            return np.empty(0, np.intp)

    def features_where(found: np.ndarray) -> Indices:
        if isinstance(X, np.ndarray):
            return np.flatnonzero(found.reshape(X.shape).any(axis=0))
        return np.unique(X.indices[found]).astype(np.intp)

    for feature in features_where((values >= _LARGEST) | (values <= -_LARGEST)):
        raise InputError(
            f"Column {names[feature]!r} holds infinity, or a value past {_LARGEST:g}. "
            "Mend those cells, or drop the column."
        )
    return features_where(np.isnan(values))
