"""Proximal gradient descent (ISTA), by default with Nesterov's momentum (FISTA) and restarts.

Each epoch steps down the gradient of the loss and applies the penalty's prox, so it serves any loss
and any penalty. The step is 1/L, for a Lipschitz constant L of the gradient. Where the loss has
none, L is found by backtracking. Every λ descends at once, each from zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Loss
from regbench.objective.certificate import certify
from regbench.objective.derivatives import Derivatives
from regbench.objective.path import Path
from regbench.objective.spectrum import largest_eigenvalue
from regbench.penalties.base import Penalty
from regbench.solvers.base import Task
from regbench.solvers.descent import Descent

_EPOCHS_BETWEEN_CHECKS = 10  # a certificate costs about one epoch
_MAX_HALVINGS = 60
_ROUNDING = 1e-12  # of the loss: a rise that is this small does not shorten the step


@dataclass(frozen=True)
class GradientDescent(Descent):
    name = "gd"
    losses = (Loss,)
    penalties = (Penalty,)
    accelerate: bool = True

    def iterates(self, task: Task) -> Iterator[tuple[int, Path]]:
        problem, lambdas = task.problem, task.lambdas
        lr = self.lr or 1 / (problem.curvature * (largest_eigenvalue(problem) or 1))
        # The intercept's column of ones has variance 1, whatever the scale of the others.
        steps = np.tile([lr, 1 / problem.curvature], (len(lambdas), 1))
        must_search = not self.lr and np.isinf(problem.loss.max_curvature)
        fits = ahead = task.starts()
        streak = np.zeros(len(lambdas))
        yield 0, fits
        for epoch in range(1, self.epochs + 1):
            at, previous = problem.evaluate(ahead), fits
            fits = (_backtracked if must_search else _proximal_step)(task, ahead, at, steps)
            yield epoch, fits
            # Momentum restarts once it points against the step.
            along = (ahead.coefs - fits.coefs) * (fits.coefs - previous.coefs)
            streak = np.where(along.sum(axis=(1, 2)) > 0, 0, streak + 1)
            ahead = fits.towards(previous, -streak / (streak + 3)) if self.accelerate else fits
            if not (at.losses <= 1e12 * problem.null_loss).all():
                return  # diverged: the certificate will say so
            is_due = epoch % _EPOCHS_BETWEEN_CHECKS == 0
            if is_due and certify(problem, task.penalty, lambdas, fits).gaps.max() <= task.tol:
                return


def _proximal_step(task: Task, start: Path, at: Derivatives, steps: Floats) -> Path:
    """`steps` has a row for each fit: the step of the coefficients, and of the intercepts."""
    step, lam = steps[:, :1, np.newaxis], task.lambdas.reshape(-1, 1, 1)
    coefs = task.penalty.prox(start.coefs - step * at.gradients, lam, step)
    return Path.of(coefs, start.intercepts - steps[:, 1:] * at.intercept_gradients)


def _backtracked(task: Task, start: Path, at: Derivatives, steps: Floats) -> Path:
    """Halve `steps` in place until each fit's quadratic model lies above its loss."""
    for _ in range(_MAX_HALVINGS):
        fits = _proximal_step(task, start, at, steps)
        move, shift = fits.coefs - start.coefs, fits.intercepts - start.intercepts
        model = at.losses * (1 + _ROUNDING) + _ROUNDING * task.problem.null_loss
        model += (move * (at.gradients + move / (2 * steps[:, :1, np.newaxis]))).sum(axis=(1, 2))
        model += (shift * (at.intercept_gradients + shift / (2 * steps[:, 1:]))).sum(axis=1)
        if (is_short_enough := task.problem.evaluate(fits).losses <= model).all():
            break
        steps[~is_short_enough] /= 2
    return fits


SOLVER = GradientDescent
