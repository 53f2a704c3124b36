"""Proximal Newton for a block of λ at once, so that one pass over the rows advances them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.objective.certificate import assess
from regbench.objective.evaluation import Evaluation
from regbench.objective.path import Path
from regbench.solvers.base import Task

_BACKTRACK = 0.3
_HOPELESS = 1e12  # a step that multiplies the objective by this is not worth shortening
_ROUNDING_FLOOR = 1e-9  # below this, an error that has stopped falling is given up on
_PATIENCE = 8


@dataclass(frozen=True)
class Standing:
    path: Path
    at: Evaluation
    moving: Indices  # the fits that are to take a step
    progress: Floats  # each one's error over its least so far


class LocalModel(Protocol):
    """A quadratic stand-in for the loss, and a way to minimise it under the penalty."""

    def step(self, standing: Standing) -> Path:
        """The next guesses of the moving fits."""
        ...


def newton_iterates(task: Task, model: LocalModel, max_steps: int) -> Iterator[Path]:
    """The best fits so far, overwritten at each step, until all meet the tolerance."""
    problem, penalty, lambdas = task.problem.rows, task.penalty, task.lambdas
    best, trial = task.starts(), task.starts()
    objectives, least_errors = np.full((2, len(best)), np.inf)
    stalls = 0
    for _ in range(max_steps + 1):
        at = problem.evaluate(trial)
        reached = at.losses + penalty.value(trial, lambdas)
        is_better = reached <= objectives + 1e-14 * problem.null_loss
        best[is_better], objectives[is_better] = trial[is_better], reached[is_better]
        yield best
        # A ridge fit's gap is the square of its error, so the residual is held to `tol` as well.
        certificate = assess(problem, penalty, lambdas, trial, at)
        errors = np.maximum(certificate.gaps, certificate.residuals)
        moving = np.flatnonzero(is_better & (errors > task.tol))
        progress = errors[moving] / least_errors[moving]
        least_errors[moving] = np.minimum(least_errors[moving], errors[moving])
        stalls += errors.max() < _ROUNDING_FLOOR and not (progress < 1).any()
        if stalls == _PATIENCE or (is_better.all() and not len(moving)):
            return
        if len(moving):
            trial[moving] = model.step(Standing(trial, at, moving, progress))
        if not is_better.all():
            trial[~is_better] = best[~is_better].towards(trial[~is_better], _BACKTRACK)
            is_lost = ~(reached < _HOPELESS * objectives)
            trial[is_lost] = best[is_lost]
