"""Proximal Newton for a block of λ at once, so that one matrix product advances them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.objective.certificate import assess
from regbench.objective.path import Path
from regbench.objective.problem import Evaluation
from regbench.solvers.base import Task


@dataclass(frozen=True)
class Standing:
    """The fits of a block that are to move next."""

    fits: Indices  # their places in the block
    path: Path
    at: Evaluation
    errors: Floats
    progress: Floats  # each error over the one before


class LocalModel(Protocol):
    """A quadratic stand-in for the loss, and a way to minimise it under the penalty."""

    def step(self, standing: Standing) -> Path: ...


def newton_iterates(task: Task, model: LocalModel, max_steps: int) -> Iterator[Path]:
    """The best fits so far, overwritten at each step, until all meet the tolerance."""
    problem, penalty = task.problem.rows, task.penalty
    best, trial = task.starts(), task.starts()
    objectives, errors = np.full((2, len(best)), np.inf)
    live = np.arange(len(best))
    for _ in range(max_steps + 1):
        tried, lambdas = trial[live], task.lambdas[live]
        at = problem.evaluate(tried)
        reached = at.losses + penalty.value(tried, lambdas)
        is_better = reached <= objectives[live] * (1 + 1e-13)
        certificate = assess(problem, penalty, lambdas, tried, at)
        # A ridge fit's gap is the square of its error, so the residual is held to `tol` as well.
        error = np.maximum(certificate.gaps, certificate.residuals)
        progress = error / errors[live]
        better, worse = live[is_better], live[~is_better]
        best[better] = tried[is_better]
        objectives[better], errors[better] = reached[is_better], error[is_better]
        yield best
        trial[worse] = best[worse].towards(trial[worse], 0.3)
        moves = is_better & (error > task.tol)
        if moves.any():
            standing = Standing(live[moves], tried[moves], at[moves], error[moves], progress[moves])
            trial[live[moves]] = model.step(standing)
        live = live[moves | ~is_better]
        if not len(live):
            return
