"""The elastic net's duality gap: the objective minus a lower bound on its minimum.

The dual point is the fit's own vector of loss gradients, rescaled if need be until it is feasible.
The gap is then a sum of Fenchel–Young terms, one for the loss and one a coefficient. Where a
feature has no penalty, no rescaling is enough; there, and for the intercept, the measure is the
KKT residual.
"""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.linalg.lane_math import LANES, Lanes
from regbench.linalg.lanes import blank, each, load, packed, store
from regbench.objective.derivatives import Derivatives
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.elastic_net import ElasticNet, kkt_violation, penalty_value, soft_threshold

# A gradient is a sum of terms that cancel, and is known only to this share of their size.
GRADIENT_ROUNDING = 2e-14


def elastic_net_certificate(
    problem: Problem, penalty: ElasticNet, lambdas: Floats, path: Path, at: Derivatives
) -> Floats:
    """Four rows: losses, objectives, gaps and KKT residuals."""
    return _measure(
        at.sums,
        at.gradients,
        np.ascontiguousarray(at.intercept_gradients),
        path.support,
        np.ascontiguousarray(path.coefs),
        penalty.rates(lambdas),
        penalty.factors,
        problem.column_sds,
        problem.score_scale,
        problem.gradient_scale,
        problem.null_loss or 1.0,  # a constant target has nothing to be relative to
    )


@kernel
def _measure(
    sums: Floats,
    gradients: Floats,
    intercept_gradients: Floats,
    support: Indices,
    coefs: Floats,
    rates: Floats,
    factors: Floats,
    column_sds: Floats,
    score_scale: float,
    gradient_scale: float,
    null_loss: float,
) -> Floats:
    """Eight fits at a time, one a lane."""
    measures, has_free_feature = np.empty((4, len(sums))), False
    for factor in factors:
        has_free_feature |= factor == 0
    for first in range(0, len(sums), LANES):
        some = slice(first, first + LANES)
        both, totals = packed(rates[some]), packed(sums[some])
        l1, l2, loss, dual_curvature = (
            load(both, 0),
            load(both, 1),
            load(totals, 0),
            load(totals, 1),
        )
        terms, features = _terms(gradients[some], support, coefs[some], both, factors)
        size, objective = each(score_scale), loss
        for i, j in enumerate(features):
            size += abs(load(terms[0], i)) * column_sds[j]
            objective += penalty_value(load(terms[0], i), l1, l2) * factors[j]
        rounding = size * (GRADIENT_ROUNDING * gradient_scale / score_scale)
        shrinkage = violation = intercept_violation = each(0.0)
        for i, j in enumerate(features):
            coef, gradient, sd = load(terms[0], i), load(terms[1], i), column_sds[j]
            bound, sure = factors[j] * (l1 + l2 * abs(coef)), abs(gradient) - rounding * sd
            shrinkage = np.maximum(np.where(sure > bound, 1 - bound / sure, 0), shrinkage)
            own = kkt_violation(coef, gradient, factors[j] * l1, factors[j] * l2)
            violation = np.maximum(own * (1 / sd if sd else 0.0), violation)
        by_intercept = packed(intercept_gradients[some])
        for k in range(len(by_intercept)):
            intercept_violation = np.maximum(abs(load(by_intercept, k)), intercept_violation)
        gap = _penalty_gap(terms, features, factors, l1, l2, 1 - shrinkage)
        gap += shrinkage * np.minimum(shrinkage * dual_curvature, loss)
        if np.any(l2 > 0):  # under a ridge term, every dual point is feasible
            unscaled = _penalty_gap(terms, features, factors, l1, l2, each(1.0))
            gap = np.where(l2 > 0, np.minimum(unscaled, gap), gap)
        residual = np.maximum(violation, intercept_violation) / gradient_scale
        gap = gap / null_loss + intercept_violation / gradient_scale
        gap = residual if has_free_feature else np.where(l1 + l2 > 0, gap, residual)
        found, is_finite = blank(4), loss + size + gap < np.inf
        store(found, 0, loss)
        store(found, 1, objective)
        store(found, 2, np.where(is_finite, gap, np.inf))
        store(found, 3, np.where(is_finite, residual, np.inf))
        for row in range(4):
            for lane in range(len(sums[some])):
                measures[row, first + lane] = found[row, lane]
    return measures


@routine
def _terms(
    gradients: Floats, support: Indices, coefs: Floats, rates: Floats, factors: Floats
) -> tuple[Floats, Indices]:
    """The coefficient and gradient of each term that can add to a gap, in lanes, and its feature.

    A zero coefficient that meets its KKT condition cannot, and most are such.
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
def _penalty_gap(
    terms: Floats, features: Indices, factors: Floats, l1: Lanes, l2: Lanes, rescaling: Lanes
) -> Lanes:
    """The Fenchel–Young gap: the penalty, its conjugate, and the two points' product."""
    total, half_inverse = each(0.0), np.where(l2 > 0, 0.5 / l2, 0)
    for i, j in enumerate(features):
        coef, gradient, factor = load(terms[0], i), rescaling * load(terms[1], i), factors[j]
        excess = soft_threshold(gradient, l1 * factor)
        conjugate = excess * excess * half_inverse * (1 / factor if factor else 0.0)
        # A term is negative only through rounding.
        total += abs(factor * penalty_value(coef, l1, l2) + gradient * coef + conjugate)
    return total
