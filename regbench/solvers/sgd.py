"""Stochastic gradient descent, by scikit-learn's SGDRegressor and SGDClassifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from sklearn.linear_model import SGDClassifier, SGDRegressor

from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.objective.path import Path
from regbench.solvers.base import Needs, Task
from regbench.solvers.descent import Descent
from regbench.solvers.sklearn.conversions import fit_arguments, fitted


@dataclass(frozen=True)
class StochasticDescent(Descent):
    name = "sgd"
    imports = ("sklearn.linear_model",)
    epochs: int = 100

    remedy = (
        "It ran out of epochs, and its noise fades slowly: raise solver.epochs or solver.tol, "
        "or use solver=auto."
    )

    def refusal(self, needs: Needs) -> str | None:
        if needs.loss is Softmax:
            return "fits each class against the rest, which is not the softmax model"
        return "has no penalty factors" if needs.factors else None

    def solve(self, task: Task) -> Path:
        problem = task.problem.rows
        if problem.is_sparse:
            return super().solve(task)
        X, y, weights = fit_arguments(problem)
        estimators = self._estimators(task)
        return Path.joined([_run(task, one.fit, X, y, sample_weight=weights) for one in estimators])

    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        X, y, weights = fit_arguments(task.problem.rows)
        labels = {"classes": [0, 1]} if isinstance(task.problem.loss, Logistic) else {}
        estimators = self._estimators(task)
        yield 0, task.starts()
        for epoch in range(1, self.epochs + 1):
            fits = [
                _run(task, one.partial_fit, X, y, sample_weight=weights, **labels)
                for one in estimators
            ]
            path = Path.joined(fits)
            if task.problem.is_sparse:
                _move_intercepts(task, path, estimators)
            yield epoch, path

    def _estimators(self, task: Task) -> list[Any]:
        problem = task.problem.rows
        kind, loss = SGDRegressor, "squared_error"
        if isinstance(problem.loss, Logistic):
            kind, loss = SGDClassifier, "log_loss"
        # One over the largest curvature of any one row's loss: no step can overshoot.
        lengths = 1 + (problem.design.matrix**2).sum(axis=1)
        curvature = problem.loss.max_curvature * (lengths * problem.weights).max() * len(lengths)
        return [
            kind(
                loss=loss,
                penalty="elasticnet",
                alpha=lam,
                l1_ratio=task.elastic_net.l1,
                learning_rate="invscaling",
                eta0=self.lr or 1 / (curvature + lam * task.elastic_net.l2),
                power_t=0.35,
                max_iter=self.epochs,
                tol=None,
                random_state=np.random.RandomState(0),
            )
            for lam in task.lambdas
        ]


def _move_intercepts(task: Task, path: Path, estimators: list[Any]) -> None:
    """On sparse data scikit-learn all but freezes the intercept. Give it a full-batch step."""
    problem = task.problem.rows
    steps = problem.evaluate(path).intercept_gradients / problem.loss.max_curvature
    path.intercepts[:] -= steps
    for estimator, step in zip(estimators, steps, strict=True):
        estimator.intercept_ -= step


def _run(task: Task, train: Any, *data: Any, **options: Any) -> Path:
    try:
        return fitted(task.problem.rows, train(*data, **options))
    except ValueError as error:
        if "overflow" not in str(error):
            raise
        return task.starts()[:1].towards(task.starts()[:1], np.nan)  # diverged


SOLVER = StochasticDescent
