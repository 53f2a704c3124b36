"""The optimum among the active coefficients, whose signs are fixed until they reach zero."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg import cholesky as factor
from regbench.linalg.dense import dot

_ROUGH = 0.3  # the share of the residual that a first try at a step may leave


@routine
def settle(
    upper: Floats,
    members: Indices,
    size: int,
    coef: Floats,
    signs: Floats,
    residual: Floats,
    factors: Floats,
    l1: float,
    surplus: float,
    accuracy: float,
) -> int:
    """Move to the members' optimum, dropping those that reach zero. Returns how many are left."""
    goal = accuracy**2 * dot(residual[:size], residual[:size])
    is_rough = size > factor.SMALL  # a step that may be cut short is not worth solving closely
    while size:
        left = dot(residual[:size], residual[:size])
        enough = max(goal, _ROUGH**2 * left * is_rough)
        step, rest = _newton_step(upper, members, size, residual, factors, surplus, enough)
        share, blocker = 1.0, -1
        for i in range(size):
            j = members[i]
            if l1 * factors[j] > 0 and signs[j] * (coef[j] + share * step[i]) < 0:
                share, blocker = -coef[j] / step[i], i
        for i in range(size):
            coef[members[i]] += share * step[i]
            residual[i] = (1 - share) * residual[i] + share * rest[i]
        if blocker < 0 and (not is_rough or dot(rest, rest) <= goal):
            break
        is_rough = blocker >= 0 and size > factor.SMALL
        if blocker < 0:
            continue
        coef[members[blocker]] = 0.0
        for i in range(size - 1, -1, -1):
            j = members[i]
            if l1 * factors[j] > 0 and signs[j] * coef[j] <= 0 and signs[j] * step[i] < 0:
                coef[j] = signs[j] = 0.0
                factor.remove(upper, members, size, i)
                factor.shift_left(residual[i:size])
                size -= 1
    return size


@routine
def _newton_step(
    upper: Floats,
    members: Indices,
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
    factor.solve_in_place(upper, size, direction)
    if surplus == 0:
        return direction, np.zeros(size)
    step, rest, image = np.zeros(size), residual[:size].copy(), residual[:size].copy()
    product, solved = np.empty(size), np.empty(size)
    progress = dot(rest, direction)
    for _ in range(30):
        if progress <= 0:
            break
        for i in range(size):
            product[i] = image[i] - surplus * factors[members[i]] * direction[i]
        length = progress / dot(direction, product)
        for i in range(size):
            step[i] += length * direction[i]
            rest[i] -= length * product[i]
            solved[i] = rest[i]
        if dot(rest, rest) <= goal:
            break
        factor.solve_in_place(upper, size, solved)
        ratio = dot(rest, solved) / progress
        progress *= ratio
        for i in range(size):
            direction[i] = solved[i] + ratio * direction[i]
            image[i] = rest[i] + ratio * image[i]
    return step, rest
