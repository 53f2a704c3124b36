"""The model that users keep: the choice made on all folds, refitted on all rows."""

from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from regbench.models.penalized.fitter import Fit, Fitter
from regbench.models.penalized.methods import Curve, Method
from regbench.objective.certificate import certify
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.result import History
from regbench.solvers.auto import Auto
from regbench.solvers.base import EXACT, IterativeSolver, Solver, Task

_MAX_HISTORY = 2000  # epochs that are all scored; after them, ever fewer are


@dataclass(frozen=True)
class FinalFit:
    """In the solvers' units."""

    curve: Curve
    position: int
    penalty: Penalty  # with the factors that were really used
    path: Path  # the whole curve
    solver: Solver
    history: History | None
    seconds_watching: float  # spent on the history, and no part of the fit
    lacks_refit: bool  # a relaxed lasso whose model is the plain lasso's, for want of a refit

    @property
    def lam(self) -> float:
        return float(self.curve.lambdas[self.position])

    @property
    def model(self) -> Path:
        return self.path[[self.position]].trimmed()


def fit_final(
    whole: Problem, method: Method, curve: Curve, position: int, fit: Fit | None = None
) -> FinalFit:
    """`fit` is the curve on all rows, if that is known already."""
    fitter, penalty = method.fitter, method.penalty_for(whole, curve)
    fit = fit or fitter.fit(whole, penalty, curve.lambdas, names=method.names)
    task = Task(whole, penalty, curve.lambdas[[position]], fitter.tol)
    if isinstance(fitter.solver, IterativeSolver):
        started = perf_counter()
        model, history = _watch(fitter, fitter.solver, task)
        watching = perf_counter() - started
    else:
        model = fitter.finish(whole, penalty, task.lambdas[0], fit.path[[position]]).path
        history, watching = None, 0.0
    path = fit.path.on(np.union1d(fit.path.support, model.support))
    path[position : position + 1] = model.on(path.support)
    path = path.trimmed()
    blended = method.blended(whole, path, [curve.blend])[0]
    lacks_refit = curve.blend < 1 and np.array_equal(blended.coefs[position], path.coefs[position])
    if lacks_refit:
        curve = replace(curve, blend=1.0)
    else:
        path = blended.trimmed()
    return FinalFit(curve, position, penalty, path, fit.solver, history, watching, lacks_refit)


def _watch(fitter: Fitter, solver: IterativeSolver, task: Task) -> tuple[Path, History]:
    """Run the solver from zero, and score its epochs with its clock stopped."""

    def measure(path: Path) -> tuple[float, float]:
        found = certify(task.problem, task.penalty, task.lambdas, path)
        return found.objectives[0], found.losses[0]

    records: list[tuple[float, ...]] = []
    due, elapsed, resumed = 0.0, 0.0, perf_counter()
    with np.errstate(all="ignore"):
        for epoch, path in solver.iterates(task):
            elapsed += perf_counter() - resumed
            if epoch >= due:
                records.append((epoch, elapsed, *measure(path)))
                due = epoch * (1 + 1 / _MAX_HISTORY)
            resumed = perf_counter()
    fitter.gaps.append(fitter.certified(task, path, solver).gap)
    if records[-1][0] != epoch:
        records.append((epoch, elapsed, *measure(path)))
    epochs, seconds, objectives, losses = np.array(records).T
    exact = Auto().solve(Task(task.problem, task.penalty, task.lambdas, EXACT))
    excess = (objectives - min(measure(exact)[0], objectives.min())) / (task.problem.null_loss or 1)
    train_losses = task.problem.loss.multiple * losses
    return path, History(epochs.astype(np.intp), seconds, objectives, train_losses, excess)
