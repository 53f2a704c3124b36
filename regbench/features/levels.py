"""A level that training never saw. The levels' training shares stand in, as a mean does."""

import numpy as np

from regbench.arrays import Floats, Indices


def new_level_effects(coefs: Floats, one_hot: Indices, means: Floats, columns: Indices) -> Floats:
    """What a new level of each of these text columns adds to a score, along the last axis.

    For each coefficient, `one_hot` has its text column, and `means` its level's share.
    """
    return coefs @ ((one_hot == columns[:, np.newaxis]) * means).T
