"""The active-set method for groups, bounds and concave penalties."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.objective.path import Path
from regbench.penalties.norms import ALONE
from regbench.solvers.active_set.blocks.descent import minimise_blocks
from regbench.solvers.active_set.blocks.moves import Blocks
from regbench.solvers.active_set.shared_hessian import SharedHessian
from regbench.solvers.base import Task
from regbench.solvers.pathwise.newton import NewtonState

_MARGIN = 0.9  # of the tolerance
_OF_LAMBDA = 1e-3  # the residual that is allowed at most, which matters for the smallest λ
_FORCING = 0.03  # of a fit's KKT residual: what the minimum of an inexact model may leave
_SHORT, _MAX_DAMPING = 0.05, 1e4


class BlockProblem:
    """A quadratic, with each block's coordinates together, scaled so that its norm is plain."""

    def __init__(self, task: Task, hessian: Floats, features: Indices) -> None:
        """`features` has each coordinate's, or −1 for an intercept."""
        penalty, of_intercept = task.norm_penalty, (ALONE, 1.0, 0.0, -np.inf, np.inf)
        order = np.argsort(np.append(penalty.layout.groups, ALONE)[features], kind="stable")
        groups, scales, factors, lower, upper = (
            np.append(own, other)[features[order]]
            for own, other in zip(penalty.layout, of_intercept, strict=True)
        )
        sds = np.append(task.problem.column_sds, 1.0)[features[order]]
        is_first = (np.diff(groups, prepend=ALONE) != 0) | (groups == ALONE) | (factors == 0)
        edges, units = (
            np.append(is_first.nonzero()[0], len(order)),
            scales / np.where(sds, sds, np.inf),
        )
        self._blocks = Blocks(
            edges, is_first.cumsum() - 1, factors, lower, upper, units, *penalty.taper
        )
        if (np.diff(order) < 0).any():
            hessian = hessian.take(order, axis=0).take(order, axis=1)
        self._hessian = hessian / np.outer(scales, scales) if (scales != 1).any() else hessian
        self._order, self._scales = order, scales

    def minimum(
        self, linear: Floats, rates: Floats, starts: Floats, goals: Floats, damping: float = 1.0
    ) -> Floats:
        """`damping` multiplies the Hessian. Dividing all else by it does the same."""
        order, scales = self._order, self._scales
        linear, starts = linear.take(order, axis=1) / scales, starts.take(order, axis=1) * scales
        blocks = self._blocks
        blocks = blocks._replace(onset=blocks.onset * damping, concavity=blocks.concavity / damping)
        found = minimise_blocks(
            self._hessian, linear / damping, rates / damping, blocks, starts, goals / damping
        )
        return (found / scales).take(np.argsort(order), axis=1)


def least_squares_by_blocks(task: Task) -> Path:
    problem, lambdas = task.problem, task.lambdas
    start = (task.start or problem.null)[:1].dense(problem.n_features)[:, 0]
    goals = np.full(len(lambdas), _MARGIN * task.tol * problem.gradient_scale)
    goals = np.minimum(goals, _OF_LAMBDA * lambdas)
    quadratic = BlockProblem(task, problem.gram, np.arange(problem.n_features))
    rates = task.norm_penalty.rates(lambdas)
    return Path.of(
        quadratic.minimum(-problem.at_null.gradients[0], rates, start, goals)[:, np.newaxis]
    )


class BlockHessian(SharedHessian):
    damping = 1.0

    def _ratios(self, points: Floats, gradients: Floats, rates: Floats) -> Floats:
        penalty = self._task.norm_penalty
        ratios = np.full(points.shape[2] - 1, np.inf)
        if rates[:, 0].all():
            entries = penalty.lambda_max(gradients[:, :, 1:])
            ratios = (entries * (penalty.l1 / rates[:, :1])).max(axis=0)
        ratios[points[:, :, 1:].any(axis=(0, 1))] = np.inf
        return np.tile(np.append(np.inf, ratios), (points.shape[1], 1))

    def _rebuild(self, is_working: np.ndarray, means: Floats) -> None:
        super()._rebuild(is_working, means)
        features = is_working.nonzero()[1] - 1
        self._quadratic = BlockProblem(self._task, self._hessian, features)

    def _minimum(self, start: Floats, gradients: Floats, state: NewtonState) -> Floats:
        errors = np.maximum(_FORCING * state.errors[state.moving].clip(max=1), self._task.tol / 10)
        goals, rates = errors * self._task.problem.gradient_scale, state.rates[state.moving]
        linear = self.damping * start @ self._hessian - gradients
        return self._quadratic.minimum(linear, rates, start, goals, self.damping)


class ConcaveModel:
    """Neighbouring λ may lie in different local minima, and the objective may rise on the whole way
    to a step's end. A fit whose step came to nothing gets a damped Hessian of its own."""

    def __init__(self, task: Task) -> None:
        self._task, self._shared = task, BlockHessian(task)
        # By λ.
        self._own: dict[float, BlockHessian] = {}
        self._last_steps: dict[float, tuple[Floats, Floats]] = {}

    def step(self, state: NewtonState) -> Floats:
        lambdas, points = state.rates[state.moving, 0].tolist(), state.points[state.moving]
        ends = points.copy()
        for place, (lam, point) in enumerate(zip(lambdas, points, strict=True)):
            start, end = self._last_steps.get(lam, (point, point))
            was_cut_short = np.abs(point - start).max() < _SHORT * np.abs(end - start).max()
            if model := self._own.get(lam):
                model.damping = (
                    min(4 * model.damping, _MAX_DAMPING)
                    if was_cut_short
                    else max(model.damping / 2, 1)
                )
            elif was_cut_short:
                model = self._own[lam] = BlockHessian(self._task)
            if model:
                ends[place] = model.step(
                    state._replace(moving=state.moving[[place]], contraction=1.0)
                )[0]
        if (is_shared := ~np.isin(lambdas, list(self._own))).any():
            ends[is_shared] = self._shared.step(state._replace(moving=state.moving[is_shared]))
        self._last_steps.update(zip(lambdas, zip(points, ends, strict=True), strict=True))
        self._own = {lam: model for lam, model in self._own.items() if lam in state.rates[:, 0]}
        return ends
