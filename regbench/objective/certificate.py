"""How far a fit can be from the optimum, worked out from its coefficients alone.

The duality gap is the objective minus a lower bound on its minimum. The bound comes from the fit's
own residuals, shrunk if need be until no feature correlates with them by more than its penalty
allows. Where a feature has no penalty, no shrinking is enough; there, and for the intercept, the
measure is the optimality residual: the gradient that the penalty leaves unbalanced.
"""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel
from regbench.objective.path import Path
from regbench.objective.penalty import Penalty
from regbench.objective.problem import Evaluation, Problem

# A gradient is a sum of terms that cancel, and is known only to this share of their size.
GRADIENT_ROUNDING = 2e-14
_BATCH_ELEMENTS = 2**17


@dataclass(frozen=True)
class Certificate:
    """One value a fit. Gaps and residuals are relative to the intercept-only fit."""

    losses: Floats
    gaps: Floats
    residuals: Floats


def certify(problem: Problem, penalty: Penalty, lambdas: Floats, path: Path) -> Certificate:
    """Score a path, some fits at a time so that the temporaries stay small."""
    batch = max(20, _BATCH_ELEMENTS // problem.width)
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
    null_loss = problem.null_loss or 1.0  # a constant target has nothing to be relative to
    scale = np.sqrt(2 * null_loss) if problem.loss.is_quadratic else 1.0
    plain, shrunk, shrinks, residuals = _penalty_gaps(
        at.gradients,
        path.support,
        np.ascontiguousarray(path.coefs),
        lambdas * penalty.l1,
        lambdas * penalty.l2,
        penalty.factors,
        problem.spreads,
        scale,
    )
    gaps = np.fmin(plain, shrunk + _loss_gaps(problem, at, shrinks)) / null_loss
    intercept_residuals = np.abs(at.intercept_gradients).max(axis=1) / scale
    residuals = np.maximum(residuals / scale, intercept_residuals)
    has_gap = (lambdas > 0) & penalty.factors.all()
    gaps = np.where(has_gap, np.maximum(gaps, intercept_residuals), residuals)
    gaps[~np.isfinite(at.losses + gaps)] = np.inf
    return Certificate(at.losses, gaps, residuals)


def _loss_gaps(problem: Problem, at: Evaluation, shrinks: Floats) -> Floats:
    """What shrinking the residuals costs the lower bound."""
    if problem.loss.is_quadratic or at.row_losses is None:
        return np.square(1 - shrinks) * at.losses
    # The divergence of the probabilities that the shrunk residuals imply from the fitted ones.
    shrinks = shrinks.clip(1e-300, 1 - 1e-16)[:, np.newaxis]
    wrong = shrinks * -np.expm1(-at.row_losses)
    divergence = (1 - wrong) * (np.log1p(-wrong) + at.row_losses) + wrong * np.log(shrinks)
    return divergence @ problem.rows.weights


@kernel
def _penalty_gaps(
    gradients: Floats,
    support: Indices,
    coefs: Floats,
    l1_rates: Floats,
    l2_rates: Floats,
    factors: Floats,
    spreads: Floats,
    scale: float,
) -> tuple[Floats, Floats, Floats, Floats]:
    """For each fit: the penalty's part of the gap with the residuals as they are, and shrunk;
    by how much they are shrunk; and the largest optimality residual.
    """
    fits, outputs, n_features = gradients.shape
    plain, shrunk = np.zeros(fits), np.zeros(fits)
    shrinks, residuals = np.ones(fits), np.zeros(fits)
    dense = np.zeros((outputs, n_features))
    # A zero coefficient whose gradient is within its penalty adds nothing, and most are such.
    notable = np.empty((outputs * n_features, 2), np.intp)
    for fit in range(fits):
        size, count = scale, 0
        for k in range(outputs):
            for position, j in enumerate(support):
                dense[k, j] = coefs[fit, k, position]
                size += abs(dense[k, j]) * spreads[j]
            for j in range(n_features):
                if dense[k, j] != 0 or abs(gradients[fit, k, j]) > l1_rates[fit] * factors[j]:
                    notable[count, 0], notable[count, 1] = k, j
                    count += 1
        for is_shrunk in (False, True):
            shrink = shrinks[fit] if is_shrunk else 1.0
            total = 0.0
            for i in range(count):
                k, j = notable[i, 0], notable[i, 1]
                coef, gradient = dense[k, j], gradients[fit, k, j]
                l1, l2 = l1_rates[fit] * factors[j], l2_rates[fit] * factors[j]
                pull = abs(gradient) - GRADIENT_ROUNDING * size * spreads[j]
                term = l1 * abs(coef) + l2 / 2 * coef * coef + shrink * gradient * coef
                if l2 > 0:
                    term += max(shrink * abs(gradient) - l1, 0.0) ** 2 / (2 * l2)
                elif pull > l1 and not is_shrunk:
                    term = np.inf
                total += abs(term)
                if is_shrunk:
                    continue
                allowed = l1 + l2 * abs(coef)
                if pull > allowed:
                    shrinks[fit] = min(shrinks[fit], allowed / pull)
                unbalanced = abs(gradient + np.sign(coef) * allowed) - (l1 if coef == 0 else 0.0)
                if spreads[j] > 0:
                    residuals[fit] = max(residuals[fit], unbalanced / spreads[j])
            (shrunk if is_shrunk else plain)[fit] = total
    return plain, shrunk, shrinks, residuals
