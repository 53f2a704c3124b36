"""The one rule by which solvers choose coordinates to work on.

A zero coefficient meets its KKT condition while |gradient| ≤ λ a f. The ratio of the two sides
ranks the candidates, and each solver takes those above a bar of its own: a lower bar makes each
step dearer, and a higher one more often leaves out a coordinate that has to move.
"""

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel

NO_FITS = np.empty((0, 0, 0))


@kernel
def kkt_ratios(coefs: Floats, gradients: Floats, rates: Floats, factors: Floats) -> Floats:
    """Each coordinate's largest ratio over several fits, of shape (outputs, features).

    It is infinite where the coordinate has no L1 penalty, or is non-zero in any of `coefs`.
    """
    ratios = np.zeros(gradients.shape[1:])
    for k in range(len(ratios)):
        for fit in range(len(gradients)):
            if rates[fit, 0] == 0:
                ratios[k].fill(np.inf)
                break
            inverse = 1 / rates[fit, 0]
            for j in range(len(factors)):
                ratios[k, j] = max(abs(gradients[fit, k, j]) * inverse, ratios[k, j])
        for j in range(len(factors)):
            ratios[k, j] = ratios[k, j] / factors[j] if factors[j] else np.inf
        for fit in range(len(coefs)):
            for j in range(len(factors)):
                ratios[k, j] = np.inf if coefs[fit, k, j] != 0 else ratios[k, j]
    return ratios
