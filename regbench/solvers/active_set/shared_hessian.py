"""Newton steps from a stale Hessian, which neighbouring λ share until convergence slows."""

import numpy as np

from regbench.arrays import Floats
from regbench.objective.hessian import loss_hessian
from regbench.solvers.active_set.hessian_sweeps import sweep
from regbench.solvers.active_set.quadratic import Factor, minimise
from regbench.solvers.base import Task
from regbench.solvers.pathwise.newton import NewtonState
from regbench.solvers.pathwise.working_set import kkt_ratios

_CANDIDATE_RATIO = 0.8  # of the KKT bound. Lower makes larger Hessians; higher, more rebuilds
_SLOW = 0.5  # a step from a new Hessian that leaves this share of the error has failed
_MAX_FAILURES = 3  # before approximate Hessians and solves give way to exact ones


class SharedHessian:
    """Its coordinates are, output by output, the intercept and the working set."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._factors = np.append(0.0, task.penalty.factors)
        self._working = np.arange(0)
        self._hessian: Floats = np.empty((0, 0))
        self._factor = Factor.empty(0)
        self._age = 0  # in steps
        self._budget = -1.0  # each step uses up the share of the error that it leaves
        self._failures = 0
        self._sweeps_suffice = True

    @property
    def _may_approximate(self) -> bool:
        """Single precision and coordinate descent are quick, but miss nearly flat directions."""
        return self._failures < _MAX_FAILURES

    def step(self, state: NewtonState) -> Floats:
        moving = state.moving
        points, gradients = state.points.take(moving, 0), state.gradients.take(moving, 0)
        ratios = self._ratios(points, gradients, state.rates.take(moving, 0))
        self._failures += self._age == 1 and state.contraction > _SLOW
        self._budget -= state.contraction
        must_move = ratios >= 1
        n_covered = np.count_nonzero(must_move.take(self._working))
        if self._budget < 0 or n_covered < np.count_nonzero(must_move):
            # A fit towards the small λ suits those that are about to join as well.
            lane = moving[len(moving) * 3 // 4]
            self._rebuild(ratios >= _CANDIDATE_RATIO, state.means[:, :, lane])
        self._age += 1
        flat, gradients = points.reshape(len(moving), -1), gradients.reshape(len(moving), -1)
        start, gradients = flat.take(self._working, 1), gradients.take(self._working, 1)
        flat[:, self._working] = self._minimum(start, gradients, state)
        return points

    def _ratios(self, points: Floats, gradients: Floats, rates: Floats) -> Floats:
        return kkt_ratios(points, gradients, rates, self._factors)

    def _rebuild(self, is_working: np.ndarray, means: Floats) -> None:
        problem = self._task.problem.rows
        self._hessian = loss_hessian(problem, means, is_working, self._may_approximate)
        self._working, self._age = is_working.ravel().nonzero()[0], 0
        self._factor = Factor.empty(len(self._working))
        # The more passes over the rows a Hessian costs, the longer it is kept.
        passes = 1 + len(self._working) ** 2 / (64 * is_working.size)
        self._budget = 0.25 * passes**0.5

    def _minimum(self, start: Floats, gradients: Floats, state: NewtonState) -> Floats:
        """Coordinate descent is the quicker, until the path reaches correlated columns."""
        rates = state.rates.take(state.moving, 0)
        hessian, factors = self._hessian, self._factors.take(self._working, mode="wrap")
        self._sweeps_suffice &= self._may_approximate
        is_mostly_active = 2 * np.count_nonzero(start) > start.size  # sweeps pay for the others too
        if (
            self._sweeps_suffice
            and is_mostly_active
            and sweep(hessian, gradients, start, rates, factors)
        ):
            return start
        self._sweeps_suffice &= not is_mostly_active
        problem = self._task.problem
        gap = self._task.tol * problem.null_loss / 100 * self._may_approximate
        # Back and forth along the λ, so that each call starts where the last one left the factor.
        order = slice(None, None, 1 if self._age % 2 else -1)
        (l1_rates, l2_rates), start = rates[order].T.copy(), start[order].copy()
        linear = start @ hessian - gradients[order]
        # Near separation, the residuals are as small as the curvature.
        scale = min(100 * hessian[0, 0] ** 0.5 * problem.score_scale, problem.residual_scale)
        return minimise(
            hessian, linear, l1_rates, l2_rates, factors, start, scale, gap, self._factor
        )[order]
