"""Stability selection (Meinshausen and Bühlmann 2010): what the lasso picks from half the rows.

If q features are picked from each half, and those picked in a share π of the halves are kept, the
expected number of false ones is at most q² / ((2π − 1) p). Here q is set from that bound.
"""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.evaluation.folds import Partition, dealt, dealt_in_groups
from regbench.evaluation.workers import Workers
from regbench.features.base import positions
from regbench.job import PenaltySpec
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import Method
from regbench.objective.problem import Problem
from regbench.solvers.auto import Auto
from regbench.training.sample import Sample
from regbench.training.training_set import TrainingSet

THRESHOLD = 0.75
FALSE_SELECTIONS = 1.0
_PAIRS = 50
_STREAM = 0x57AB
_STRETCH = 20  # values of λ to solve before counting again


@dataclass(frozen=True)
class Stability:
    frequencies: Floats  # NaN for an unpenalised feature, which is forced in and not selected
    bound: float  # on the expected number of false selections

    @property
    def n_stable(self) -> int:
        return int(np.count_nonzero(self.frequencies >= THRESHOLD))


def stability_selection(
    sample: Sample, method: Method, groups: Indices | None, seed: int, workers: Workers
) -> Stability:
    """Rows of one group stay in one half. Unpenalised features are always in, and not counted."""
    factors = method.factors
    n_candidates = max(int(np.count_nonzero(factors)), 1)
    room = (2 * THRESHOLD - 1) * n_candidates
    quota = max(int(np.sqrt(FALSE_SELECTIONS * room)), 1)
    fitter = Fitter(Auto(), tol=1e-6)
    lasso = Method(PenaltySpec("lasso"), factors, method.names, fitter, method.given_factors)

    def halves(pair: int) -> Partition:
        if groups is None:
            return dealt(sample, sample.rows, 2, (seed, pair, _STREAM))
        return dealt_in_groups(sample, sample.rows, groups, 2, (seed, pair, _STREAM))

    def pick(half: int) -> Indices:
        training = TrainingSet.of(sample, halves(half // 2).only(half % 2))
        first = _first_to_enter(training.problem, lasso.on(training), quota)
        features = positions(training.sample.names, method.names)[first]
        return features[features >= 0]

    picks = workers.map("Stability selection", pick, range(2 * _PAIRS))
    counts = np.bincount(np.concatenate(picks), minlength=len(factors))
    return Stability(np.where(factors > 0, counts / len(picks), np.nan), quota**2 / room)


def _first_to_enter(problem: Problem, lasso: Method, quota: int) -> Indices:
    (curve,) = lasso.curves(problem)
    penalty = lasso.penalty_for(problem, curve)
    entered: dict[int, None] = {}  # in order
    start = None
    for first in range(0, len(curve.lambdas), _STRETCH):
        lambdas = curve.lambdas[first : first + _STRETCH]
        path = lasso.fitter.fit(problem, penalty, lambdas, start).path.trimmed()
        sizes = np.abs(path.coefs).max(axis=1) * (lasso.factors[path.support] > 0)
        for row in sizes:
            largest_first = np.argsort(-row)[: np.count_nonzero(row)]
            entered.update(dict.fromkeys(path.support[largest_first]))
        if len(entered) >= quota:
            break
        start = path[-1:]
    return np.array(list(entered)[:quota], np.intp)
