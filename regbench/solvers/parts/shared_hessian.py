"""Newton steps from one Hessian, which a whole block of λ shares until it stops paying."""

import numpy as np

from regbench.arrays import Floats
from regbench.objective.hessian import loss_hessian
from regbench.objective.path import Path
from regbench.solvers.base import Task
from regbench.solvers.parts.newton import Standing
from regbench.solvers.parts.quadratic import minimise

_SLOW = 0.3  # a step that leaves this share of the error calls for a new Hessian
_NEAR = 0.8  # a zero coefficient is in the Hessian if its gradient is this share of its penalty
_ROUGH_HESSIANS = 3  # the first few are in single precision, which takes half the time


class SharedHessian:
    """Its coordinates are, output by output, the intercept and the chosen coefficients."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._factors = np.tile(np.append(0.0, task.penalty.factors), task.problem.loss.outputs)
        self._is_chosen = np.zeros(len(self._factors), bool)
        self._hessian: Floats = np.empty((0, 0))
        self._built = 0

    def step(self, standing: Standing) -> Path:
        task, path, at, moving = self._task, standing.path, standing.at, standing.moving
        coefs = _with_intercepts(path.intercepts, path.coefs)[moving]
        gradients = _with_intercepts(at.intercept_gradients, at.gradients)[moving]
        l1_rates = task.penalty.l1 * task.lambdas[moving]
        thresholds = l1_rates[:, np.newaxis] * self._factors
        pulls = np.where(coefs == 0, np.abs(gradients), np.inf)
        is_left_out = (pulls >= thresholds).any(axis=0) & ~self._is_chosen
        if is_left_out.any() or 2 * np.count_nonzero(standing.progress > _SLOW) > len(moving):
            self._is_chosen = (pulls >= _NEAR * thresholds).any(axis=0)
            self._rebuild(at.predictions[:, :, moving[len(moving) // 2]])
        start = coefs.compress(self._is_chosen, axis=1)
        coefs[:, self._is_chosen] = minimise(
            self._hessian,
            start @ self._hessian - gradients.compress(self._is_chosen, axis=1),
            l1_rates,
            task.ridges[moving],
            self._factors[self._is_chosen],
            start,
            1.0,
            task.tol * task.problem.null_loss / 100,
        )
        coefs = coefs.reshape(len(moving), task.problem.loss.outputs, -1)
        return Path.of(coefs[:, :, 1:], coefs[:, :, 0])

    def _rebuild(self, means: Floats) -> None:
        problem = self._task.problem.rows
        chosen = self._is_chosen.reshape(problem.loss.outputs, -1)
        self._hessian = loss_hessian(problem, means, chosen, self._built < _ROUGH_HESSIANS)
        self._built += 1


def _with_intercepts(intercepts: Floats, coefs: Floats) -> Floats:
    return np.concatenate([intercepts[:, :, np.newaxis], coefs], axis=2).reshape(len(coefs), -1)
