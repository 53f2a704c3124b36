"""Proximal Newton along a path, for eight λ at once: one pass over the rows advances them all.

When a fit is done, the next λ takes its lane, and starts from where its neighbours point.
"""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.linalg.lanes import LANES
from regbench.objective.path import Path
from regbench.solvers.base import Task

_BACKTRACK = 0.3
_WILD = 1e3  # a step that multiplies the objective by this is divided by it
_ROUNDING_FLOOR = 1e-9  # below this, an error that has stopped falling is given up on
_PATIENCE = 8
_ULP = 2e-16
_MARGIN = 0.9  # of the tolerance: a fit is scored again among all features, with other rounding
_MAX_BEND = 0.5  # of the log of a path's speed, for each unit of log λ
_MAX_REACH = 8.0  # strides
_OBJECTIVE, _LEAST_ERROR, _STEPS_LEFT, _STALLS = range(4)  # the rows of a record


class Standing(NamedTuple):
    """The fits under way, one a lane."""

    points: Floats  # (fits, outputs, 1 + features): each intercept, then its coefficients
    slopes: Floats  # the loss's derivatives by those
    rates: Floats  # (fits, 2): of L1, and of L2
    means: Floats  # (outputs, rows, LANES)
    errors: Floats
    moving: Indices  # the lanes that are to take a step
    progress: float  # the mean share of their errors that their last steps left


class LocalModel(Protocol):
    """A quadratic stand-in for the loss, and a way to minimise it under the penalty."""

    def step(self, standing: Standing) -> Floats:
        """The next points of the moving fits."""
        ...


def newton_iterates(task: Task, model: LocalModel, max_steps: int) -> Iterator[Path]:
    """The best fits so far, overwritten at each step, until all meet the tolerance."""
    if task.problem is not task.problem.rows:  # the models need each row's prediction
        task = replace(task, problem=task.problem.rows)
    problem, lambdas, starts = task.problem, task.lambdas, task.starts()
    points, rates = _joined(starts.intercepts, starts.coefs), task.penalty.rates(lambdas)
    best = np.zeros_like(points)
    best[:, :, 0] = problem.null.intercepts
    answer = Path.of(best[:, :, 1:], best[:, :, 0])
    record = np.repeat([[problem.null_loss], [np.inf], [max_steps], [0]], len(points), axis=1)
    state = points.reshape(len(points), -1), best.reshape(len(points), -1), record
    n_given, is_smooth, rounding = len(task.start or ()), task.is_smooth, 1e-14 * problem.null_loss
    sds, tol = np.tile(np.append(0.0, problem.spreads), problem.loss.outputs), _MARGIN * task.tol
    fits, n_begun = np.arange(min(LANES, len(points))), 0
    while len(fits):
        now, n_begun = points.take(fits, axis=0), max(n_begun, int(fits[-1]) + 1)
        trial = Path(starts.support, now[:, :, 1:].copy(), now[:, :, 0].copy())
        at, found = task.ledger.score(lambdas[fits], trial)
        # A ridge fit's gap is the square of its error, so the residual is held to `tol` as well.
        errors = np.maximum(found.gaps, found.residuals)
        progress = _judge(*state, fits, found.objectives, errors, sds, tol, rounding, problem.scale)
        yield answer
        if len(moving := (progress >= 0).nonzero()[0]):
            slopes, mean = _joined(at.intercept_gradients, at.gradients), fmean(progress[moving])
            standing = Standing(now, slopes, rates[fits], at.predictions, errors, moving, mean)
            points[fits[moving]] = model.step(standing)
        fits = _refill(*state, fits, lambdas, n_begun, n_given, is_smooth)


def _joined(intercepts: Floats, coefs: Floats) -> Floats:
    """In C order, so that reshaping gives views."""
    return np.ascontiguousarray(np.concatenate((intercepts[:, :, np.newaxis], coefs), axis=2))


