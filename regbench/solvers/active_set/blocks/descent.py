"""An active-set method for  ½ βᵀHβ − cᵀβ  plus a penalty on blocks, along a path.

The objective is smooth in the active blocks, and nonlinear conjugate gradients (Polak–Ribière)
minimise it there. An updated Cholesky factor of its convex part preconditions them, so correlation
between columns does not slow them. Every step descends: under a concave penalty, each λ ends in the
local minimum that its start leads to.
"""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel_on_demand, routine, whole_number
from regbench.linalg import cholesky
from regbench.linalg.dense import add_multiple, add_rows, dot
from regbench.solvers.active_set.blocks import moves
from regbench.solvers.active_set.blocks.line_search import line_search
from regbench.solvers.active_set.blocks.moves import Blocks
from regbench.solvers.active_set.quadratic import ROUNDING
from regbench.solvers.pathwise.warm_start import secant_step

_COORDINATES_A_STEP = 20  # a new factor costs about as much as one step for each so many
_MAX_STALLS = 12  # steps near rounding error that find no smaller residual


@kernel_on_demand
def minimise_blocks(
    hessian: Floats, linear: Floats, rates: Floats, blocks: Blocks, starts: Floats, goals: Floats
) -> Floats:
    """One solution for each row of `rates`, whose KKT residual meets its goal.

    `linear` has one row, or one for each fit. `starts` has a row for each of the first fits, and
    the others start from the solution before them.
    """
    n_coefs, n_blocks = len(hessian), len(blocks.edges) - 1
    solutions, metric = np.empty((len(rates), n_coefs)), hessian.copy()
    upper, active = np.empty((n_coefs, n_coefs + 1)), np.empty(n_coefs, np.intp)
    is_active, violations = np.zeros(n_blocks, np.bool_), np.empty(n_blocks)
    coef, gradient, subgradient = np.zeros(n_coefs), np.zeros(n_coefs), np.empty(n_coefs)
    direction, earlier, change = np.zeros(n_coefs), np.zeros(n_coefs), np.zeros(n_coefs)
    everything, zeros, size, age = np.arange(n_coefs), np.zeros(n_coefs), whole_number(0), 0

    for fit in range(len(rates)):
        l1, l2, offset = rates[fit, 0], rates[fit, 1], linear[min(fit, len(linear) - 1)]
        if n_blocks < n_coefs and fit > len(starts) and rates[fit - 2, 0] > rates[fit - 1, 0]:
            moves.extrapolate(
                coef,
                solutions[fit - 2],
                blocks,
                secant_step(rates[fit - 2, 0], rates[fit - 1, 0], l1),
            )
        magnitude = 0.0
        for j in range(n_coefs):
            if fit < len(starts):
                coef[j] = min(max(starts[fit, j], blocks.lower[j]), blocks.upper[j])
            gradient[j] = -offset[j]
            magnitude = max(magnitude, abs(offset[j]) * blocks.units[j])
        add_rows(gradient, hessian, coef, everything[coef != 0])
        goal = max(goals[fit], ROUNDING * magnitude)
        has_changed, rho, least, stalls = True, 0.0, np.inf, 0
        for _ in range(500 + 20 * n_coefs):
            moves.set_subgradients(subgradient, violations, coef, gradient, blocks, l1, l2)
            if has_changed:
                size = _update(
                    upper, active, size, is_active, metric, hessian, zeros, coef, blocks, l1, l2
                )
                has_changed, rho, least = False, 0.0, np.inf
            inside = outside = 0.0
            for block in range(n_blocks):
                inside = max(inside, violations[block] * is_active[block])
                outside = max(outside, violations[block] * (not is_active[block]))
            stalls += least <= inside < 1e-9 * magnitude
            least = min(least, inside)
            if not max(inside, outside) > goal or stalls > _MAX_STALLS:
                break
            # A group that enters late would restart the conjugate directions.
            bar = max(goal, inside / 10 if n_blocks < n_coefs else inside)
            if outside > bar:
                _admit(
                    hessian,
                    coef,
                    gradient,
                    subgradient,
                    violations,
                    is_active,
                    blocks,
                    l1,
                    l2,
                    bar,
                    size,
                )
                has_changed = True
                continue

            age += rho > 0 and (l2 > 0 or n_blocks < n_coefs)  # else the factor is exact
            if age > 3 + size // _COORDINATES_A_STEP:
                for block in range(n_blocks):
                    if is_active[block]:
                        moves.add_curvature(metric, hessian, coef, blocks, block, l1, l2)
                cholesky.rebuild(upper, active, size, metric, zeros)
                age, rho = 0, 0.0
            rho = _conjugate(direction, earlier, subgradient, upper, active[:size], rho)
            moved = zeros.copy()
            for i in range(size):
                moved[active[i]] = direction[i]
            change.fill(0.0)
            add_rows(change, hessian, moved, active[:size])
            slope, curvature = dot(gradient, moved), max(dot(change, moved), 0.0)
            step, blocking = line_search(
                coef, direction, active[:size], blocks, l1, l2, slope, curvature
            )
            stalls += step == 0
            if blocking >= 0:
                j = active[blocking]
                coef[j], moved[j] = moves.reach(coef[j], moved[j], blocks, j, l1), 0.0
            add_multiple(coef, step, moved)
            add_multiple(gradient, step, change)
            for block in range(n_blocks if n_blocks < n_coefs else 0):
                if is_active[block]:
                    has_changed |= moves.leave_if_no_worse(
                        hessian, coef, gradient, blocks, block, l1
                    )
            has_changed |= blocking >= 0
        for j in range(n_coefs):
            solutions[fit, j] = min(max(coef[j], blocks.lower[j]), blocks.upper[j])
    return solutions


