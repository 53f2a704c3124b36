"""Pathwise coordinate descent, inside proximal Newton steps, on working sets.

It needs no matrix but X, so it suits large sparse data. It is slow on strongly correlated columns.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from regbench.arrays import Floats
from regbench.linalg.lane_math import LANES
from regbench.linalg.sparse_products import Columns
from regbench.losses.base import Loss
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.problem import MomentProblem, RowProblem
from regbench.objective.spectrum import principal_axes
from regbench.solvers.base import IterativeSolver, Task
from regbench.solvers.cd.anderson import DEPTH
from regbench.solvers.cd.row_model import FixedInputs
from regbench.solvers.cd.sweeps import descend
from regbench.solvers.pathwise.newton import NewtonState, newton_iterates
from regbench.solvers.pathwise.screening import follow_path

_SINGLE_PRECISION = 1e-6  # the least share of an error that one step can leave
_EPOCHS_A_STEP = 3 * DEPTH  # more save exact gradients, but let single precision drift


@dataclass(frozen=True)
class CoordinateDescent(IterativeSolver):
    name = "cd"
    losses = (Loss,)
    max_epochs: int = 50_000  # for one λ

    remedy = "It ran out of epochs, as it does on strongly correlated columns. Use solver=auto."

    def solve(self, task: Task) -> Path:
        few = max(1000, 2 * task.problem.n_samples)
        return follow_path(_with_few_rows(task), self._solve_block, LANES, few)

    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        task = _with_few_rows(task)
        model = _Coordinates(task, DEPTH)
        for path in newton_iterates(task, model, self.max_epochs // DEPTH):
            yield model.epochs, path

    def _solve_block(self, task: Task) -> Path:
        model, max_steps = _Coordinates(task, _EPOCHS_A_STEP), self.max_epochs // _EPOCHS_A_STEP
        return deque(newton_iterates(task, model, max_steps), maxlen=1)[0]


def _with_few_rows(task: Task) -> Task:
    """Least squares sees only covariances, so two rows an axis can stand in for a tall table."""
    problem = task.problem
    is_tall = isinstance(problem, MomentProblem) and problem.n_samples > 4 * problem.n_features
    if not is_tall or problem.is_sparse or not problem.column_sds.any():
        return task
    axes = principal_axes(problem)
    sds, rank = np.sqrt(axes.variances), len(axes.variances)
    explained = axes.cross / sds
    unexplained = np.sqrt((2 * problem.null_loss - explained @ explained).clip(min=0))
    X = np.vstack([(axes.directions * sds).T, np.zeros(problem.n_features)]) * (
        problem.column_sds > 0
    )
    X, y = X * np.sqrt(rank + 1), np.append(explained, unexplained) * np.sqrt(rank + 1)
    weights = np.full(2 * rank + 2, 1 / (2 * rank + 2))
    design = Design(np.vstack([X, -X]), np.zeros(problem.n_features), weights)
    rows = RowProblem(problem.loss, design, np.append(y, -y)[np.newaxis], problem.column_sds)
    return replace(task, problem=rows, tol=task.tol / 2)  # its gap is only nearly the table's


class _Coordinates:
    """Newton's quadratic model, minimised by sweeps over the columns."""

    def __init__(self, task: Task, max_epochs: int) -> None:
        problem, design = task.problem.rows, task.problem.rows.design
        columns = design.compressed or Columns.of(sparse.csc_array(design.matrix))
        # Columns of equal length come together, which helps branch prediction.
        order = np.argsort(np.diff(columns.starts), kind="stable")
        self._inputs = FixedInputs(
            columns,
            order[problem.column_sds[order] > 0],
            design.column_means,
            problem.column_sds,
            np.append(0.0, task.penalty.factors),
            problem.weights,
            problem.score_scale,
        )
        self._problem, self._tol, self._max_epochs, self.epochs = problem, task.tol, max_epochs, 0

    def step(self, state: NewtonState) -> Floats:
        loss, means, errors = self._problem.loss, state.means, state.errors
        shares = np.maximum(0.5 * self._tol / (errors + 1e-300), _SINGLE_PRECISION)
        hessians: Floats = np.ones(LANES)
        if not loss.is_quadratic:  # the model is inexact, and not worth solving closely
            shares = np.maximum(shares, np.minimum(np.sqrt(errors), 0.3))
            hessians = np.broadcast_to(self._problem.curvatures(means), means.shape)
        self.epochs += descend(
            self._inputs,
            means.reshape(-1, LANES),
            np.require(hessians, float, ["C", "W"]).reshape(-1, LANES),
            state.points,
            state.gradients,
            state.rates,
            shares[:, np.newaxis],
            self._max_epochs,
        )
        return state.points[state.moving]


SOLVER = CoordinateDescent
