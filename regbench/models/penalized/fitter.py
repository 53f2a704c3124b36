"""Every fit passes through here: the solver proposes, and the objective certifies."""

from dataclasses import dataclass, field, replace

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.errors import InputError, UnsupportedError
from regbench.linalg.lane_math import LANES
from regbench.losses.base import Loss
from regbench.objective.certificate import Certificate
from regbench.objective.dual_refinement import refined_gap
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.bounded import Bounded, BoundedElasticNet
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.auto import Auto
from regbench.solvers.base import EXACT, IterativeSolver, Solver, Task


class NoOptimumError(UnsupportedError):
    def __init__(self, loss: Loss, by_factors: bool) -> None:
        remedy = "Fit with a penalty whose every lambda is above 0."
        super().__init__(
            f"{loss.why_no_optimum} (in all rows or in one training set), so without a penalty "
            "no optimum exists: the coefficients would grow for ever. "
            + ("Raise the penalty factors that are 0." if by_factors else remedy)
        )


@dataclass(frozen=True)
class Fit:
    path: Path
    certificate: Certificate
    solver: Solver  # the one that ran
    n_repeated: int = 0  # the last so many λ have no optimum, and repeat the fit before them

    @property
    def gap(self) -> float:
        return float(self.certificate.gaps.max())


@dataclass
class Fitter:
    """Runs one solver, and keeps the gap of every path that it was asked for."""

    solver: Solver
    tol: float
    gaps: list[float] = field(default_factory=list)  # appending is safe between threads

    @property
    def worst_gap(self) -> float:
        return max(self.gaps, default=0.0)

    def fit(
        self, problem: Problem, penalty: Penalty, lambdas: Floats, start: Path | None = None
    ) -> Fit:
        task = Task(problem, penalty, lambdas, self.tol, start)
        if lacks_optimum(problem, np.flatnonzero(penalty.factors * lambdas[-1] == 0), penalty):
            raise NoOptimumError(problem.loss, by_factors=lambdas[-1] > 0)
        if penalty.is_convex or problem.loss.is_separable:
            return self.solve(task)
        return self._until_divergence(task)

    def _until_divergence(self, task: Task) -> Fit:
        """Once a concave penalty spares enough features to put all events in order, the path ends,
        as ncvreg's does."""
        problem, paths = task.problem, [task.start[-1:] if task.start else task.starts()[:1]]
        for first in range(0, len(task.lambdas), LANES):
            part = task.at(task.lambdas[first : first + LANES], paths[-1][-1:])
            fit = self._best_attempt(part)
            have_diverged = problem.have_diverged(problem.evaluate(fit.path))
            paths.append(fit.path[: np.append(have_diverged, True).argmax()].trimmed())
            if have_diverged.any():
                break
        path = Path.joined(paths)
        if (n_reached := len(path) - 1) == 0 and len(task.lambdas) == 1:
            raise UnsupportedError(
                "At this λ the penalty spares enough features to put all events in their order, so "
                "no optimum exists. Raise lambda, or use penalty=lasso."
            )
        places = np.arange(1, len(task.lambdas) + 1).clip(max=n_reached)
        lambdas = np.append(np.finfo(float).max ** 0.25, task.lambdas)[places]
        fit = self.certified(task.at(lambdas), path[places], fit.solver)
        self.gaps.append(fit.gap)
        return replace(fit, n_repeated=len(task.lambdas) - n_reached)

    def solve(self, task: Task) -> Fit:
        """For a task that is known to have an optimum."""
        fit = self._best_attempt(task)
        self.gaps.append(fit.gap)
        return fit

    def finish(self, problem: Problem, penalty: Penalty, lam: float, start: Path) -> Fit:
        """The gap bounds the objective, not the coefficients. Exact solvers settle those too."""
        task = Task(problem, penalty, np.array([lam]), min(self.tol, EXACT), start.trimmed())
        fit = self.certified(task, start, self.solver)
        if problem.loss.vanishes_at_infinity:
            # Near separation the curvature falls with the objective, and so must the gradient.
            task = replace(task, tol=task.tol * fit.certificate.objectives[0] / problem.null_loss)
        if self.solver.is_exact and fit.certificate.residuals[0] > task.tol:
            finished = self._best_attempt(task)
            return finished if finished.gap <= max(fit.gap, task.tol) else fit
        return fit

    def certified(self, task: Task, path: Path, solver: Solver) -> Fit:
        with np.errstate(all="ignore"):
            certificate = task.certificates.certify(task.lambdas, path)
            gaps, is_stationary = certificate.gaps, certificate.residuals <= self.tol
            # Least squares is solved far below the tolerance. Newton's method stops at it.
            bar = self.tol / 10 if task.problem.loss.is_quadratic else self.tol
            for at in np.flatnonzero((gaps > bar) & is_stationary & solver.is_exact):
                refined = refined_gap(
                    task.problem, task.penalty, task.lambdas[at], path[at : at + 1]
                )
                gaps[at] = min(gaps[at], refined)
        null_loss = task.problem.null_loss
        if isinstance(solver, IterativeSolver) and not (certificate.losses <= 3 * null_loss).all():
            sds = task.problem.column_sds
            scaling = "" if np.allclose(sds[sds > 0], 1) else " Standardize the columns, too."
            raise InputError(
                f"solver={solver.name} diverged: its steps are too long for this data. "
                f"{'Lower' if getattr(solver, 'lr', None) else 'Give a small'} solver.lr.{scaling}"
            )
        return Fit(path, certificate, solver)

    def _best_attempt(self, task: Task) -> Fit:
        fits = []
        for solver in self.solver.attempts(task):
            with np.errstate(all="ignore"):  # overflow on the way to divergence
                fits.append(self.certified(task, solver.solve(task), solver))
            if fits[-1].gap <= self.tol:
                break
        return min(fits, key=lambda fit: fit.gap)


def bounds_alone(penalty: Penalty | None, features: Indices) -> Penalty:
    """For unpenalised fits to these features, at a λ of 0."""
    if isinstance(penalty, Bounded) and penalty.bounds is not None:
        return BoundedElasticNet(
            0.0, 1.0, factors=np.ones(len(features)), bounds=penalty.bounds[:, features]
        )
    return ElasticNet.ridge(len(features))


def lacks_optimum(problem: Problem, features: Indices, penalty: Penalty | None = None) -> bool:
    """Whether the unpenalised fit to these features has no optimum, as when they separate classes.

    Where an optimum exists, a far tighter tolerance hardly moves the scores. Where none does, the
    gradient falls only as they run off, by about 1 for each factor of e.
    """
    if problem.loss.is_quadratic or not len(features):
        return False
    problem = problem.rows.on(features)
    loose = Task(problem, bounds_alone(penalty, features), np.zeros(1), tol=1e-8)
    first = Auto().solve(loose)
    second = Auto().solve(replace(loose, tol=1e-12, start=first))
    change = problem.design.scores(second) - problem.design.scores(first)
    has_vanished = problem.loss.vanishes_at_infinity and problem.evaluate(second).losses[0] < 1e-9
    has_vanished &= isinstance(loose.penalty, ElasticNet)  # bounds may hold it at a tiny loss
    return bool(np.abs(change).max() > problem.score_scale or has_vanished)
