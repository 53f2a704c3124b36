"""An active-set Newton method for  ½ βᵀHβ − cᵀβ + Σⱼ fⱼ (l1 |βⱼ| + l2/2 βⱼ²),  along a path.

With the signs of the non-zero coefficients fixed, the problem is a linear system. The method steps
towards its solution, drops any coefficient that reaches zero on the way, and admits those whose
gradient exceeds their penalty. Correlation between columns does not slow it.
"""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine, whole_number
from regbench.linalg import cholesky as factor
from regbench.linalg.dense import add_multiple, dot
from regbench.solvers.active_set.subproblem import settle

# The factor is rebuilt once the ridge term has moved by this ratio from the one built into it,
# and, unless the factor is small, by this share of a pivot.
MAX_DRIFT = 1.4
FELT = 0.08
ROUNDING = 1e-14  # of a gradient, against the size of its terms
_ULP = 1e-16
_SMALL_GAP = 1e-9


@kernel
def minimise(
    hessian: Floats,
    linear: Floats,
    l1_rates: Floats,
    l2_rates: Floats,
    factors: Floats,
    starts: Floats,
    scale: float,
    budget: float,
) -> Floats:
    """One solution for each pair of rates.

    `linear` has one row, or one for each fit. `starts` has a row for each of the first fits, and
    the others start from the solution before them. `scale` is the size of a residual, and `budget`
    the duality gap that may be left.
    """
    n_coefs = len(factors)
    solutions = np.empty((len(l1_rates), n_coefs))
    upper, members = np.empty((n_coefs, n_coefs + 1)), np.empty(n_coefs, np.intp)
    coef, signs = np.zeros(n_coefs), np.zeros(n_coefs)  # members, and they alone, have a sign
    gradient, outlook, earlier = np.zeros(n_coefs), np.zeros(n_coefs), np.zeros(n_coefs)
    residual, ridges = np.empty(n_coefs), np.zeros(n_coefs)  # `ridges` are those in the factor
    spreads, softest, lightest = np.empty(n_coefs), 1e300, 1e300
    for j in range(n_coefs):
        spreads[j] = np.sqrt(max(hessian[j, j], 0.0))
        softest = min(softest, factors[j] / hessian[j, j]) if spreads[j] else softest
        lightest = min(lightest, factors[j] / spreads[j]) if spreads[j] else lightest
    first = size = whole_number(0)
    built_for = 0.0

    for fit in range(len(l1_rates)):
        l1, l2, target = l1_rates[fit], l2_rates[fit], linear[min(fit, len(linear) - 1)]
        is_stale = fit == 0 or _has_drifted(upper, members[:size], factors, built_for, l2)
        if is_stale:  # aim a little ahead, since the rates fall
            built_for = max(l2 / np.sqrt(MAX_DRIFT), l2_rates[-1])
            for j in range(n_coefs):
                ridges[j] = built_for * factors[j]
        if fit < len(starts):
            size = _restart(
                upper, members, size, hessian, ridges, coef, signs, starts[fit], is_stale
            )
            _set_gradient(gradient, hessian, target, coef, members[:size])
        elif is_stale:
            factor.rebuild(upper, members, size, hessian, ridges)

        # Between its kinks the path is straight, so the last two fits foretell who enters now.
        reach = 0.0
        if fit > len(starts) and l1_rates[fit - 2] > l1_rates[fit - 1]:
            reach = (l1_rates[fit - 1] - l1) / (l1_rates[fit - 2] - l1_rates[fit - 1])
        for j in range(n_coefs):
            outlook[j], earlier[j] = gradient[j] + reach * (gradient[j] - earlier[j]), gradient[j]

        _set_residual(residual, members, first, size, gradient, coef, signs, factors, l1, l2)
        calm_rounds = 0
        for turn in range(50 + 10 * n_coefs):
            magnitude = scale + _weighted_norm(coef, spreads)
            slack = budget / magnitude
            # The dual point is the residual, rescaled until no gradient exceeds its penalty. The
            # most lightly penalised column sets that scale, and the gap grows with it.
            if lightest > 0:
                l1_norm = _weighted_norm(coef, factors) + 1e-300
                slack = min(slack, lightest * min(budget / l1_norm, l1 * np.sqrt(budget) / scale))
            # Under a ridge term, the gap is no more than the square of what is left.
            slack = max(slack, min(4 * budget / scale, np.sqrt(budget * l2 * softest / n_coefs)))
            # Huge coefficients of opposite sign multiply even rounding error into the gap.
            floor = min(ROUNDING * magnitude, _SMALL_GAP * scale**2 / magnitude + _ULP * magnitude)
            goal, slack = max(slack, floor), max(slack, ROUNDING * magnitude)
            # With no forecast, an old gradient would admit too many: first move the members.
            may_admit = turn > 0 or reach > 0 or fit < len(starts)
            pulls = gradient if turn else outlook
            entering = _violators(pulls, l1, factors, signs, spreads, slack, size, may_admit)
            n_forced = whole_number(calm_rounds > 0)
            grown = factor.append(upper, members, size, hessian, ridges, entering, n_forced)
            for i in range(size, grown):
                signs[members[i]] = -np.sign(pulls[members[i]])
            _set_residual(residual, members, size, grown, gradient, coef, signs, factors, l1, l2)
            worst = 0.0
            for i in range(grown):
                worst = max(worst, abs(residual[i]) / spreads[members[i]])
            if may_admit and not len(entering) and (worst <= goal or calm_rounds > 4):
                break
            is_calm = grown == size
            accuracy = min(0.5 * goal / worst, 0.1) if is_calm else 1e-3
            size = settle(
                upper, members, grown, coef, signs, residual, factors, l1, built_for - l2, accuracy
            )
            calm_rounds = calm_rounds + 1 if is_calm and size == grown else 0
            # The members' gradients follow from the step. Now and then, rounding is cleared out.
            if 2 * size > n_coefs and turn < 6 and (fit + 1) % 16 and fit + 1 < len(l1_rates):
                for i in range(size):
                    j = members[i]
                    gradient[j] = -residual[i] - factors[j] * (l1 * signs[j] + l2 * coef[j])
                for j in range(n_coefs):
                    if signs[j] == 0:
                        gradient[j] = dot(hessian[j], coef) - target[j]
            else:
                _set_gradient(gradient, hessian, target, coef, members[:size])
                _set_residual(
                    residual, members, first, size, gradient, coef, signs, factors, l1, l2
                )
        for j in range(n_coefs):
            solutions[fit, j] = coef[j]
    return solutions


