"""A level that training never saw. The levels' training shares stand in, as a mean does."""

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.features.rows import MOST_CELLS


def new_level_effects(coefs: Floats, one_hot: Indices, means: Floats, columns: Indices) -> Floats:
    """What a new level of each of these text columns adds to a score, along the last axis.

    For each coefficient, `one_hot` has its text column, and `means` its level's share.
    """
    return coefs @ ((one_hot == columns[:, np.newaxis]) * means).T


def with_level_shares(X: Matrix, one_hot: Indices, means: Floats) -> Matrix:
    """X with the shares in place of each new level, for a recipe, whose effect is not linear."""
    levels = np.flatnonzero(is_level := one_hot >= 0)
    columns, column_of = np.unique(one_hot[levels], return_inverse=True)
    shares = sparse.csr_array((means[levels], (column_of, levels)), (len(columns), len(means)))
    is_new = X[:, levels] @ (shares[:, levels] > 0).T.toarray() == 0
    if not is_new.any():
        return X
    if is_new.sum(axis=0) @ np.bincount(column_of) > MOST_CELLS:
        raise InputError("Too many rows have a level that training lacks. Merge the rare levels.")
    return X * ~(is_level & (means == 0)) + sparse.csr_array(is_new) @ shares
