"""Ridge and unpenalised fits from one decomposition, which serves every λ.

Along the principal axes the columns are uncorrelated, so least squares is a division. Nothing is
put in the null space: of all the solutions of a singular problem, this finds that of least norm.
"""

from dataclasses import dataclass

import numpy as np

from regbench.losses.base import Loss
from regbench.losses.squared import Squared
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.spectrum import Axes, principal_axes
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.active_set import ActiveSet
from regbench.solvers.base import Needs, Solver, Task
from regbench.solvers.svd.plain_ridge import solve_as_plain_ridge


@dataclass(frozen=True)
class Svd(Solver):
    name = "svd"
    losses = (Loss,)
    is_exact = True
    finds_minimum_norm = True

    def refusal(self, needs: Needs) -> str | None:
        if needs.l1:
            return "has no closed form for an L1 penalty"
        if needs.free_features and needs.loss is not Squared:
            return "cannot leave features unpenalised, except in least squares"
        return None

    def solve(self, task: Task) -> Path:
        return solve_as_plain_ridge(task, _solve)


def _solve(task: Task) -> Path:
    axes = principal_axes(task.problem, task.ridges.min())
    if task.problem.loss.is_quadratic:
        shrunk = axes.cross / (axes.variances + task.ridges[:, np.newaxis])
        rotated = Path.of(shrunk[:, np.newaxis])
    else:
        rotated = ActiveSet().solve(_rotated(task, axes))
    coefs = np.tensordot(rotated.dense(len(axes.variances)), axes.directions.T, 1)
    return Path.of(coefs, rotated.intercepts)


def _rotated(task: Task, axes: Axes) -> Task:
    """The same task, with the principal components for features."""
    rows, rank = task.problem.rows, len(axes.variances)
    components = rows.design.scores(Path.of(axes.directions.T[:, np.newaxis]))[:, 0]
    design = Design(np.ascontiguousarray(components.T), np.zeros(rank), rows.weights)
    problem = rows.with_design(design, np.sqrt(axes.variances))
    start = task.start and Path.of(
        task.start.dense(rows.n_features) @ axes.directions, task.start.intercepts
    )
    return Task(problem, ElasticNet.ridge(rank), task.ridges, task.tol / 4, start)


SOLVER = Svd
