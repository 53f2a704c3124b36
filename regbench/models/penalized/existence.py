"""Whether the unpenalised features have an optimum. They lack one if they separate classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regbench.arrays import Indices
from regbench.errors import UnsupportedError
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.bounded import Bounded, BoundedElasticNet
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.auto import Auto
from regbench.solvers.base import Task


def require_optimum(problem: Problem, penalty: Penalty, lam: float, names: Sequence[str]) -> None:
    if (
        j := diverging_feature(problem, np.flatnonzero(penalty.factors * lam == 0), penalty)
    ) is None:
        return
    remedy = "Fit with a penalty whose every lambda is above 0."
    raise UnsupportedError(
        f"{problem.loss.why_no_optimum} (in all rows or in one training set), so without a penalty "
        "no optimum exists: the coefficients would grow for ever"
        + (f", above all that of {names[j]!r}. " if names else ". ")
        + ("Raise the penalty factors that are 0." if lam > 0 else remedy)
    )


def lacks_optimum(problem: Problem, features: Indices, penalty: Penalty | None = None) -> bool:
    return diverging_feature(problem, features, penalty) is not None


def diverging_feature(problem: Problem, features: Indices, penalty: Penalty | None) -> int | None:
    """The one that grows fastest in an unpenalised fit to these features, if that has no optimum.

    Where an optimum exists, a far tighter tolerance hardly moves the scores. Where none does, the
    gradient falls only as they run off, by about 1 for each factor of e.
    """
    if problem.loss.is_quadratic or not len(features):
        return None
    problem = problem.rows.on(features)
    loose = Task(problem, bounds_alone(penalty, features), np.zeros(1), tol=1e-8)
    first = Auto().solve(loose)
    second = Auto().solve(replace(loose, tol=1e-12, start=first))
    change = problem.design.scores(second) - problem.design.scores(first)
    has_vanished = problem.loss.vanishes_at_infinity and problem.evaluate(second).losses[0] < 1e-9
    has_vanished &= isinstance(loose.penalty, ElasticNet)  # bounds may hold it at a tiny loss
    if not (np.abs(change).max() > problem.score_scale or has_vanished):
        return None
    growth = second.dense(len(features)) - first.dense(len(features)) * (not has_vanished)
    return int(features[(np.abs(growth[0]).max(axis=0) * problem.column_sds).argmax()])


def bounds_alone(penalty: Penalty | None, features: Indices) -> Penalty:
    """For unpenalised fits to these features, at a λ of 0."""
    if isinstance(penalty, Bounded) and penalty.bounds is not None:
        ones = np.ones(len(features))
        return BoundedElasticNet(0.0, 1.0, factors=ones, bounds=penalty.bounds[:, features])
    return ElasticNet.ridge(len(features))
