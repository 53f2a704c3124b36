"""Proximal Newton along a path, for eight λ at once: one pass over the rows advances them all.

Each step minimises a quadratic model of the loss plus the penalty, and backtracks if the objective
rises. When a fit has converged, the next λ takes its lane, warm-started from its neighbours.
"""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.linalg.lane_math import LANES
from regbench.objective.path import Path
from regbench.penalties.bounded import Bounded
from regbench.penalties.group_lasso import GroupLasso
from regbench.solvers.base import Task
from regbench.solvers.pathwise.warm_start import extrapolated, extrapolated_to_zero, secant_step

_BACKTRACK = 0.3  # of a step that failed. Lower saves passes over the rows, but wastes progress
_BLOW_UP = 1e3  # a step that multiplies the objective by this is divided by it
_ROUNDING_FLOOR = 1e-9  # below this, an error that has stopped falling is taken for rounding
_MAX_STALLS = 8  # such steps, before the fit is given up. Further ones rarely gain a digit
_ULP = 2e-16
_MARGIN = 0.9  # of the tolerance: a fit is scored again among all features, with other rounding
# Caps on a warm start. Higher ones save steps on a smooth path, and overshoot at its kinks.
_MAX_ACCELERATION = 0.5  # of the log of the path's speed, for each unit of log λ
_MAX_SECANT_STEP = 8.0
_OBJECTIVE, _LEAST_ERROR, _STEPS_LEFT, _STALLS = range(4)  # the rows of a record


class NewtonState(NamedTuple):
    """The fits under way, one a lane."""

    points: Floats  # (fits, outputs, 1 + features): each intercept, then its coefficients
    gradients: Floats  # the loss's derivatives by those
    rates: Floats  # (fits, 2): of L1, and of L2
    means: Floats  # (outputs, rows, LANES)
    errors: Floats
    moving: Indices  # the lanes that are to take a step
    contraction: float  # the mean share of their errors that their last steps left


class QuadraticModel(Protocol):
    """A quadratic approximation of the loss, and a way to minimise it under the penalty."""

    def step(self, state: NewtonState) -> Floats:
        """The next points of the moving fits."""
        ...


def newton_iterates(task: Task, model: QuadraticModel, max_steps: int) -> Iterator[Path]:
    """The best fits so far, overwritten at each step, until all meet the tolerance."""
    if task.problem is not task.problem.rows:  # the models need each row's prediction
        task = replace(task, problem=task.problem.rows)
    problem, lambdas, starts = task.problem, task.lambdas, task.starts()
    penalty = task.norm_penalty
    points, rates = _joined(starts.intercepts, starts.coefs), penalty.rates(lambdas)
    best = penalty.feasible(np.zeros_like(starts.coefs))
    to_beat = np.inf if best.any() else problem.null_loss  # bounds may rule the null fit out
    best = _joined(problem.null.intercepts.repeat(len(best), axis=0), best)
    answer = Path.of(best[:, :, 1:], best[:, :, 0])
    record = np.repeat([[to_beat], [np.inf], [max_steps], [0]], len(points), axis=1)
    flat = points.reshape(len(points), -1), best.reshape(len(points), -1), record
    n_given, has_l1 = len(task.start or ()), task.has_l1 and not isinstance(penalty, GroupLasso)
    # The deviance of large counts is a small difference of terms as large as the curvature.
    rounding = 1e-14 * max(problem.null_loss, problem.curvature * problem.score_scale**2 / 2)
    rounding *= max(problem.n_samples / 1000, 1)  # equal terms round alike, so their errors add up
    sds = np.tile(np.append(0.0, problem.column_sds / problem.score_scale), problem.loss.outputs)
    fits, n_begun, tol = np.arange(min(LANES, len(points))), 0, _MARGIN * task.tol
    while len(fits):
        now, n_begun = points.take(fits, axis=0), max(n_begun, int(fits[-1]) + 1)
        if isinstance(penalty, Bounded):
            now[:, :, 1:] = points[fits, :, 1:] = penalty.feasible(now[:, :, 1:])
        trial = Path(starts.support, now[:, :, 1:].copy(), now[:, :, 0].copy())
        at, found = task.certificates.score(lambdas[fits], trial)
        # A ridge fit's gap is the square of its error, so the KKT residual is held to `tol` too.
        errors = np.maximum(found.gaps, found.residuals)
        shares = _accept_or_backtrack(*flat, fits, found.objectives, errors, sds, tol, rounding)
        if not penalty.is_convex:
            has_diverged = problem.have_diverged(at) & (shares >= 0)
            record[_STEPS_LEFT, fits[has_diverged]] = shares[has_diverged] = -1
        yield answer
        if len(moving := (shares >= 0).nonzero()[0]):
            gradients, mean = _joined(at.intercept_gradients, at.gradients), fmean(shares[moving])
            state = NewtonState(now, gradients, rates[fits], at.predictions, errors, moving, mean)
            points[fits[moving]] = model.step(state)
        fits = _refill_lanes(*flat, fits, lambdas, n_begun, n_given, has_l1)


