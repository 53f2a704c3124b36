"""Cyclic coordinate descent on a dense Hessian (covariance updates), for eight λ at once."""

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel
from regbench.linalg.lanes import IN_REGISTERS, blank, each, load, packed, registers, store, unpack
from regbench.solvers.pathwise.coordinate import coordinate_update, has_converged, inverse_curvature

_SHARE = 0.02  # of the first sweep's moves. Closer solves cost sweeps, and save few Newton steps


@kernel
def sweep(
    hessian: Floats, gradients: Floats, points: Floats, rates: Floats, factors: Floats
) -> bool:
    """Move `points`, where the model has these gradients, if they soon converge."""
    size, at_start, current, both = len(factors), packed(gradients), packed(points), packed(rates)
    moves, tile, first_change = blank(size), registers(), each(0.0)
    # As many as a direct solve would cost, which is more where the ridge term moves with λ.
    for count in range((20 + size // 16) * (2 if rates[0, 1] else 1)):
        change = each(0.0)
        for first in range(0, size, IN_REGISTERS):  # one reading of the moves serves several rows
            for r in range(IN_REGISTERS):
                store(tile, r, 0.0)
            for other in range(size):
                moved = load(moves, other)
                for r in range(IN_REGISTERS):
                    entry = hessian[np.uint64(min(first + r, size - 1)), np.uint64(other)]
                    store(tile, r, load(tile, r) + entry * moved)
            for r in range(min(IN_REGISTERS, size - first)):
                j = first + r
                old, diagonal = load(current, j), each(hessian[j, j])
                gradient, l1 = load(at_start, j) + load(tile, r), load(both, 0) * factors[j]
                inverse = inverse_curvature(diagonal, load(both, 1) * factors[j])
                new = coordinate_update(old, gradient, diagonal, l1, inverse)
                store(current, j, new)
                store(moves, j, load(moves, j) + (new - old))
                change += (new - old) * (new - old) * diagonal
                for later in range(r + 1, min(IN_REGISTERS, size - first)):
                    store(tile, later, load(tile, later) + hessian[j, first + later] * (new - old))
        first_change = first_change if count else change
        if has_converged(change, first_change, each(_SHARE)):
            unpack(current, points)
            return True
    return False
