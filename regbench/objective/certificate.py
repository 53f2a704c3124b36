"""How far a fit can be from the optimum, worked out from its coefficients alone.

The elastic net has a duality gap. Any other penalty is certified by its KKT residual: the largest
violation of the optimality conditions, for columns of unit variance.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.linalg.lane_math import LANES
from regbench.objective.derivatives import Derivatives
from regbench.objective.duality_gap import elastic_net_certificate
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.elastic_net import ElasticNet

_BATCH_COEFS = 2**11  # larger batches save Python's overhead, but their gradients leave the cache


class Certificate(NamedTuple):
    """One value a fit. Gaps and KKT residuals are relative to the intercept-only fit."""

    losses: Floats
    objectives: Floats
    gaps: Floats  # the KKT residual, where there is no duality gap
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
    problem: Problem, penalty: Penalty, lambdas: Floats, path: Path, at: Derivatives
) -> Certificate:
    """The certificate of fits that are already evaluated."""
    if isinstance(penalty, ElasticNet):
        rows = elastic_net_certificate(problem, penalty, lambdas, path, at)
        return Certificate(rows[0], rows[1], rows[2], rows[3])
    coefs, lam = path.dense(problem.n_features), lambdas.reshape(-1, 1, 1)
    objectives = at.losses + penalty.value(coefs, lam).reshape(len(path), -1).sum(axis=1)
    sds = np.where(problem.column_sds > 0, problem.column_sds, np.inf)
    violations = np.abs(penalty.kkt_violations(coefs, at.gradients, lam)) / sds
    worst = np.maximum(violations.max(axis=(1, 2)), np.abs(at.intercept_gradients).max(axis=1))
    residuals = np.where(np.isfinite(objectives + worst), worst / problem.gradient_scale, np.inf)
    return Certificate(at.losses, objectives, residuals, residuals)
