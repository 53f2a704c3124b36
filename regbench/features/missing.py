"""Missing values, which are NaN in X and stand for a training set's mean."""

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Matrix


def filled(X: Matrix, values: Floats) -> Matrix:
    """X with each column's gaps set to its value."""
    if isinstance(X, np.ndarray):
        gaps = np.isnan(X)
        return np.where(gaps, values, X) if gaps.any() else X
    X = sparse.csr_array(X)
    data = np.where(np.isnan(X.data), values[X.indices], X.data)
    return sparse.csr_array((data, X.indices, X.indptr), X.shape)


def gap_marks(X: Matrix) -> Matrix:
    """1 where a value is missing, and 0 elsewhere."""
    if isinstance(X, np.ndarray):
        return np.isnan(X).astype(float)
    marks = X.copy()
    marks.data = np.isnan(X.data).astype(float)
    marks.eliminate_zeros()
    return marks


def observed_means(X: Matrix, weights: Floats) -> Floats:
    """Each column's weighted mean over the rows that have it; 0 where none does."""
    marks = gap_marks(X)
    seen = weights.sum() - weights @ marks
    totals = weights @ filled(X, np.zeros(X.shape[1]))
    counted = (weights > 0).astype(float)
    return np.divide(totals, seen, out=np.zeros_like(seen), where=counted @ marks < counted.sum())
