"""Training rows, as recipes and models receive them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.errors import InputError
from regbench.losses.base import Loss

MOST_CELLS = 50_000_000  # that sparse data is filled out to, in each fold: 400 MB


@dataclass(frozen=True)
class TrainingRows:
    """The rows that something may learn from. The rows that it will predict are never among them.

    Attributes
    ----------
    X : ndarray or scipy.sparse.csr_array of shape (rows, features)
        In the data's own units, with text as 0/1 levels. NaN is a missing value.
    y : ndarray of shape (rows,)
        Numbers, or the positions of classes, every one of which is present.
    weights : ndarray of shape (rows,)
        All above 0.
    feature_names : sequence of str
    loss : Loss
        By which predictions will be scored. For classes, `loss.classes` has their names.
    """

    X: Matrix
    y: Floats
    weights: Floats
    feature_names: Sequence[str]
    loss: Loss


def as_taken_by(part: Any, X: Matrix) -> Matrix:
    """Dense, unless the recipe or model `takes_sparse`."""
    if part.takes_sparse or isinstance(X, np.ndarray):
        return X
    if X.shape[0] * X.shape[1] > MOST_CELLS:
        raise InputError(
            f"The data is sparse, and at {X.shape[0]:,} × {X.shape[1]:,} too large to make dense "
            f"for {type(part).__name__}. If it can take a CSR matrix, set takes_sparse = True."
        )
    return X.toarray()
