"""How far a fit can be from the optimum, worked out from its coefficients alone.

The duality gap is the objective minus a lower bound on its minimum. The bound comes from the fit's
own residuals, shrunk if need be until no feature correlates with them by more than its penalty
allows. Where a feature has no penalty, no shrinking is enough; there, and for the intercept, the
measure is the optimality residual: the gradient that the penalty leaves unbalanced.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.linalg.lanes import (
    LANES,
    Lanes,
    absolute,
    any_above,
    blank,
    each,
    if_above,
    larger,
    load,
    packed,
    smaller,
    store,
)
from regbench.objective.derivatives import Evaluation
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.elastic_net import Penalty

# A gradient is a sum of terms that cancel, and is known only to this share of their size.
GRADIENT_ROUNDING = 2e-14
_BATCH_COEFS = 2**11


class Certificate(NamedTuple):
    """One value a fit. Gaps and residuals are relative to the intercept-only fit."""

    losses: Floats
    objectives: Floats
    gaps: Floats
    residuals: Floats


def certify(problem: Problem, penalty: Penalty, lambdas: Floats, path: Path) -> Certificate:
    """Score a path, some fits at a time so that the temporaries stay small."""
    batch = LANES * (1 + _BATCH_COEFS // (1 + problem.n_features * problem.loss.outputs))
    batches = [slice(start, start + batch) for start in range(0, len(path), batch)]
    parts = []
    for fits in batches:
        some = path[fits].trimmed() if len(batches) > 1 else path
        parts.append(assess(problem, penalty, lambdas[fits], some, problem.evaluate(some)))
    return Certificate(*np.concatenate(parts, axis=1))


def assess(
    problem: Problem, penalty: Penalty, lambdas: Floats, path: Path, at: Evaluation
) -> Certificate:
    """The certificate of fits that are already evaluated."""
    measures = _measure(
        at.sums,
        at.gradients,
        np.ascontiguousarray(at.intercept_gradients),
        path.support,
        np.ascontiguousarray(path.coefs),
        penalty.rates(lambdas),
        penalty.factors,
        problem.spreads,
        problem.scale,
        problem.null_loss or 1.0,  # a constant target has nothing to be relative to
    )
    return Certificate(measures[0], measures[1], measures[2], measures[3])


@kernel
def _measure(
    sums: Floats,
    gradients: Floats,
    intercept_gradients: Floats,
    support: Indices,
    coefs: Floats,
    rates: Floats,
    factors: Floats,
    spreads: Floats,
    scale: float,
    null_loss: float,
) -> Floats:
    """The rows of a certificate. Eight fits are measured at a time."""
    measures, zero, one = np.empty((4, len(sums))), each(0.0), each(1.0)
    has_free_feature = False
    for factor in factors:
        has_free_feature |= factor == 0
    for first in range(0, len(sums), LANES):
        some = slice(first, first + LANES)
        both, totals = packed(rates[some]), packed(sums[some])
        l1, l2, loss, bend = load(both, 0), load(both, 1), load(totals, 0), load(totals, 1)
        terms, features = _terms(gradients[some], support, coefs[some], both, factors)
        size, objective = each(scale), loss
        for i, j in enumerate(features):
            size += absolute(load(terms[0], i)) * each(spreads[j])
            objective += _penalty(load(terms[0], i), l1, l2) * each(factors[j])
        noise, unbalanced, cut = each(GRADIENT_ROUNDING) * size, zero, zero
        for i, j in enumerate(features):
            coef, gradient = load(terms[0], i), load(terms[1], i)
            allowed = each(factors[j]) * (l1 + l2 * absolute(coef))
            pull = absolute(gradient) - noise * each(spreads[j])
            cut = larger(if_above(pull, allowed, one - allowed / pull, zero), cut)
            left = if_above(zero, coef, absolute(gradient - allowed), absolute(gradient) - allowed)
            left = if_above(coef, zero, absolute(gradient + allowed), left)
            unbalanced = larger(left * each(1 / spreads[j] if spreads[j] else 0.0), unbalanced)
        off_centre, slopes = zero, packed(intercept_gradients[some])
        for k in range(len(slopes)):
            off_centre = larger(absolute(load(slopes, k)), off_centre)
        gap = _penalty_gap(terms, features, factors, l1, l2, one - cut)
        gap += cut * smaller(cut * bend, loss)
        if any_above(l2, zero):  # a ridge term lets the residuals stand as they are
            unshrunk = _penalty_gap(terms, features, factors, l1, l2, one)
            gap = if_above(l2, zero, smaller(unshrunk, gap), gap)
        residual = larger(unbalanced, off_centre) / each(scale)
        gap = gap / each(null_loss) + off_centre / each(scale)
        gap = residual if has_free_feature else if_above(l1 + l2, zero, gap, residual)
        found, infinity = blank(4), each(np.inf)
        store(found, 0, loss)
        store(found, 1, objective)
        store(found, 2, if_above(infinity, loss + size + gap, gap, infinity))
        store(found, 3, if_above(infinity, loss + size + gap, residual, infinity))
        for row in range(4):
            for lane in range(len(sums[some])):
                measures[row, first + lane] = found[row, lane]
    return measures


@routine
def _terms(
    gradients: Floats, support: Indices, coefs: Floats, rates: Floats, factors: Floats
) -> tuple[Floats, Indices]:
    """The coefficient and gradient of each term that can add to a gap, in lanes, and its feature.

    A zero coefficient whose gradient is within its penalty cannot, and most are such.
    """
    n_fits, outputs, n_features = gradients.shape
    counts, places = np.zeros((outputs, n_features), np.bool_), np.zeros(n_features, np.intp)
    for position, j in enumerate(support):
        places[j] = position + 1
    for k in range(outputs):
        is_used = np.zeros(len(support), np.bool_)
        for fit in range(n_fits):
            for j in range(n_features):
                counts[k, j] |= abs(gradients[fit, k, j]) > rates[0, fit] * factors[j]
            for position in range(len(support)):
                is_used[position] |= coefs[fit, k, position] != 0
        for position, j in enumerate(support):
            counts[k, j] |= is_used[position]
    total = 0
    for k in range(outputs):
        for j in range(n_features):
            total += counts[k, j]
    terms, features, i = np.empty((2, total, LANES)), np.empty(total, np.intp), 0
    for k in range(outputs):
        for j in range(n_features):
            if counts[k, j]:
                for lane in range(LANES):
                    fit = min(lane, n_fits - 1)
                    terms[0, i, lane] = coefs[fit, k, places[j] - 1] if places[j] else 0.0
                    terms[1, i, lane] = gradients[fit, k, j]
                features[i], i = j, i + 1
    return terms, features


@routine
def _penalty(coef: Lanes, l1: Lanes, l2: Lanes) -> Lanes:
    return l1 * absolute(coef) + each(0.5) * l2 * coef * coef


@routine
def _penalty_gap(
    terms: Floats, features: Indices, factors: Floats, l1: Lanes, l2: Lanes, shrink: Lanes
) -> Lanes:
    """The penalty, plus its conjugate at the shrunk gradient, plus the two points' product."""
    total = zero = each(0.0)
    softness = if_above(l2, zero, each(0.5) / l2, zero)
    for i, j in enumerate(features):
        coef, gradient, factor = load(terms[0], i), shrink * load(terms[1], i), each(factors[j])
        beyond = larger(absolute(gradient) - l1 * factor, zero)
        conjugate = beyond * beyond * softness * each(1 / factors[j] if factors[j] else 0.0)
        # A term is negative only through rounding.
        total += absolute(factor * _penalty(coef, l1, l2) + gradient * coef + conjugate)
    return total
