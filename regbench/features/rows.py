"""Training rows, as recipes and models receive them."""

from collections.abc import Sequence
from dataclasses import dataclass

from regbench.arrays import Floats, Matrix
from regbench.losses.base import Loss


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
