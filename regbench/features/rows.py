"""Training rows, as recipes and models receive them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.errors import InputError
from regbench.losses.base import Loss
from regbench.plugins import is_built_in
from regbench.schema import Encoding

MOST_CELLS = 50_000_000  # that sparse data is filled out to, in each fold: 400 MB
MOST_ADDED = 2000  # features. Past this, a path takes minutes
_ADDED_CELLS = 20_000_000  # 160 MB, of which each fold under way holds about three copies
_FEWEST_ADDED = 100
_FEWER = "Leave out columns with many levels, or use another model."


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
    encoding : Encoding or None
        For a table, how its columns became X. None once a recipe has made the features.
    room : int
        How many dense features a recipe can add before the job's memory grows unduly.
    offsets : ndarray of shape (rows,) or None
        What joins each row's score. A model is given rates in their place.
    """

    X: Matrix
    y: Floats
    weights: Floats
    feature_names: Sequence[str]
    loss: Loss
    encoding: Encoding | None = None
    room: int = MOST_ADDED
    offsets: Floats | None = None


def room_for(n_rows: int) -> int:
    return min(max(_ADDED_CELLS // n_rows, _FEWEST_ADDED), MOST_ADDED)


def as_taken_by(part: Any, X: Matrix, name: str = "") -> Matrix:
    """Dense, unless the recipe or model `takes_sparse`."""
    if part.takes_sparse or isinstance(X, np.ndarray):
        return X
    if X.shape[0] * X.shape[1] > MOST_CELLS:
        is_own = not (name or is_built_in(type(part)))
        remedy = "If it can take a CSR matrix, set takes_sparse = True." if is_own else _FEWER
        raise InputError(
            f"The data is sparse, and at {X.shape[0]:,} × {X.shape[1]:,} too large to make dense "
            f"for {name or type(part).__name__}. {remedy}"
        )
    return X.toarray()
