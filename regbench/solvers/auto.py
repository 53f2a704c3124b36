"""The fastest exact solver for the task, and others to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.objective.path import Path
from regbench.objective.spectrum import is_wide
from regbench.solvers.active_set import ActiveSet
from regbench.solvers.base import Solver, Task
from regbench.solvers.cd import CoordinateDescent
from regbench.solvers.cholesky import Cholesky
from regbench.solvers.svd import Svd
from regbench.solvers.tridiagonal import Tridiagonal

_SMALL = 500  # up to this many coefficients, sparse data gains nothing from staying sparse
_LARGE = 4000  # past this many, a dense factorisation is out of reach
_GRAM_CONDITION = 1e9  # past this bound on the condition number, a Gram matrix loses too much


@dataclass(frozen=True)
class Auto(Solver):
    name = "auto"
    is_exact = True
    remedy = "The problem is too ill-conditioned for that: raise lambda or solver.tol."

    def attempts(self, task: Task) -> Iterator[Solver]:
        ranked = _for_smooth(task) if task.is_smooth else _for_l1(task)
        return (solver for solver in ranked if not solver.refusal(task.needs))

    def solve(self, task: Task) -> Path:
        return next(self.attempts(task)).solve(task)


def _for_l1(task: Task) -> list[Solver]:
    problem = task.problem
    if problem.is_sparse and problem.n_features * problem.loss.outputs > _SMALL:
        return [CoordinateDescent(), ActiveSet()] if _is_affordable(task) else [CoordinateDescent()]
    return [ActiveSet(), CoordinateDescent()]


def _for_smooth(task: Task) -> list[Solver]:
    problem = task.problem
    trace = np.square(problem.spreads).sum()
    is_regular = task.ridges.min() * _GRAM_CONDITION > trace
    if not problem.loss.is_quadratic:
        if not _is_affordable(task) or (problem.is_sparse and problem.n_features > _SMALL):
            return [CoordinateDescent()]
        needs_rotation = is_wide(problem) or not is_regular
        return [Svd(), ActiveSet()] if needs_rotation else [ActiveSet(), Svd()]
    if problem.is_sparse and problem.n_features > _LARGE:
        return [Tridiagonal(), CoordinateDescent()][task.needs.free_features :]
    if len(task.lambdas) <= 3 and not is_wide(problem) and not problem.is_sparse:
        return [Cholesky(), Svd()]
    return [Tridiagonal(), Svd()] if is_regular else [Svd()]


def _is_affordable(task: Task) -> bool:
    problem = task.problem
    return min(problem.n_samples, problem.n_features) * problem.loss.outputs <= _LARGE


SOLVER = Auto
