"""Turn a ridge problem with penalty factors into one without, for solvers that rotate X."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from regbench.arrays import Floats, Indices
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.problem import RowProblem
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.base import Task


def solve_as_plain_ridge(task: Task, solve: Callable[[Task], Path]) -> Path:
    """`solve` meets no constant column and no factor but 1, and returns every coefficient."""
    varying = np.flatnonzero(task.problem.column_sds)
    if not len(varying):
        return task.starts()
    task = task.on(varying)
    factors = task.penalty.factors
    if not task.ridges.any() or (factors == 1).all():
        return solve(task).within(varying)
    if factors.all():
        return _solve_rescaled(task, solve).within(varying)
    return _solve_projected(task, solve).within(varying)


def _solve_rescaled(task: Task, solve: Callable[[Task], Path]) -> Path:
    """A column divided by √f has the same fit under a factor of 1."""
    units = 1 / np.sqrt(task.penalty.factors)
    problem = task.problem.rows.scaled(units)
    path = solve(Task(problem, ElasticNet.ridge(len(units)), task.ridges, task.tol))
    return Path.of(path.coefs * units, path.intercepts)


def _solve_projected(task: Task, solve: Callable[[Task], Path]) -> Path:
    """Least squares only: regress the unpenalised columns out, and fit them to what is left."""
    rows, factors = task.problem.rows, task.penalty.factors
    free, penalised = np.flatnonzero(factors == 0), np.flatnonzero(factors)
    others = np.column_stack([rows.design.columns(penalised).dense(), rows.targets[0]])
    slopes, left = _regressed(rows, free, others)
    column_sds = np.sqrt(rows.weights @ np.square(left[:, :-1]))
    column_sds[column_sds < 1e-13 * rows.column_sds[penalised]] = 0
    design = Design(np.ascontiguousarray(left[:, :-1]), np.zeros(len(penalised)), rows.weights)
    problem = RowProblem(rows.loss, design, left[:, -1:].T.copy(), column_sds)
    rest = Task(problem, task.penalty.on(penalised), task.lambdas, task.tol)
    coefs = np.empty((len(task.lambdas), 1, len(factors)))
    coefs[:, :, penalised] = solve_as_plain_ridge(rest, solve).dense(len(penalised))
    coefs[:, :, free] = slopes[:, -1] - coefs[:, :, penalised] @ slopes[:, :-1].T
    return Path.of(coefs)


def _regressed(rows: RowProblem, features: Indices, others: Floats) -> tuple[Floats, Floats]:
    X = rows.design.columns(features).dense()
    roots = np.sqrt(rows.weights)[:, np.newaxis]
    slopes = linalg.lstsq(X * roots, others * roots, cond=1e-13)[0]
    return slopes, others - X @ slopes
