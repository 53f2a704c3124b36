"""Every fit passes through here: the solver proposes, and the objective certifies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError, UnsupportedError
from regbench.linalg.lane_math import LANES
from regbench.models.penalized.existence import require_optimum
from regbench.objective.certificate import Certificate
from regbench.objective.dual_refinement import refined_gap
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.solvers.base import EXACT, IterativeSolver, Solver, Task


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
        self,
        problem: Problem,
        penalty: Penalty,
        lambdas: Floats,
        start: Path | None = None,
        names: Sequence[str] = (),
    ) -> Fit:
        task = Task(problem, penalty, lambdas, self.tol, start)
        require_optimum(problem, penalty, lambdas[-1], names)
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
