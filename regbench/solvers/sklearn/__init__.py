"""scikit-learn's own Ridge, ElasticNet and LogisticRegression, as the reference."""

import warnings
from dataclasses import dataclass
from typing import Any

lazy from sklearn import linear_model
lazy from sklearn.exceptions import ConvergenceWarning

from regbench.losses.cross_entropy import CrossEntropy
from regbench.objective.path import Path
from regbench.solvers.base import Needs, Solver, Task
from regbench.solvers.sklearn.conversions import (
    fit_arguments,
    fitted,
    summed_alpha,
    warm_start,
)

_MAX_ITER = 10_000


@dataclass(frozen=True)
class ScikitLearn(Solver):
    name = "sklearn"
    imports = ("sklearn.linear_model",)

    def refusal(self, needs: Needs) -> str | None:
        return "has no penalty factors" if needs.factors else None

    def solve(self, task: Task) -> Path:
        warnings.filterwarnings("ignore", category=ConvergenceWarning)  # the certificate tells
        problem = task.problem.rows
        X, y, weights = fit_arguments(problem)
        fits = [task.starts()[:1]]
        for lam in task.lambdas:
            estimator = _estimator(task, float(lam))
            if hasattr(estimator, "warm_start"):
                warm_start(problem, estimator, fits[-1])
            fit = fitted(problem, estimator.fit(X, y, sample_weight=weights))
            # With no slope to watch, SAGA stops at once, wherever the intercept has got to.
            fits.append(fit if fit.coefs.any() else problem.null.on(fit.support))
        return Path.joined(fits[1:])


def _estimator(task: Task, lam: float) -> Any:
    """Each has its own measure of convergence, so `tol` is passed on with a margin."""
    n_samples, l1_ratio, tol = (
        task.problem.n_samples,
        task.elastic_net.l1 * (lam > 0),
        task.tol / 1000,
    )
    if isinstance(task.problem.loss, CrossEntropy):
        return linear_model.LogisticRegression(
            alpha=summed_alpha(lam, n_samples),
            l1_ratio=l1_ratio,
            solver="saga" if l1_ratio else "newton-cg",
            tol=tol,
            max_iter=_MAX_ITER,
            random_state=0,
        )
    if lam == 0:
        return linear_model.LinearRegression(tol=1e-12)
    if l1_ratio == 0:
        return linear_model.Ridge(summed_alpha(lam, n_samples), tol=tol)
    return linear_model.ElasticNet(lam, l1_ratio=l1_ratio, tol=tol, max_iter=10 * _MAX_ITER)


SOLVER = ScikitLearn
