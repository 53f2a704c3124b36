"""Newton steps from one Hessian, which neighbouring λ share until it stops paying."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel
from regbench.objective.hessian import loss_hessian
from regbench.solvers.active_set.hessian_sweeps import sweep
from regbench.solvers.active_set.quadratic import minimise
from regbench.solvers.base import Task
from regbench.solvers.pathwise.newton import Standing

_NEAR = 0.8  # a zero coefficient is in the Hessian if its gradient is this share of its penalty
_SLOW = 0.5  # a step that leaves this share of the error has hardly helped
_MAX_LETDOWNS = 3


class SharedHessian:
    """Its coordinates are, output by output, the intercept and the chosen coefficients."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._factors = np.tile(np.append(0.0, task.penalty.factors), task.problem.loss.outputs)
        self._chosen = np.arange(0)
        self._hessian: Floats = np.empty((0, 0))
        self._age = 0  # in steps
        self._credit = -1.0  # each step uses up the share of the error that it leaves
        self._letdowns = 0  # new Hessians that hardly helped
        self._sweeps_suffice = True

    @property
    def _may_be_rough(self) -> bool:
        """Single precision and coordinate descent are quick, but blind to nearly flat valleys."""
        return self._letdowns < _MAX_LETDOWNS

    def step(self, standing: Standing) -> Floats:
        moving = standing.moving
        slopes = standing.slopes.take(moving, axis=0).reshape(len(moving), -1)
        points = standing.points.take(moving, axis=0).reshape(slopes.shape)
        rates, urges = standing.rates.take(moving, axis=0), np.zeros(len(self._factors))
        is_complete = _weigh(points, slopes, rates, self._factors, self._chosen, urges)
        self._letdowns += self._age == 1 and standing.progress > _SLOW
        self._credit -= standing.progress
        if self._credit < 0 or not is_complete:
            # A fit towards the front suits those that are about to join as well.
            self._rebuild(urges >= _NEAR, standing.means[:, :, moving[len(moving) * 3 // 4]])
        self._age += 1
        start, slopes = points.take(self._chosen, axis=1), slopes.take(self._chosen, axis=1)
        points[:, self._chosen] = self._minimum(start, slopes, rates)
        return points.reshape(len(moving), len(standing.means), -1)

    def _rebuild(self, is_chosen: np.ndarray, means: Floats) -> None:
        problem, by_output = self._task.problem.rows, is_chosen.reshape(len(means), -1)
        self._hessian = loss_hessian(problem, means, by_output, self._may_be_rough)
        self._chosen, self._age = is_chosen.nonzero()[0], 0
        passes = 1 + len(self._chosen) ** 2 / (64 * len(self._factors))  # that it has cost
        self._credit = 0.25 * passes**0.5

    def _minimum(self, start: Floats, slopes: Floats, rates: Floats) -> Floats:
        """Coordinate descent is the quicker, until the path reaches correlated columns."""
        hessian, factors = self._hessian, self._factors[self._chosen]
        self._sweeps_suffice &= self._may_be_rough
        if self._sweeps_suffice and sweep(hessian, slopes, start, rates, factors):
            return start
        self._sweeps_suffice = False
        budget = self._task.tol * self._task.problem.null_loss / 100 * self._may_be_rough
        l1_rates, l2_rates = rates.T.copy()
        linear = start @ hessian - slopes
        scale = min(100 * hessian[0, 0] ** 0.5, 1.0)  # near separation the residuals are small
        return minimise(hessian, linear, l1_rates, l2_rates, factors, start, scale, budget)


@kernel
def _weigh(
    points: Floats, slopes: Floats, rates: Floats, factors: Floats, chosen: Indices, urges: Floats
) -> bool:
    """Set each coordinate's largest pull over its penalty. Are all that would move chosen?"""
    for fit in range(len(points)):
        for j in range(len(factors)):
            threshold = rates[fit, 0] * factors[j]
            is_in = (points[fit, j] != 0) | (threshold == 0)
            urges[j] = max(urges[j], np.inf if is_in else abs(slopes[fit, j]) / threshold)
    left_out = 0
    for urge in urges:
        left_out += urge >= 1
    for j in chosen:
        left_out -= urges[j] >= 1
    return left_out == 0