@routine
def _conjugate(
    direction: Floats, earlier: Floats, gradient: Floats, upper: Floats, active: Indices, rho: float
) -> float:
    """Update the direction, or restart it if `rho` is 0. Returns the next `rho`."""
    size, solved = len(active), np.empty(len(active))
    for i in range(size):
        solved[i] = gradient[active[i]]
    cholesky.solve_in_place(upper, size, solved)
    new_rho = overlap = along = 0.0
    for i in range(size):
        own = gradient[active[i]]
        new_rho, overlap = new_rho + own * solved[i], overlap + earlier[i] * solved[i]
        earlier[i], along = own, along + own * direction[i]
    ratio = max(new_rho - overlap, 0.0) / rho if rho > 0 else 0.0
    ratio = ratio if ratio * along < new_rho / 2 else 0.0  # so that it descends
    for i in range(size):
        direction[i] = ratio * direction[i] - solved[i]
    return new_rho


@routine
def _admit(
    hessian: Floats,
    coef: Floats,
    gradient: Floats,
    subgradient: Floats,
    violations: Floats,
    is_active: np.ndarray,
    blocks: Blocks,
    l1: float,
    l2: float,
    bar: float,
    size: int,
) -> None:
    """Move a few inactive blocks, each the worst violator once those before it have moved."""
    has_moved, room = is_active.copy(), 4 + size // 8
    while room:
        block, worst = -1, bar
        for other in range(len(violations)):
            if violations[other] > worst and not has_moved[other]:
                block, worst = other, violations[other]
        if block < 0:
            break
        moves.enter(hessian, coef, gradient, subgradient, blocks, block, l1, l2)
        moves.set_subgradients(subgradient, violations, coef, gradient, blocks, l1, l2)
        has_moved[block] = True
        room -= l1 * blocks.factors[blocks.edges[block]] > 0


@routine
def _update(
    upper: Floats,
    active: Indices,
    size: int,
    is_active: np.ndarray,
    metric: Floats,
    hessian: Floats,
    zeros: Floats,
    coef: Floats,
    blocks: Blocks,
    l1: float,
    l2: float,
) -> int:
    """Bring the active set and its factor in line with the coefficients. Returns its size."""
    entering, count = np.empty(len(coef), np.intp), 0
    for block in range(len(is_active)):
        was_active, is_active[block] = is_active[block], moves.is_free(coef, blocks, block, l1)
        if is_active[block] and not was_active:
            moves.add_curvature(metric, hessian, coef, blocks, block, l1, l2)
            for j in range(blocks.edges[block], blocks.edges[block + 1]):
                entering[count], count = j, count + 1
    for position in range(size - 1, -1, -1):
        if not is_active[blocks.owners[active[position]]]:
            cholesky.remove(upper, active, size, position)
            size -= 1
    if count <= 2 * size:
        return cholesky.append(upper, active, size, metric, zeros, entering[:count], count)
    for i in range(count):
        active[size + i] = entering[i]
    cholesky.rebuild(upper, active, size + count, metric, zeros)
    return size + count
