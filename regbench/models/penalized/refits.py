"""The second stage of the relaxed lasso: unpenalised fits to the features that it selects."""

from bisect import bisect_left

import numpy as np

from regbench.models.penalized.existence import lacks_optimum
from regbench.models.penalized.fitter import Fitter
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.active_set import ActiveSet
from regbench.solvers.auto import Auto
from regbench.solvers.base import Task


def unpenalised_refits(problem: Problem, lasso: Path, fitter: Fitter) -> Path:
    """Once the selected features separate the classes there is none, and the lasso stands alone."""
    refits, selected = lasso[np.arange(len(lasso))], np.count_nonzero(lasso.coefs, axis=1) > 0
    starts = np.flatnonzero(np.diff(selected, axis=0, prepend=False).any(axis=1))
    # Features that do not separate the classes together cannot do so in smaller sets.
    ever = np.logical_or.accumulate(selected[starts], axis=0)
    n_safe = bisect_left(ever, True, key=lambda marks: lacks_optimum(problem, lasso.support[marks]))
    exact = Fitter(Auto() if problem.loss.is_quadratic else ActiveSet(), fitter.tol)
    for count, (first, end) in enumerate(zip(starts, [*starts[1:], len(lasso)], strict=False)):
        features, places = lasso.support[selected[first]], np.flatnonzero(selected[first])
        if count >= n_safe and lacks_optimum(problem, features):
            break
        if len(features):
            before = refits[: max(int(first), 1)][-1:]
            start = Path.of(before.coefs[:, :, places], before.intercepts)
            task = Task(
                problem.on(features),
                ElasticNet.ridge(len(features)),
                np.zeros(1),
                fitter.tol,
                start,
            )
            fit = exact.solve(task)
            if fit.gap > fitter.tol and problem.loss.vanishes_at_infinity:
                break  # all but separable, as when only rows of tiny weight stand in the way
            fitter.gaps.append(fit.gap)
            refits[first:end] = fit.path.within(features).on(lasso.support)
    return refits
