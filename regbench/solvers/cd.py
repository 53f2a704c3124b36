"""Coordinate descent: one coefficient at a time, each moved to its own optimum.

It needs no matrix but X, so it suits large sparse data. It crawls on strongly correlated columns.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from regbench.arrays import Floats
from regbench.lanes import LANES
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.penalty import TIE
from regbench.objective.problem import MomentProblem, RowProblem
from regbench.objective.sparse_products import Columns
from regbench.objective.spectrum import principal_axes
from regbench.solvers.base import IterativeSolver, Task
from regbench.solvers.parts.coordinates import DEPTH, descend
from regbench.solvers.parts.newton import Standing, newton_iterates
from regbench.solvers.parts.screening import follow_path

_MAX_EPOCHS = 60_000  # for one block of λ
_EPOCHS_A_STEP = 300


@dataclass(frozen=True)
class CoordinateDescent(IterativeSolver):
    name = "cd"
    remedy = "It ran out of epochs, as it does on strongly correlated columns. Use solver=auto."

    def solve(self, task: Task) -> Path:
        return follow_path(_with_few_rows(task), _solve_block, width=LANES)

    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        task = _with_few_rows(task)
        model = _Coordinates(task, DEPTH)
        for path in newton_iterates(task, model, _MAX_EPOCHS // DEPTH):
            yield model.epochs, path


def _solve_block(task: Task) -> Path:
    steps = newton_iterates(task, _Coordinates(task, _EPOCHS_A_STEP), _MAX_EPOCHS // _EPOCHS_A_STEP)
    return deque(steps, maxlen=1)[0]


def _with_few_rows(task: Task) -> Task:
    """Least squares sees only covariances, so two rows an axis can stand in for a tall table."""
    problem = task.problem
    is_tall = isinstance(problem, MomentProblem) and problem.n_samples > 4 * problem.n_features
    if not is_tall or problem.is_sparse or not problem.spreads.any():
        return task
    axes = principal_axes(problem)
    sds, rank = np.sqrt(axes.variances), len(axes.variances)
    explained = axes.cross / sds
    unexplained = np.sqrt((2 * problem.null_loss - explained @ explained).clip(min=0))
    X = np.vstack([(axes.directions * sds).T, np.zeros(problem.n_features)]) * (problem.spreads > 0)
    X, y = X * np.sqrt(rank + 1), np.append(explained, unexplained) * np.sqrt(rank + 1)
    weights = np.full(2 * rank + 2, 1 / (2 * rank + 2))
    design = Design(np.vstack([X, -X]), np.zeros(problem.n_features), weights)
    rows = RowProblem(problem.loss, design, np.append(y, -y)[np.newaxis], problem.spreads)
    return replace(task, problem=rows)


class _Coordinates:
    """Newton's quadratic model, minimised for one output after another."""

    def __init__(self, task: Task, max_epochs: int) -> None:
        self._task, self._problem, self._max_epochs = task, task.problem.rows, max_epochs
        design, spreads = self._problem.design, self._problem.spreads
        self._columns = design.compressed or Columns.of(sparse.csc_array(design.matrix))
        self._units = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
        self.epochs = 0

    def step(self, standing: Standing) -> Path:
        problem, penalty, means = self._problem, self._task.penalty, standing.at.predictions
        path = standing.path[np.arange(len(standing.path))]
        weights = problem.weights[:, np.newaxis]
        slopes = (means - problem.targets[:, :, np.newaxis]) * weights
        rates = np.outer(self._task.lambdas, [TIE * penalty.l1, penalty.l2])
        curvatures, goals, epochs = self._curvatures(means), self._goals(path), 0
        for k in range(problem.loss.outputs):
            coefs = path.coefs[:, k].copy()
            shifts, taken = descend(
                self._columns,
                slopes[k],
                curvatures[k],
                coefs,
                rates,
                penalty.factors,
                self._units,
                goals,
                self._max_epochs,
            )
            moves = coefs - path.coefs[:, k]
            shifts += moves @ problem.design.offsets
            path.coefs[:, k], epochs = coefs, max(epochs, taken)
            path.intercepts[:, k] += shifts
            if k + 1 < problem.loss.outputs:  # what one class gains, the others lose
                gains = problem.design.scores(Path.of(moves[:, np.newaxis], shifts[:, np.newaxis]))
                fits = np.s_[..., : len(path)]
                slopes[fits] -= means[fits] * (gains[:, 0].T * means[k][fits] * weights)
        self.epochs += epochs
        return (penalty.recentred(path) if problem.loss.outputs > 1 else path)[standing.moving]

    def _curvatures(self, means: Floats) -> Floats:
        loss, weights = self._problem.loss, self._problem.weights
        if loss.is_quadratic and (weights == weights[0]).all():
            return np.full((1, 1, LANES), weights[0])
        return loss.curvature(means).clip(min=1e-14) * weights[:, np.newaxis]

    def _goals(self, path: Path) -> Floats:
        """A gradient left over by δ leaves a gap of about δ ‖β‖₁."""
        problem, tol = self._problem, self._task.tol
        sizes = np.abs(path.coefs).sum(axis=1) @ problem.spreads
        enough = 0.5 * tol * problem.null_loss / (sizes + np.sqrt(problem.null_loss))
        # A model of the log loss is itself rough, and not worth solving closely.
        least = 0 if problem.loss.is_quadratic else 0.02 if problem.loss.outputs == 1 else 0.1
        return np.column_stack(np.broadcast_arrays(least, 0.2, enough))


SOLVER = CoordinateDescent