@kernel
def _judge(
    points: Floats,
    best: Floats,
    record: Floats,
    fits: Indices,
    objectives: Floats,
    errors: Floats,
    sds: Floats,
    tol: float,
    rounding: float,
    scale: float,
) -> Floats:
    """Keep the steps that helped, and shorten the others.

    Returns each error over the least before it, or -1 where no new step is due.
    """
    progress = np.empty(len(fits))
    for lane in range(len(fits)):
        fit, error = fits[lane], errors[lane]
        point, kept, past = points[fit], best[fit], record[:, fit]
        past[_STEPS_LEFT], progress[lane] = past[_STEPS_LEFT] - 1, -1
        size = 0.0  # of the terms in a score, which sets the rounding error where they cancel
        for j in range(len(kept)):
            size += abs(kept[j]) * sds[j] / scale
        if not objectives[lane] <= past[_OBJECTIVE] + rounding * (1 + size / 100):
            share = _BACKTRACK if objectives[lane] < _WILD * past[_OBJECTIVE] else 1 / _WILD
            for j in range(len(point)):
                point[j] = kept[j] + (share * (point[j] - kept[j]) if abs(point[j]) < np.inf else 0)
            continue
        for j in range(len(point)):
            kept[j] = point[j]
        past[_STALLS] += past[_LEAST_ERROR] <= error < max(_ROUNDING_FLOOR, _ULP * size**2)
        if error <= tol or past[_STALLS] == _PATIENCE:
            past[_STEPS_LEFT] = -1
        if past[_STEPS_LEFT] >= 0:
            progress[lane] = min(error / past[_LEAST_ERROR], 1.0)
        past[_OBJECTIVE], past[_LEAST_ERROR] = objectives[lane], min(past[_LEAST_ERROR], error)
    return progress


@kernel
def _refill(
    points: Floats,
    best: Floats,
    record: Floats,
    fits: Indices,
    lambdas: Floats,
    n_begun: int,
    n_given: int,
    is_smooth: bool,
) -> Indices:
    """The fits that are not done, and as many new ones as there are free lanes."""
    lanes, count, last = np.empty(LANES, np.intp), 0, n_begun - 1
    for fit in fits:
        if record[_STEPS_LEFT, fit] >= 0:
            lanes[count], count = fit, count + 1
    for fit in range(n_begun, min(n_begun + LANES - count, len(lambdas))):
        lanes[count], count = fit, count + 1
        # Its neighbour's best does at least as well under a smaller λ: a guess has to beat that.
        record[_OBJECTIVE, fit] = record[_OBJECTIVE, last]
        for j in range(best.shape[1]):
            best[fit, j] = best[last, j]
        if fit >= n_given:
            _extrapolate(points, lambdas, last, fit, is_smooth)
    return lanes[:count]


@routine
def _extrapolate(points: Floats, lambdas: Floats, last: int, fit: int, is_smooth: bool) -> None:
    """Go on in the direction of the last stride, as far as the stride before it suggests."""
    near, middle, far = points[last], points[last - 2], points[last - 4]
    reach = 0.0
    if lambdas[fit] > 0:
        ahead = np.log(lambdas[last] / lambdas[fit])
        stride = np.log(lambdas[last - 2] / lambdas[last])
        before = np.log(lambdas[last - 4] / lambdas[last - 2])
        length, overlap = 1e-300, 0.0
        for j in range(len(near)):
            length += (near[j] - middle[j]) ** 2
            overlap += (near[j] - middle[j]) * (middle[j] - far[j])
        bend = (1 - overlap / length * stride / before) / (stride + before)
        bend = max(min(bend, _MAX_BEND), -_MAX_BEND)
        reach = min(ahead / stride * np.exp(bend * (ahead + stride)), _MAX_REACH)
    for j in range(len(near)):
        guess = near[j] + reach * (near[j] - middle[j])
        points[fit, j] = guess if is_smooth or guess * near[j] > 0 else 0.0
