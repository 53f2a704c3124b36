"""A tighter duality gap, for fits whose huge coefficients cancel.

The usual dual point is the fit's own residuals, and its gap is about the KKT residual times the
coefficients. On a difference of nearly equal columns, rounding alone keeps that above the
tolerance. Moving the residuals by a Newton step d on the active set meets the KKT conditions there,
and costs the dual objective at most dᵀHd, which is second order in the KKT residual. Any d gives a
valid bound, so it need not be solved for exactly.
"""

import numpy as np
from scipy import linalg

from regbench.arrays import Floats
from regbench.losses.cross_entropy import CrossEntropy
from regbench.losses.squared import Squared
from regbench.objective.certificate import assess
from regbench.objective.hessian import loss_hessian
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.objective.spectrum import MAX_DESCRIBED
from regbench.penalties.base import Penalty
from regbench.penalties.elastic_net import ElasticNet

_MOST_ACTIVE = 500  # coefficients; each fit takes a decomposition of this size
_REFINEMENTS = 3  # of the step, since the Hessian is ill-conditioned
_LARGEST_CHANGE = 0.01  # of a score, which keeps the dual point's probabilities near the fit's


def refined_gap(problem: Problem, penalty: Penalty, lam: float, fit: Path) -> float:
    """Of one fit. Infinity where this gives no bound."""
    # Another loss's curvature might change abruptly within the step.
    if not (isinstance(penalty, ElasticNet) and isinstance(problem.loss, Squared | CrossEntropy)):
        return np.inf
    at, coefs = problem.evaluate(fit), fit.dense(problem.n_features)[0]
    is_active = np.insert(coefs != 0, 0, True, axis=1)  # each output's intercept comes first
    if is_active.sum() > _MOST_ACTIVE:
        return np.inf
    if problem.loss.is_quadratic:
        if problem.n_features > MAX_DESCRIBED:
            return np.inf
        means, features = None, np.flatnonzero(coefs[0])
        hessian = linalg.block_diag(1.0, problem.gram[np.ix_(features, features)])
    else:
        means = at.predictions[:, :, 0]
        hessian = loss_hessian(problem.rows, means, is_active)
    rates = lam * np.broadcast_to(np.append(0, penalty.factors), is_active.shape)[is_active]
    active = np.insert(coefs, 0, 0, axis=1)[is_active]
    hessian += np.diag(rates * penalty.l2)
    scales = 1 / np.sqrt(np.outer(hessian.diagonal(), hessian.diagonal()) + 1e-300)
    inverse = linalg.pinvh(hessian * scales) * scales

    gradient = np.column_stack([at.intercept_gradients[0], at.gradients[0]])
    step, change = np.zeros_like(gradient), np.zeros_like(gradient)
    for _ in range(_REFINEMENTS):
        slopes = rates * (penalty.l1 * np.sign(active) + penalty.l2 * (active + step[is_active]))
        step[is_active] -= inverse @ ((gradient + change)[is_active] + slopes)
        change = _hessian_product(problem, means, step)
    if not np.isfinite(change).all():
        return np.inf
    moved = (gradient + change)[np.newaxis]
    at = at._replace(gradients=moved[:, :, 1:].copy(), intercept_gradients=moved[:, :, 0])
    gap = assess(problem, penalty, np.array([lam]), fit, at).gaps[0]
    # The two parts combine as (a + b)²/2 ≤ a² + b².
    return float(2 * gap + abs(np.vdot(step, change)) / problem.null_loss)


def _hessian_product(problem: Problem, means: Floats | None, step: Floats) -> Floats:
    """The change in the gradient along a step, or NaN if the step is too long to be trusted."""
    if means is None:
        return np.column_stack([step[:, 0], step[:, 1:] @ problem.gram])
    design = problem.rows.design
    scores = design.scores(Path.of(step[np.newaxis, :, 1:], step[np.newaxis, :, 0]))[0]
    if len(means) > 1:
        scores -= (means * scores).sum(axis=0)
    if not np.abs(scores).max() <= _LARGEST_CHANGE:
        return np.full_like(step, np.nan)
    diagonal = means if len(means) > 1 else problem.loss.hessian(means, problem.rows.targets)
    changes = design.weights * scores * diagonal
    return np.column_stack([changes.sum(axis=1), design.correlate(changes)])
