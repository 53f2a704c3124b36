"""An active-set Newton method for  ½ βᵀHβ − cᵀβ + Σⱼ fⱼ (l1 |βⱼ| + l2/2 βⱼ²),  along a path.

With the signs of the active coefficients fixed, the KKT conditions are a linear system, solved by a
Cholesky factor that is updated as the set changes. The method steps towards that solution, drops
any coefficient that reaches zero on the way, and admits those that violate their KKT conditions.
Correlation between columns does not slow it.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine, whole_number
from regbench.linalg import cholesky
from regbench.linalg.dense import add_rows, dot
from regbench.penalties.elastic_net import soft_threshold
from regbench.solvers.active_set.subproblem import solve_on_active_set
from regbench.solvers.pathwise.warm_start import extrapolated, secant_step

# The factor is rebuilt once the ridge term has moved by this ratio from the one built into it,
# and, unless the factor is small, by this share of a pivot. Higher values save factorisations, and
# cost iterations of conjugate gradients.
MAX_DRIFT = 1.4
MAX_PIVOT_CHANGE = 0.08
ROUNDING = 1e-14  # of a gradient, against the size of its terms
_ULP = 1e-16
_SMALL_GAP = 1e-9  # relative; rounding is not allowed to excuse a larger one


class Factor(NamedTuple):
    """The active set and its Cholesky factor, which serve any call with the same Hessian."""

    upper: Floats
    active: Indices
    signs: Floats  # only the active have one
    built_for: Floats  # one number: the rate of L2 in the factor

    @staticmethod
    def empty(size: int) -> Factor:
        return Factor(
            np.empty((size, size + 1)), np.empty(size, np.intp), np.zeros(size), np.zeros(1)
        )


@kernel
def minimise(
    hessian: Floats,
    linear: Floats,
    l1_rates: Floats,
    l2_rates: Floats,
    factors: Floats,
    starts: Floats,
    scale: float,
    max_gap: float,
    factor: Factor,
) -> Floats:
    """One solution for each pair of rates.

    `linear` has one row, or one for each fit. `starts` has a row for each of the first fits, and
    the others start from the solution before them. `scale` is the size of a residual, and `max_gap`
    the duality gap that may be left.
    """
    n_coefs = len(factors)
    solutions = np.empty((len(l1_rates), n_coefs))
    upper, active, signs, built_for = factor.upper, factor.active, factor.signs, factor.built_for[0]
    coef, first, size = np.zeros(n_coefs), whole_number(0), whole_number(0)
    gradient, forecast, earlier = np.zeros(n_coefs), np.zeros(n_coefs), np.zeros(n_coefs)
    residual, ridges = np.empty(n_coefs), np.zeros(n_coefs)  # `ridges` are those in the factor
    column_sds, least_ridge, least_l1 = np.empty(n_coefs), 1e300, 1e300
    for j in range(n_coefs):
        size, ridges[j] = size + (signs[j] != 0), built_for * factors[j]
        column_sds[j] = np.sqrt(max(hessian[j, j], 0.0))
        least_ridge = min(least_ridge, factors[j] / hessian[j, j]) if column_sds[j] else least_ridge
        least_l1 = min(least_l1, factors[j] / column_sds[j]) if column_sds[j] else least_l1

    for fit in range(len(l1_rates)):
        l1, l2, offset = l1_rates[fit], l2_rates[fit], linear[min(fit, len(linear) - 1)]
        is_stale = (fit == 0 and size == 0) or _has_drifted(
            upper, active[:size], factors, built_for, l2
        )
        if is_stale:  # aim a little ahead, since the rates fall
            built_for = max(l2 / np.sqrt(MAX_DRIFT), min(l2, l2_rates[-1]))
            for j in range(n_coefs):
                ridges[j] = built_for * factors[j]
        if fit < len(starts):
            size = _restart(
                upper, active, size, hessian, ridges, coef, signs, starts[fit], is_stale
            )
            _set_gradient(gradient, hessian, offset, coef, active[:size])
        elif is_stale:
            cholesky.rebuild(upper, active, size, hessian, ridges)

        # The path is piecewise linear, so the last two gradients forecast which enter now.
        step = 0.0
        if fit > len(starts) and l1_rates[fit - 2] > l1_rates[fit - 1]:
            step = secant_step(l1_rates[fit - 2], l1_rates[fit - 1], l1)
        for j in range(n_coefs):
            forecast[j], earlier[j] = extrapolated(earlier[j], gradient[j], step), gradient[j]

        _set_residual(residual, active, first, size, gradient, coef, signs, factors, l1, l2)
        n_refinements = 0
        for turn in range(50 + 10 * n_coefs):
            magnitude = scale + _weighted_norm(coef, column_sds)
            slack = max_gap / magnitude
            # The dual point is the residual, rescaled until no gradient exceeds its penalty. The
            # most lightly penalised column sets that scale, and the gap grows with it.
            if least_l1 > 0:
                l1_norm = _weighted_norm(coef, factors) + 1e-300
                slack = min(slack, least_l1 * min(max_gap / l1_norm, l1 * np.sqrt(max_gap) / scale))
            # Under a ridge term, the gap is no more than the square of what is left.
            slack = max(
                slack, min(4 * max_gap / scale, np.sqrt(max_gap * l2 * least_ridge / n_coefs))
            )
            # Huge coefficients of opposite sign multiply even rounding error into the gap.
            floor = min(ROUNDING * magnitude, _SMALL_GAP * scale**2 / magnitude + _ULP * magnitude)
            goal, slack = max(slack, floor), max(slack, ROUNDING * magnitude)
            # With no forecast, an old gradient would admit too many: first solve without them.
            may_admit = turn > 0 or step > 0 or fit < len(starts)
            known = gradient if turn else forecast
            entering = _kkt_violators(known, l1, factors, signs, column_sds, slack, size, may_admit)
            n_forced = whole_number(n_refinements > 0)
            grown = cholesky.append(upper, active, size, hessian, ridges, entering, n_forced)
            for i in range(size, grown):
                signs[active[i]] = -np.sign(known[active[i]])
            _set_residual(residual, active, size, grown, gradient, coef, signs, factors, l1, l2)
            worst = 0.0
            for i in range(grown):
                worst = max(worst, abs(residual[i]) / column_sds[active[i]])
            if may_admit and not len(entering) and (worst <= goal or n_refinements > 4):
                break
            is_refining = grown == size
            accuracy = min(0.5 * goal / worst, 0.1) if is_refining else 1e-3
            size = solve_on_active_set(
                upper, active, grown, coef, signs, residual, factors, l1, built_for - l2, accuracy
            )
            n_refinements = n_refinements + 1 if is_refining and size == grown else 0
            # The active gradients follow from the step. Now and then, rounding is cleared out.
            if 2 * size > n_coefs and turn < 6 and (fit + 1) % 16 and fit + 1 < len(l1_rates):
                for i in range(size):
                    j = active[i]
                    gradient[j] = -residual[i] - factors[j] * (l1 * signs[j] + l2 * coef[j])
                for j in range(n_coefs):
                    if signs[j] == 0:
                        gradient[j] = dot(hessian[j], coef) - offset[j]
            else:
                _set_gradient(gradient, hessian, offset, coef, active[:size])
                _set_residual(residual, active, first, size, gradient, coef, signs, factors, l1, l2)
        for j in range(n_coefs):
            solutions[fit, j] = coef[j]
    factor.built_for[0] = built_for
    return solutions


@routine
def _has_drifted(
    upper: Floats, active: Indices, factors: Floats, built_for: float, l2: float
) -> bool:
    if max(l2, built_for) <= MAX_DRIFT * min(l2, built_for):
        return False
    matters = len(active) < cholesky.SMALL
    for i, j in enumerate(active):
        matters |= abs(l2 - built_for) * factors[j] > MAX_PIVOT_CHANGE * upper[i, i] ** 2
    return matters


@routine
def _restart(
    upper: Floats,
    active: Indices,
    size: int,
    hessian: Floats,
    ridges: Floats,
    coef: Floats,
    signs: Floats,
    start: Floats,
    is_stale: bool,
) -> int:
    """Jump to `start`, and bring the factor in line with its non-zero coefficients."""
    if is_stale:
        size = 0
    for position in range(size - 1, -1, -1):
        if start[active[position]] == 0:
            cholesky.remove(upper, active, size, position)
            size -= 1
    grown = size
    for j in range(len(start)):
        coef[j] = start[j] if hessian[j, j] > 0 else 0.0
        if coef[j] != 0 and (is_stale or signs[j] == 0):
            active[grown] = j
            grown += 1
        signs[j] = np.sign(coef[j])
    if grown > 2 * size:
        cholesky.rebuild(upper, active, grown, hessian, ridges)
        return grown
    entering = active[size:grown].copy()
    return cholesky.append(upper, active, size, hessian, ridges, entering, len(entering))


@routine
def _set_gradient(
    gradient: Floats, hessian: Floats, offset: Floats, coef: Floats, active: Indices
) -> None:
    for j in range(len(gradient)):
        gradient[j] = -offset[j]
    add_rows(gradient, hessian, coef, active)


@routine
def _set_residual(
    residual: Floats,
    active: Indices,
    first: int,
    end: int,
    gradient: Floats,
    coef: Floats,
    signs: Floats,
    factors: Floats,
    l1: float,
    l2: float,
) -> None:
    for i in range(first, end):
        j = active[i]
        residual[i] = -gradient[j] - factors[j] * (l1 * signs[j] + l2 * coef[j])


@routine
def _weighted_norm(coef: Floats, weights: Floats) -> float:
    total = 0.0
    for j in range(len(coef)):
        total += abs(coef[j]) * weights[j]
    return total


@routine
def _kkt_violators(
    gradient: Floats,
    l1: float,
    factors: Floats,
    signs: Floats,
    column_sds: Floats,
    slack: float,
    size: int,
    may_admit: bool,
) -> Indices:
    """Inactive coordinates that violate the KKT conditions, largest first: a few at a time,
    since most of a correlated group would leave again, but all the unpenalised ones."""
    found, excess = np.empty(len(gradient), np.intp), np.empty(len(gradient))
    count, allowed = 0, 4 + size // 8
    for j in range(len(gradient) if may_admit else 0):
        violation = abs(soft_threshold(gradient[j], l1 * factors[j]))
        if violation > slack * column_sds[j] and signs[j] == 0 and column_sds[j] > 0:
            found[count], excess[count] = j, violation / column_sds[j]
            count += 1
            allowed += l1 * factors[j] == 0
    for i in range(min(count, allowed)):
        for other in range(i + 1, count):
            if excess[other] > excess[i]:
                found[i], found[other] = found[other], found[i]
                excess[i], excess[other] = excess[other], excess[i]
    return found[: min(count, allowed)]
