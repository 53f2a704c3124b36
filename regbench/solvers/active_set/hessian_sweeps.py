"""Coordinate descent on a dense Hessian, for eight λ at once."""

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel
from regbench.linalg.lanes import (
    IN_REGISTERS,
    any_above,
    blank,
    each,
    load,
    packed,
    registers,
    store,
    unpack,
)
from regbench.solvers.cd.row_model import yield_of
from regbench.solvers.cd.sweeps import shrunk

_SHARE = 0.02  # of the first sweep's moves. The model is too rough to be solved more closely


@kernel
def sweep(hessian: Floats, slopes: Floats, points: Floats, rates: Floats, factors: Floats) -> bool:
    """Move `points`, where the model has these slopes, if they soon come to rest."""
    size, gradients, current, both = len(factors), packed(slopes), packed(points), packed(rates)
    moves, tile, goal = blank(size), registers(), each(0.0)
    # As many as a direct solve would cost, which is more where the ridge term moves with λ.
    for count in range((20 + size // 16) * (2 if rates[0, 1] else 1)):
        total = each(0.0)
        for first in range(0, size, IN_REGISTERS):  # one reading of the moves serves several rows
            for r in range(IN_REGISTERS):
                store(tile, r, each(0.0))
            for other in range(size):
                moved = load(moves, other)
                for r in range(IN_REGISTERS):
                    entry = each(hessian[np.uint64(min(first + r, size - 1)), np.uint64(other)])
                    store(tile, r, load(tile, r) + entry * moved)
            for r in range(min(IN_REGISTERS, size - first)):
                j = first + r
                old, stiffness = load(current, j), each(hessian[j, j])
                gradient = load(gradients, j) + load(tile, r)
                new = shrunk(stiffness * old - gradient, load(both, 0) * each(factors[j]))
                new = new * yield_of(stiffness, load(both, 1) * each(factors[j]))
                store(current, j, new)
                store(moves, j, load(moves, j) + (new - old))
                total += (new - old) * (new - old) * stiffness
                for later in range(r + 1, min(IN_REGISTERS, size - first)):
                    pushed = each(hessian[j, first + later]) * (new - old)
                    store(tile, later, load(tile, later) + pushed)
        if count == 0:
            goal = each(_SHARE**2) * total + each(1e-30)
        if not any_above(total, goal):
            unpack(current, points)
            return True
    return False
