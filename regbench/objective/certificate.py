"""How far a fit can be from the optimum, worked out from its coefficients alone.

The duality gap is the objective minus a lower bound on its minimum. The bound comes from the fit's
own residuals, shrunk if need be until no feature correlates with them by more than its penalty
allows. Where a feature has no penalty, no shrinking is enough; there, and for the intercept, the
measure is the optimality residual: the gradient that the penalty leaves unbalanced.
"""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.lanes import LANES
from regbench.objective.evaluation import Evaluation
from regbench.objective.path import Path
from regbench.objective.penalty import Penalty
from regbench.objective.problem import Problem

# A gradient is a sum of terms that cancel, and is known only to this share of their size.
GRADIENT_ROUNDING = 2e-14
_BATCH_COEFS = 2**12


@dataclass(frozen=True)
class Certificate:
    """One value a fit. Gaps and residuals are relative to the intercept-only fit."""

    losses: Floats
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
    return Certificate(
        np.concatenate([part.losses for part in parts]),
        np.concatenate([part.gaps for part in parts]),
        np.concatenate([part.residuals for part in parts]),
    )


def assess(
    problem: Problem, penalty: Penalty, lambdas: Floats, path: Path, at: Evaluation
) -> Certificate:
    """The certificate of fits that are already evaluated."""
    gaps, residuals = _measure(
        np.ascontiguousarray(at.losses),
        np.ascontiguousarray(at.bends),
        at.gradients,
        np.ascontiguousarray(at.intercept_gradients),
        path.support,
        np.ascontiguousarray(path.coefs),
        lambdas * penalty.l1,
        lambdas * penalty.l2,
        penalty.factors,
        problem.spreads,
        problem.scale,
        problem.null_loss or 1.0,  # a constant target has nothing to be relative to
    )
    return Certificate(at.losses, gaps, residuals)


@kernel
def _measure(
    losses: Floats,
    bends: Floats,
    gradients: Floats,
    intercept_gradients: Floats,
    support: Indices,
    coefs: Floats,
    l1_rates: Floats,
    l2_rates: Floats,
    factors: Floats,
    spreads: Floats,
    scale: float,
    null_loss: float,
) -> tuple[Floats, Floats]:
    """Each fit's gap and optimality residual."""
    gaps, residuals = np.empty(len(losses)), np.empty(len(losses))
    terms = np.empty((gradients[0].size, 4))
    has_free_feature = False
    for factor in factors:
        has_free_feature |= factor == 0
    for fit in range(len(losses)):
        l1, l2 = l1_rates[fit], l2_rates[fit]
        count = _list_terms(terms, gradients[fit], support, coefs[fit], l1, factors, spreads)
        size = scale
        for i in range(count):
            size += abs(terms[i, 0]) * terms[i, 3]
        noise, unbalanced, shrink = GRADIENT_ROUNDING * size, 0.0, 1.0
        for i in range(count):
            coef, gradient, factor, spread = terms[i, 0], terms[i, 1], terms[i, 2], terms[i, 3]
            allowed = factor * (l1 + l2 * abs(coef))
            if abs(gradient) - noise * spread > allowed:
                shrink = min(shrink, allowed / (abs(gradient) - noise * spread))
            left = abs(gradient) - allowed if coef == 0 else abs(gradient + np.sign(coef) * allowed)
            unbalanced = max(unbalanced, left / spread if spread else 0.0)
        off_centre = 0.0
        for gradient in intercept_gradients[fit]:
            off_centre = max(off_centre, abs(gradient))
        cut = 1 - shrink
        gap = _penalty_gap(terms[:count], l1, l2, shrink) + cut * min(cut * bends[fit], losses[fit])
        if l2 > 0:  # a ridge term lets the residuals stand as they are
            gap = min(gap, _penalty_gap(terms[:count], l1, l2, 1.0))
        residuals[fit] = max(unbalanced, off_centre) / scale
        gaps[fit] = gap / null_loss + off_centre / scale
        if has_free_feature or l1 + l2 == 0:
            gaps[fit] = residuals[fit]
        if not losses[fit] + size + gaps[fit] < np.inf:
            gaps[fit] = residuals[fit] = np.inf
    return gaps, residuals


@routine
def _list_terms(
    terms: Floats,
    gradients: Floats,
    support: Indices,
    coefs: Floats,
    l1: float,
    factors: Floats,
    spreads: Floats,
) -> int:
    """List the coefficient, gradient, factor and spread of each term that can add to the gap.

    A zero coefficient whose gradient is within its penalty cannot, and most are such.
    """
    count, is_listed = 0, np.zeros(gradients.shape, np.bool_)
    for k in range(len(gradients)):
        for position, j in enumerate(support):
            if coefs[k, position] != 0:
                terms[count, 0], terms[count, 1] = coefs[k, position], gradients[k, j]
                terms[count, 2], terms[count, 3] = factors[j], spreads[j]
                count, is_listed[k, j] = count + 1, True
        for j in range(len(factors)):
            if (abs(gradients[k, j]) > l1 * factors[j]) > is_listed[k, j]:
                terms[count, 0], terms[count, 1] = 0.0, gradients[k, j]
                terms[count, 2], terms[count, 3] = factors[j], spreads[j]
                count += 1
    return count


@routine
def _penalty_gap(terms: Floats, l1: float, l2: float, shrink: float) -> float:
    """The penalty, plus its conjugate at the shrunk gradient, plus the two points' product."""
    total = 0.0
    for i in range(len(terms)):
        coef, gradient, factor = terms[i, 0], shrink * terms[i, 1], terms[i, 2]
        term = factor * (l1 * abs(coef) + l2 / 2 * coef * coef) + gradient * coef
        if l2 * factor > 0:
            term += max(abs(gradient) - l1 * factor, 0.0) ** 2 / (2 * l2 * factor)
        total += abs(term)  # it is negative only through rounding
    return total