@routine
def _has_drifted(
    upper: Floats, members: Indices, factors: Floats, built_for: float, l2: float
) -> bool:
    if max(l2, built_for) <= MAX_DRIFT * min(l2, built_for):
        return False
    is_felt = len(members) < factor.SMALL
    for i, j in enumerate(members):
        is_felt |= abs(l2 - built_for) * factors[j] > FELT * upper[i, i] ** 2
    return is_felt


@routine
def _restart(
    upper: Floats,
    members: Indices,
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
        if start[members[position]] == 0:
            factor.remove(upper, members, size, position)
            size -= 1
    grown = size
    for j in range(len(start)):
        coef[j] = start[j] if hessian[j, j] > 0 else 0.0
        if coef[j] != 0 and (is_stale or signs[j] == 0):
            members[grown] = j
            grown += 1
        signs[j] = np.sign(coef[j])
    if grown > 2 * size:
        factor.rebuild(upper, members, grown, hessian, ridges)
        return grown
    entering = members[size:grown].copy()
    return factor.append(upper, members, size, hessian, ridges, entering, len(entering))


@routine
def _set_gradient(
    gradient: Floats, hessian: Floats, target: Floats, coef: Floats, members: Indices
) -> None:
    for j in range(len(gradient)):
        gradient[j] = -target[j]
    n_single = len(members) % 4
    for j in members[:n_single]:
        add_multiple(gradient, coef[j], hessian[j])
    for i in range(n_single, len(members), 4):  # four rows to each pass over the gradient
        a, b, c, d = members[i], members[i + 1], members[i + 2], members[i + 3]
        wa, wb, wc, wd = coef[a], coef[b], coef[c], coef[d]
        for j in range(len(gradient)):
            gradient[j] += (
                wa * hessian[a, j] + wb * hessian[b, j] + wc * hessian[c, j] + wd * hessian[d, j]
            )


@routine
def _set_residual(
    residual: Floats,
    members: Indices,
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
        j = members[i]
        residual[i] = -gradient[j] - factors[j] * (l1 * signs[j] + l2 * coef[j])


@routine
def _weighted_norm(coef: Floats, weights: Floats) -> float:
    total = 0.0
    for j in range(len(coef)):
        total += abs(coef[j]) * weights[j]
    return total


@routine
def _violators(
    gradient: Floats,
    l1: float,
    factors: Floats,
    signs: Floats,
    spreads: Floats,
    slack: float,
    size: int,
    may_admit: bool,
) -> Indices:
    """The outsiders that most want to enter, worst first. All the unpenalised ones are taken."""
    found, excess = np.empty(len(gradient), np.intp), np.empty(len(gradient))
    count, allowed = 0, 4 + size // 8
    for j in range(len(gradient) if may_admit else 0):
        beyond = abs(gradient[j]) - l1 * factors[j]
        if beyond > slack * spreads[j] and signs[j] == 0 and spreads[j] > 0:
            found[count], excess[count] = j, beyond / spreads[j]
            count += 1
            allowed += l1 * factors[j] == 0
    for i in range(min(count, allowed)):
        for other in range(i + 1, count):
            if excess[other] > excess[i]:
                found[i], found[other] = found[other], found[i]
                excess[i], excess[other] = excess[other], excess[i]
    return found[: min(count, allowed)]
