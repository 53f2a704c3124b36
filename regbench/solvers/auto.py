"""The fastest exact solver for the task, and others to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.losses.base import Loss
from regbench.objective.path import Path
from regbench.objective.spectrum import is_wide
from regbench.penalties.base import Penalty
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.norms import NormPenalty
from regbench.solvers.active_set import ActiveSet
from regbench.solvers.base import EXACT, Solver, Task
from regbench.solvers.cd import CoordinateDescent
from regbench.solvers.cholesky import Cholesky
from regbench.solvers.gd import GradientDescent
from regbench.solvers.svd import Svd
from regbench.solvers.tridiagonal import Tridiagonal

_SMALL = 400  # up to this many coefficients, factorising beats descending on sparse data
_LARGE = 4000  # past this many, a dense factorisation is out of reach
_FEWEST_EPOCHS = 500  # before descent gives way to a factorisation, however small that is
_PROXIMAL_EPOCHS = 20_000  # enough up to a condition number of about a million
_FALLBACK_EPOCHS = 2000  # where rounding defeats the active set, more would not help either
_GRAM_CONDITION = 1e9  # past this bound on the condition number, a Gram matrix loses too much


@dataclass(frozen=True)
class Auto(Solver):
    name = "auto"
    losses = (Loss,)
    penalties = (Penalty,)
    is_exact = True
    remedy = (
        "The problem is too ill-conditioned for that. Where columns are nearly equal, replace one "
        "by their difference; or raise solver.tol."
    )

    def attempts(self, task: Task) -> Iterator[Solver]:
        ranked: list[Solver] = []
        if isinstance(task.penalty, ElasticNet):
            ranked = _for_l1(task) if task.has_l1 else _for_smooth(task)
        elif isinstance(task.penalty, NormPenalty) and (task.has_l1 or _size(task) <= _LARGE):
            ranked = [ActiveSet()]
        # It needs no Hessian, which a user's loss may all but lack, or which may be too large.
        if task.needs.has_plugin or not ranked:
            ranked.append(GradientDescent(epochs=_PROXIMAL_EPOCHS))
        return (solver for solver in ranked if not solver.why_not(task.needs))

    def solve(self, task: Task) -> Path:
        return next(self.attempts(task)).solve(task)


def _for_l1(task: Task) -> list[Solver]:
    problem = task.problem
    size = min(problem.n_samples, problem.n_features) if problem.loss.is_quadratic else _size(task)
    if task.tol <= EXACT and task.start:  # a last polish, whose size is known
        size = min(size, int(np.count_nonzero(task.start.coefs)))
    if problem.is_sparse and size > _SMALL:
        return _descent_then(task, ActiveSet())
    return [ActiveSet(), CoordinateDescent(_FALLBACK_EPOCHS)]


def _descent_then(task: Task, *direct: Solver) -> list[Solver]:
    """Coordinate descent gets about as long as a factorisation would take."""
    if not _is_affordable(task):
        return [CoordinateDescent()]
    epoch = task.problem.rows.design.matrix.size * task.problem.loss.outputs
    patience = max(_rank_bound(task) ** 3 // (40 * epoch + 1), _FEWEST_EPOCHS)
    return [CoordinateDescent(patience), *direct]


def _for_smooth(task: Task) -> list[Solver]:
    problem = task.problem
    trace = np.square(problem.column_sds).sum()
    is_regular = task.ridges.min() * _GRAM_CONDITION > trace
    if not problem.loss.is_quadratic:
        needs_rotation = is_wide(problem) or not is_regular
        direct = [Svd(), ActiveSet()] if needs_rotation else [ActiveSet(), Svd()]
        is_sparse = problem.is_sparse and _size(task) > _SMALL // 2
        return _descent_then(task, *direct) if is_sparse or not _is_affordable(task) else direct
    if problem.is_sparse and problem.n_features > _LARGE:
        return [Tridiagonal(), CoordinateDescent()][task.needs.free_features :]
    if len(task.lambdas) <= 3 and not is_wide(problem) and not problem.is_sparse:
        return [Cholesky(), Svd()]
    return [Tridiagonal(), Svd()] if is_regular else [Svd()]


def _size(task: Task) -> int:
    return task.problem.n_features * task.problem.loss.outputs


def _rank_bound(task: Task) -> int:
    return min(_size(task), task.problem.n_samples * task.problem.loss.outputs)


def _is_affordable(task: Task) -> bool:
    return _rank_bound(task) <= _LARGE


SOLVER = Auto