def _joined(intercepts: Floats, coefs: Floats) -> Floats:
    """In C order, so that reshaping gives views."""
    return np.ascontiguousarray(np.concatenate((intercepts[:, :, np.newaxis], coefs), axis=2))


@kernel
def _accept_or_backtrack(
    points: Floats,
    best: Floats,
    record: Floats,
    fits: Indices,
    objectives: Floats,
    errors: Floats,
    sds: Floats,
    tol: float,
    rounding: float,
) -> Floats:
    """Returns each error over the least before it, or -1 where no new Newton step is due."""
    shares = np.empty(len(fits))
    for lane in range(len(fits)):
        fit, error = fits[lane], errors[lane]
        point, kept, past = points[fit], best[fit], record[:, fit]
        past[_STEPS_LEFT], shares[lane] = past[_STEPS_LEFT] - 1, -1
        size = 0.0  # of the terms in a score, which sets the rounding error where they cancel
        for j in range(len(kept)):
            size += abs(kept[j]) * sds[j]
        if not objectives[lane] <= past[_OBJECTIVE] + rounding * (1 + size / 100):
            step = _BACKTRACK if objectives[lane] < _BLOW_UP * past[_OBJECTIVE] else 1 / _BLOW_UP
            for j in range(len(point)):
                point[j] = kept[j] + (step * (point[j] - kept[j]) if abs(point[j]) < np.inf else 0)
            continue
        for j in range(len(point)):
            kept[j] = point[j]
        past[_STALLS] += past[_LEAST_ERROR] <= error < max(_ROUNDING_FLOOR, _ULP * size**2)
        if error <= tol or past[_STALLS] == _MAX_STALLS:
            past[_STEPS_LEFT] = -1
        if past[_STEPS_LEFT] >= 0:
            shares[lane] = min(error / past[_LEAST_ERROR], 1.0)
        past[_OBJECTIVE], past[_LEAST_ERROR] = objectives[lane], min(past[_LEAST_ERROR], error)
    return shares


@kernel
def _refill_lanes(
    points: Floats,
    best: Floats,
    record: Floats,
    fits: Indices,
    lambdas: Floats,
    n_begun: int,
    n_given: int,
    has_l1: bool,
) -> Indices:
    """The fits that are not done, and as many new ones as there are free lanes."""
    lanes, count, last = np.empty(LANES, np.intp), 0, n_begun - 1
    for fit in fits:
        if record[_STEPS_LEFT, fit] >= 0:
            lanes[count], count = fit, count + 1
    for fit in range(n_begun, min(n_begun + LANES - count, len(lambdas))):
        lanes[count], count = fit, count + 1
        # Its neighbour's best does at least as well under a smaller λ: a start has to beat that.
        record[_OBJECTIVE, fit] = record[_OBJECTIVE, last]
        for j in range(best.shape[1]):
            best[fit, j] = best[last, j]
        if fit >= n_given:
            _warm_start(points, lambdas, last, fit, has_l1)
    return lanes[:count]


@routine
def _warm_start(points: Floats, lambdas: Floats, last: int, fit: int, has_l1: bool) -> None:
    """Secant extrapolation in log λ, with a capped correction for the path's change of speed."""
    near, middle, far = points[last], points[last - 2], points[last - 4]
    step = 0.0
    if lambdas[fit] > 0:
        at_far, at_middle = np.log(lambdas[last - 4]), np.log(lambdas[last - 2])
        at_near, ahead = np.log(lambdas[last]), np.log(lambdas[fit])
        length, overlap = 1e-300, 0.0
        for j in range(len(near)):
            length += (near[j] - middle[j]) ** 2
            overlap += (near[j] - middle[j]) * (middle[j] - far[j])
        earlier_speed = overlap / length * secant_step(at_far, at_middle, at_near)  # over today's
        acceleration = (1 - earlier_speed) / (at_far - at_near)
        acceleration = max(min(acceleration, _MAX_ACCELERATION), -_MAX_ACCELERATION)
        step = secant_step(at_middle, at_near, ahead) * np.exp(acceleration * (at_middle - ahead))
        step = min(step, _MAX_SECANT_STEP)
    for j in range(len(near)):
        if has_l1:
            points[fit, j] = extrapolated_to_zero(middle[j], near[j], step)
        else:
            points[fit, j] = extrapolated(middle[j], near[j], step)
