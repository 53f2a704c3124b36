"""Newton steps from one Hessian, which a whole block of λ shares until it stops paying."""

import numpy as np

from regbench.objective.hessian import loss_hessian
from regbench.objective.path import Path
from regbench.solvers.base import Task
from regbench.solvers.parts.newton import Standing
from regbench.solvers.parts.quadratic import minimise

_SLOW = 0.25  # a step that leaves this share of the error calls for a new Hessian
_NEAR = 0.8  # a zero coefficient is in the Hessian if its gradient is this share of its penalty


class SharedHessian:
    """Its coordinates are, output by output, the intercept and the chosen coefficients."""

    def __init__(self, task: Task) -> None:
        self._task = task
        problem = task.problem
        self._chosen = np.zeros((problem.loss.outputs, 1 + problem.n_features), bool)
        self._hessian = np.empty((0, 0))

    def step(self, standing: Standing) -> Path:
        penalty, path, at = self._task.penalty, standing.path, standing.at
        lambdas = self._task.lambdas[standing.fits]
        factors = np.append(0.0, penalty.factors)
        coefs = np.dstack([path.intercepts, path.coefs])
        gradients = np.dstack([at.intercept_gradients, at.gradients])
        thresholds = penalty.l1 * lambdas[:, np.newaxis, np.newaxis] * factors
        pulls = np.where(coefs == 0, np.abs(gradients), np.inf)
        is_left_out = (pulls >= thresholds).any(axis=0) & ~self._chosen
        if is_left_out.any() or np.median(standing.progress) > _SLOW:
            assert at.means is not None
            self._chosen = (pulls >= _NEAR * thresholds).any(axis=0)
            middle = at.means[len(path) // 2]
            self._hessian = loss_hessian(self._task.problem.rows, middle, self._chosen)
        start = np.ascontiguousarray(coefs[:, self._chosen])
        coefs[:, self._chosen] = minimise(
            self._hessian,
            start @ self._hessian - gradients[:, self._chosen],
            lambdas * penalty.l1,
            lambdas * penalty.l2,
            np.broadcast_to(factors, self._chosen.shape)[self._chosen],
            start,
            max(1e-14, 1e-4 * min(self._task.tol, 1e-6)),
        )
        return Path.of(coefs[:, :, 1:], coefs[:, :, 0])
