"""A quick lasso on a training set, which shows a recipe what matters and what is left to fit.

Its λ comes from an information criterion, so that it needs no folds of its own.
"""

from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.features.expansion import Expansion
from regbench.features.rows import TrainingRows
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.auto import Auto
from regbench.solvers.base import Task
from regbench.training.checks import make_sample
from regbench.training.training_set import TrainingSet

MOST_ROWS = 10_000  # more would choose much the same terms
_STEP, _BLOCK, _MOST_BLOCKS = 0.68, 4, 7  # of the λ grid, which ends once the criterion rises
_TOL = 1e-4


@dataclass(frozen=True)
class Pilot:
    rows: TrainingRows
    expansion: Expansion
    coefs: Floats  # (outputs, features), in the data's units
    sizes: Floats  # of each feature: its largest standardized coefficient
    gradients: Floats  # of each feature, over its penalty factor: the largest are next to enter
    residuals: Floats  # (outputs, rows): the loss's gradient
    variances: Floats  # of each row's residuals, as the loss would have it, up to a factor

    @staticmethod
    def fit(rows: TrainingRows, expansion: Expansion, cost: float = 3.0) -> Pilot:
        """`cost` is that of a coefficient, where AIC's is 1."""
        X, loss, factors = expansion.transform(rows.X), rows.loss, expansion.penalty_factors
        sample = make_sample(X, rows.y, rows.weights, loss, [""] * X.shape[1], True, rows.offsets)
        training = TrainingSet.of(sample, sample.rows)
        shares = rows.weights / rows.weights.sum()
        fit = _best_fit(training.problem, factors, cost * float(shares @ shares))
        model = training.in_data_units(fit)
        terms = training.problem.rows.terms(fit)
        return Pilot(
            rows,
            expansion,
            model.dense(X.shape[1])[0],
            np.abs(fit.dense(X.shape[1])[0]).max(axis=0),
            np.abs(training.problem.evaluate(fit).gradients[0]).max(axis=0) / factors,
            terms.gradient,
            training.problem.rows.curvatures(terms.mean).sum(axis=0),
        )

    def effects(self, sources: Indices) -> tuple[Indices, Floats]:
        """The sources that have an effect, strongest first, and the effects' standard deviations
        in each output. `sources` are those of the own columns; no term may be a product yet."""
        owners = np.concatenate([sources, self.expansion.term_sources[:, 0]])
        used, weights = np.flatnonzero(self.sizes), self.rows.weights
        X, found = self.expansion.transform(self.rows.X)[:, used], np.unique(owners[used])
        sds = np.empty((len(found), len(self.coefs)))
        for place, source in enumerate(found):
            own = np.flatnonzero(owners[used] == source)
            effect = X[:, own] @ self.coefs[:, used[own]].T
            effect -= np.average(effect, axis=0, weights=weights)
            sds[place] = np.sqrt(np.average(np.square(effect), axis=0, weights=weights))
        order = np.argsort(-np.square(sds).sum(axis=1), kind="stable")
        return found[order], sds[order]


def thinned(rows: TrainingRows) -> TrainingRows:
    """Evenly spaced rows of each class, a rare one's all the same, with weights to match."""
    if len(rows.y) <= MOST_ROWS:
        return rows
    strata, weights = rows.loss.strata(rows.y), np.zeros(len(rows.y))
    counts = np.bincount(strata)
    for stratum in np.flatnonzero(counts):
        members = np.flatnonzero(strata == stratum)
        quota = MOST_ROWS * max(len(members) / len(strata), 0.2 / len(counts))
        kept = members[np.linspace(0, len(members) - 1, min(int(quota), len(members)), dtype=int)]
        weights[kept] = rows.weights[kept] * len(members) / len(kept)
    kept = np.flatnonzero(weights)
    return replace(
        rows,
        X=rows.X[kept],
        y=rows.y[kept],
        weights=weights[kept],
        offsets=None if rows.offsets is None else rows.offsets[kept],
    )


def _best_fit(problem: Problem, factors: Floats, cost: float) -> Path:
    """By AIC for classes and times, and else by GCV, which needs no noise level."""
    penalty, best, least = ElasticNet(1.0, 0.0, factors=factors), problem.null, problem.null_loss
    top, start = penalty.lambda_max(problem.at_null.gradients[0]).max(), None
    for block in range(_MOST_BLOCKS if top > 0 else 0):
        lambdas = top * _STEP ** (1 + block * _BLOCK + np.arange(_BLOCK))
        with np.errstate(all="ignore"):
            path = Auto().solve(Task(problem, penalty, lambdas, _TOL, start))
            losses = problem.evaluate(path).losses
            spent = cost * np.count_nonzero(path.coefs, axis=(1, 2))
            is_known = problem.loss.vanishes_at_infinity or not problem.loss.is_separable
            criteria = losses + spent if is_known else losses / np.square((1 - spent).clip(min=0))
        if (lowest := np.nan_to_num(criteria, nan=np.inf)).min() < least:
            best, least = path[[int(lowest.argmin())]], lowest.min()
        if lowest[-1] > 1.01 * least:
            break
        start = path[-1:]
    return best.trimmed()
