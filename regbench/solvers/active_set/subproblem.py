"""The optimum among the active coefficients, whose signs are fixed until they reach zero."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg import cholesky
from regbench.linalg.dense import dot

_INEXACT = 0.3  # of the residual. A tighter first solve is wasted if a coefficient blocks the step


@routine
def solve_on_active_set(
    upper: Floats,
    active: Indices,
    size: int,
    coef: Floats,
    signs: Floats,
    residual: Floats,
    factors: Floats,
    l1: float,
    surplus: float,
    accuracy: float,
) -> int:
    """Move to the active set's optimum, dropping those that reach zero. Returns its new size."""
    goal = accuracy**2 * dot(residual[:size], residual[:size])
    is_inexact = size > cholesky.SMALL  # a step that may be cut short is not worth solving closely
    while size:
        left = dot(residual[:size], residual[:size])
        enough = max(goal, _INEXACT**2 * left * is_inexact)
        step, rest = _newton_step(upper, active, size, residual, factors, surplus, enough)
        share, blocking = 1.0, -1
        for i in range(size):
            j = active[i]
            if l1 * factors[j] > 0 and signs[j] * (coef[j] + share * step[i]) < 0:
                share, blocking = -coef[j] / step[i], i
        for i in range(size):
            coef[active[i]] += share * step[i]
            residual[i] = (1 - share) * residual[i] + share * rest[i]
        if blocking < 0 and (not is_inexact or dot(rest, rest) <= goal):
            break
        is_inexact = blocking >= 0 and size > cholesky.SMALL
        if blocking < 0:
            continue
        coef[active[blocking]] = 0.0
        for i in range(size - 1, -1, -1):
            j = active[i]
            if l1 * factors[j] > 0 and signs[j] * coef[j] <= 0 and signs[j] * step[i] < 0:
                coef[j] = signs[j] = 0.0
                cholesky.remove(upper, active, size, i)
                cholesky.shift_left(residual[i:size])
                size -= 1
    return size


@routine
def _newton_step(
    upper: Floats,
    active: Indices,
    size: int,
    residual: Floats,
    factors: Floats,
    surplus: float,
    goal: float,
) -> tuple[Floats, Floats]:
    """Solve (RᵀR − surplus × diag(factors)) step = residual. Returns the step, and what it leaves.

    With no surplus in the factor's ridge that is one solve. Otherwise the factor preconditions
    conjugate gradients, which need no product with the Hessian: RᵀR × direction is carried along.
    """
    direction = residual[:size].copy()
    cholesky.solve_in_place(upper, size, direction)
    if surplus == 0:
        return direction, np.zeros(size)
    step, rest, image = np.zeros(size), residual[:size].copy(), residual[:size].copy()
    product, solved = np.empty(size), np.empty(size)
    rho = dot(rest, direction)
    for _ in range(30):
        if rho <= 0:
            break
        for i in range(size):
            product[i] = image[i] - surplus * factors[active[i]] * direction[i]
        length = rho / dot(direction, product)
        for i in range(size):
            step[i] += length * direction[i]
            rest[i] -= length * product[i]
            solved[i] = rest[i]
        if dot(rest, rest) <= goal:
            break
        cholesky.solve_in_place(upper, size, solved)
        ratio = dot(rest, solved) / rho
        rho *= ratio
        for i in range(size):
            direction[i] = solved[i] + ratio * direction[i]
            image[i] = rest[i] + ratio * image[i]
    return step, rest
