"""The dual of an elastic net, for fits with more non-zero coefficients than rows.

Under a ridge term, each coefficient is a soft threshold of its column's product with the residuals.
What is left is a smooth problem with one unknown a row, its predicted mean. Nonlinear conjugate
gradients solve it for a block of λ at once, preconditioned by the Hessian of one of them.

Arrays are of shape (fits, outputs, rows or features).
"""

import numpy as np

from regbench.arrays import Floats
from regbench.losses.cross_entropy import CrossEntropy
from regbench.losses.squared import Squared
from regbench.objective.path import Path
from regbench.objective.problem import RowProblem
from regbench.penalties.elastic_net import ElasticNet, soft_threshold
from regbench.solvers.base import Task

_FEWEST_ACTIVE = 1.4  # non-zeros a row. With fewer, the primal is the smaller system
_MAX_STEPS = 30
_STEPS_A_HESSIAN = 10  # more save inversions, and let the preconditioner go stale
_TO_BOUNDARY = 0.8  # one step goes at most this share of the way to a probability of 0 or 1
_MARGIN = 1e-13  # and a start keeps this far from them


class DualNewton:
    """Solves the blocks of one path in turn."""

    def __init__(self) -> None:
        self._solved: dict[float, Floats] = {}  # the predicted means at each λ
        self._fewest_active = _FEWEST_ACTIVE

    def suits(self, task: Task) -> bool:
        if not isinstance(task.problem.loss, Squared | CrossEntropy):  # it uses their conjugates
            return False
        if not isinstance(task.penalty, ElasticNet) or task.needs.offsets:
            return False
        if not (task.start and task.ridges.all() and task.penalty.factors.all()):
            return False
        return bool(
            np.count_nonzero(task.start.coefs[-1]) > self._fewest_active * task.problem.n_samples
        )

    def solve(self, task: Task) -> Path | None:
        """None if the ridge term proves too slight to smooth the problem."""
        problem = task.problem.rows
        design, loss, weights = problem.design, problem.loss, problem.weights
        l1, l2 = task.elastic_net.rates(task.lambdas).T[:, :, np.newaxis, np.newaxis]
        thresholds, inverse_ridges = l1 * task.penalty.factors, 1 / (l2 * task.penalty.factors)
        means = self._start(task)
        correlations = design.correlate(weights * (problem.targets - means))
        direction, earlier, size = np.zeros_like(means), np.zeros_like(means), np.ones_like(l1)
        for step in range(_MAX_STEPS):
            coefs = soft_threshold(correlations, thresholds) * inverse_ridges
            hessians = means if loss.outputs > 1 else loss.hessian(means, problem.targets)
            gradient = design.scores(Path.of(coefs)) - loss.link(means)
            intercepts = _fit_intercepts(gradient, hessians, weights)
            errors = np.sqrt(np.square(hessians * gradient).sum(axis=1) @ weights)
            if errors.max() <= task.tol * problem.gradient_scale / 4:
                self._solved.update(zip(task.lambdas.tolist(), means, strict=True))
                return Path.of(coefs, intercepts)
            if step % _STEPS_A_HESSIAN == 0:
                fit = errors.argmax() if step else len(means) // 2
                inverse = _Preconditioner(
                    problem, hessians[fit], inverse_ridges[fit] * (coefs[fit] != 0)
                )
                direction[:] = 0
            newton = inverse.times(gradient)
            beta = _dot(weights * newton, gradient - earlier) / size  # Polak and Ribière's rule
            direction = newton + beta.clip(min=0) * direction
            earlier, size = gradient, _dot(weights * newton, gradient) + 1e-300
            shift = design.correlate(weights * direction)
            curvature = _dot(weights * direction, direction / hessians)
            curvature += _dot(shift * inverse_ridges, shift * (coefs != 0))
            length = _dot(weights * direction, gradient) / (curvature + 1e-300)
            if not loss.is_quadratic:
                used = np.maximum(length * direction / (1 - means), -length * direction / means)
                length /= (used.max(axis=(1, 2), keepdims=True) / _TO_BOUNDARY).clip(min=1)
            means += length * direction
            correlations -= length * shift
        self._fewest_active *= 1.5
        self._solved.clear()
        return None

    def _start(self, task: Task) -> Floats:
        """Residuals shrink about as a power of λ, which the last two fits reveal."""
        targets, lambdas = task.problem.rows.targets, task.lambdas.tolist()
        solved = self._solved or {lambdas[0]: _balanced_means(task)}
        last, *before = sorted(solved)
        residuals, power = targets - solved[last], 0.8
        if before:
            ratio = np.abs(targets - solved[before[0]]).sum() / np.abs(residuals).sum()
            power = np.clip(np.log(ratio) / np.log(before[0] / last), 0, 1)
        shares = np.minimum(task.lambdas / last, 1) ** power
        guesses = targets - np.multiply.outer(shares, residuals)
        means = np.array([solved.get(*pair) for pair in zip(lambdas, guesses, strict=True)])
        return means if task.problem.loss.is_quadratic else means.clip(_MARGIN, 1 - _MARGIN)


