"""The step and the stopping rule of coordinate descent, on rows or on a Hessian."""

import numpy as np

from regbench.compiled import routine
from regbench.linalg.lane_math import Lanes
from regbench.penalties.elastic_net import coordinate_minimum

TINY = 1e-300
_NEGLIGIBLE_SWEEP = 1e-31  # the square of rounding error


@routine
def inverse_curvature(hessian_diagonal: Lanes, l2: Lanes) -> Lanes:
    return 1 / (hessian_diagonal + l2 + TINY)


@routine
def coordinate_update(
    coef: Lanes, gradient: Lanes, hessian_diagonal: Lanes, l1: Lanes, inverse: Lanes
) -> Lanes:
    """The coefficient's optimum with the others held. `inverse` is its `inverse_curvature`."""
    return coordinate_minimum(hessian_diagonal * coef - gradient, l1, inverse)


@routine
def has_converged(change: Lanes, first_change: Lanes, share: Lanes) -> bool:
    """As in glmnet, a sweep's change is its squared moves, weighted by the Hessian's diagonal."""
    return not np.any(change > share * share * first_change + _NEGLIGIBLE_SWEEP)
