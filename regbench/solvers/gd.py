"""Full-batch gradient descent, with a proximal step for the penalty.

Each epoch steps down the gradient of the loss, then shrinks the coefficients as the penalty asks.
The shrinking treats both signs alike and stops at zero, which a step along |β|'s slope never does.
Every λ descends at once, each from zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.objective.certificate import certify
from regbench.objective.path import Path
from regbench.objective.spectrum import largest_eigenvalue
from regbench.solvers.base import Task
from regbench.solvers.descent import Descent

_EPOCHS_BETWEEN_CHECKS = 10


@dataclass(frozen=True)
class GradientDescent(Descent):
    name = "gd"
    accelerate: bool = True  # Nesterov's momentum

    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        problem, penalty, lambdas = task.problem, task.penalty, task.lambdas
        # One over the curvature is the longest step that is sure to descend.
        lr = self.lr or 1 / (problem.loss.max_curvature * (largest_eigenvalue(problem) or 1))
        # The intercept's column of ones has variance 1, whatever the scale of the others.
        intercept_lr = 1 / problem.loss.max_curvature
        fits = ahead = task.starts()
        streak = np.zeros(len(lambdas))
        yield 0, fits
        for epoch in range(1, self.epochs + 1):
            slope = problem.evaluate(ahead)
            coefs = penalty.shrink(ahead.coefs - lr * slope.gradients, lr * lambdas)
            intercepts = ahead.intercepts - intercept_lr * slope.intercept_gradients
            previous, fits = fits, Path.of(coefs, intercepts)
            yield epoch, fits
            # Momentum grows while it helps, and starts again once it has overshot.
            overshot = ((ahead.coefs - coefs) * (coefs - previous.coefs)).sum(axis=(1, 2)) > 0
            streak = np.where(overshot, 0, streak + 1)
            ahead = fits.towards(previous, -streak / (streak + 3)) if self.accelerate else fits
            if not (slope.losses <= 1e12 * problem.null_loss).all():
                return  # diverged: the certificate will say so
            is_due = epoch % _EPOCHS_BETWEEN_CHECKS == 0
            if is_due and certify(problem, penalty, lambdas, fits).gaps.max() <= task.tol:
                return


SOLVER = GradientDescent