def _balanced_means(task: Task) -> Floats:
    """The first guess's predictions, with residuals that sum to zero as the intercept demands."""
    problem = task.problem.rows
    targets, means = problem.targets, problem.evaluate(task.starts()[:1]).predictions[:, :, 0]
    if problem.loss.is_quadratic:
        return means - (means - targets) @ problem.weights
    # Shrinking all the residuals of a class's rows keeps its probabilities between 0 and 1.
    rows_of = targets if len(targets) > 1 else np.vstack([1 - targets, targets])
    sums = ((targets - means) * problem.weights) @ rows_of.T
    shares = np.abs(np.linalg.svd(sums).Vh[-1])
    return targets - (targets - means) * (shares / shares.max() @ rows_of)


class _Preconditioner:
    """The inverse Hessian, among changes that keep the means' sums by output and by row."""

    def __init__(self, problem: RowProblem, hessians: Floats, inverse_ridges: Floats) -> None:
        self._roots = roots = np.sqrt(problem.weights)
        self._own = np.empty((len(hessians), len(roots), len(roots)))
        for k, active in enumerate(map(np.flatnonzero, inverse_ridges)):
            hessian = (
                problem.design.columns(active).scaled(np.sqrt(inverse_ridges[k, active])).row_gram()
            )
            inverse = np.linalg.inv(hessian + np.diag(1 / hessians[k]))
            along = inverse @ roots
            self._own[k] = inverse - np.outer(along, along / (along @ roots))
        if len(hessians) > 1:
            total = self._own.sum(axis=0)
            self._shared = np.linalg.inv(total + np.outer(roots, roots) * total.diagonal().mean())

    def times(self, gradient: Floats) -> Floats:
        changes = (gradient * self._roots).swapaxes(0, 1) @ self._own
        if len(changes) > 1:
            changes -= changes.sum(axis=0) @ self._shared @ self._own
        return changes.swapaxes(0, 1) / self._roots


def _fit_intercepts(gradient: Floats, hessians: Floats, weights: Floats) -> Floats:
    """Take out of the dual gradient what the intercepts can, and return those."""
    if gradient.shape[1] == 1:
        intercepts = -((hessians * gradient) @ weights) / (hessians @ weights)
        gradient += intercepts[:, :, np.newaxis]
        return intercepts
    # A shift common to a row's scores costs nothing either.
    gradient -= (hessians * gradient).sum(axis=1, keepdims=True)
    coupling = -(hessians * weights) @ hessians.swapaxes(1, 2)
    coupling += np.eye(hessians.shape[1]) * (hessians @ weights)[:, np.newaxis] + 1e-3
    shifts = -np.linalg.solve(coupling, ((hessians * gradient) @ weights)[:, :, np.newaxis])
    gradient += shifts - (hessians * shifts).sum(axis=1, keepdims=True)
    return shifts[:, :, 0]


def _dot(left: Floats, right: Floats) -> Floats:
    """For each fit, in a shape that multiplies its arrays."""
    return np.vecdot(left, right).sum(axis=1)[:, np.newaxis, np.newaxis]
