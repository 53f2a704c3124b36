"""One training set: the solvers' problem, and the way from their fits to any rows' scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.features.levels import new_level_effects
from regbench.features.log_target import smeared, smearing_factor
from regbench.features.missing import filled, observed_means
from regbench.linalg.lane_math import LANES
from regbench.losses.base import Loss
from regbench.losses.criterion import Criterion
from regbench.objective.cox_problem import CoxProblem
from regbench.objective.derivatives import evaluate_rows
from regbench.objective.design import Design, linear_scores, take_columns
from regbench.objective.path import Path
from regbench.objective.problem import MomentProblem, Problem, RowProblem
from regbench.training.partial_likelihood import held_out_deviances
from regbench.training.recipes import learnt_from
from regbench.training.sample import Sample
from regbench.training.scaling import Scaling, standardized

_SCORE_ELEMENTS = 2**20  # copied at a time: more take memory, and fewer take more calls


@dataclass(frozen=True)
class TrainingSet:
    sample: Sample  # all the rows, with the features that this set has learnt
    rows: Indices
    problem: Problem
    scaling: Scaling
    target_mean: float = 0.0

    @staticmethod
    def of(sample: Sample, rows: Indices) -> TrainingSet:
        """Features, means and scales are learnt from these rows alone."""
        sample.require_every_class(rows)
        if (learnt := learnt_from(sample, rows)) is not sample:
            sample = learnt.pooled_by()
        if sample.pool is None:
            return _from_rows(sample, rows)
        moments = sample.pool.training(rows)
        means, covariance = moments.centre.means, moments.covariance
        variances = covariance.diagonal().clip(min=0)
        scaling = Scaling.learn(means[:-1], variances[:-1], sample.standardize)
        problem = MomentProblem(
            moments.gram(scaling.multipliers),
            covariance[-1, :-1] * scaling.multipliers,
            variances[-1],
            (len(rows), sparse.issparse(sample.X)),
            lambda: _from_rows(sample, rows).problem.rows,
        )
        return TrainingSet(sample, rows, problem, scaling, means[-1])

    def in_data_units(self, path: Path) -> Path:
        coefs = path.coefs * self.scaling.multipliers[path.support]
        shift = self.target_mean - coefs @ self.scaling.means[path.support]
        intercepts = path.intercepts + shift
        if not self.problem.loss.is_separable:  # risks are relative to the mean row's
            intercepts = shift
        if self.problem.loss.outputs > 1:  # softmax leaves their sum open
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        return Path(path.support, coefs, intercepts)

    def with_absent_levels(self, path: Path) -> Path:
        """Fits in the data's units, with a coefficient for each level that this set lacks."""
        one_hot, means, used = self.sample.one_hot, self.scaling.means, path.support
        if one_hot is None or not (is_absent := (one_hot >= 0) & (means == 0)).any():
            return path
        columns, column_of = np.unique(one_hot[is_absent], return_inverse=True)
        effects = new_level_effects(path.coefs, one_hot[used], means[used], columns)
        padded = path.on(np.union1d(used, np.flatnonzero(is_absent)))
        coefs = padded.coefs.copy()
        coefs[:, :, is_absent[padded.support]] = effects[:, :, column_of]
        return replace(padded, coefs=coefs)

    def scores(self, rows: Indices, path: Path) -> Iterator[Floats]:
        """For each fit in the data's units, those that predict the target: (outputs, rows)."""
        pairs = zip(self._linear_scores(rows, path), self.smearing_factors(path), strict=True)
        loss, offsets = self.sample.loss, self.sample.observed.offsets_of(rows)
        return (loss.shifted(smeared(loss, *pair), offsets) for pair in pairs)

    def smearing_factors(self, path: Path) -> list[float] | list[None]:
        if not (sample := self.sample).is_logged:
            return [None] * len(path)
        logs, weights = sample.y[self.rows], sample.weights[self.rows]
        fitted = self._linear_scores(self.rows, path)
        return [smearing_factor(sample.loss, logs, scores, weights) for scores in fitted]

    def measured(self, criterion: Criterion, rows: Indices, path: Path) -> Floats:
        """On these rows, for each fit in the data's units."""
        if criterion.is_own and not self.sample.original:
            return self.mean_loss(rows, path)
        y, weights = self.sample.observed.y[rows], self.sample.observed.weights[rows]
        return np.array([criterion.fold_loss(y, one, weights) for one in self.scores(rows, path)])

    def in_training(self, criterion: Criterion, path: Path) -> Floats:
        """NaN for a partial likelihood, whose held-out value is on another scale."""
        if criterion.needs_training_rows:
            return np.full(len(path), np.nan)
        return self.measured(criterion, self.rows, path)

    def mean_loss(self, rows: Indices, path: Path) -> Floats:
        """The loss that is fitted, as users read it: the MSE of y, or of log y, say."""
        sample, loss = self.sample, self.sample.loss
        if not loss.is_separable:
            both = np.concatenate([self.rows, rows])
            return held_out_deviances(sample, self.rows, rows, self.scores(both, path))
        if sample.pool and len(path) > 1 and len(rows) > 2 * sample.X.shape[1]:
            return sample.pool.held_out(rows, self.scaling.means).mean_squared_error(path)
        n_rows = len(sample.y)
        size = 1 + _SCORE_ELEMENTS * n_rows // (1 + sample.X.size + n_rows * loss.outputs)
        total, means = np.zeros(len(path)), np.zeros(len(path.support))
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            X = self._part(some, path.support)
            X = X if isinstance(X, np.ndarray) else X.tocsc()
            design, targets = Design(X, means, sample.weights[some]), loss.targets(sample.y[some])
            total += evaluate_rows(
                loss, design, targets, sample.offsets_of(some), path.alone(), gradients=False
            ).losses
        return loss.multiple * total / sample.weights[rows].sum()

    def _linear_scores(self, rows: Indices, path: Path) -> Iterator[Floats]:
        X, places = self.sample.X, None
        is_most = 2 * len(rows) * len(path.support) > np.prod(X.shape)  # so a copy would cost more
        if is_most and not len(self.sample.gappy):
            path, places = path.on(np.arange(X.shape[1])), rows
        else:
            X = self._part(rows, path.support)
        size = LANES + _SCORE_ELEMENTS // (X.shape[0] * self.sample.loss.outputs)
        for start in range(0, len(path), size):
            some = path[start : start + size]
            scores = linear_scores(X, some.coefs, some.intercepts)
            yield from scores if places is None else (one.take(places, axis=1) for one in scores)

    def _part(self, rows: Indices, features: Indices) -> Matrix:
        X = take_columns(self.sample.X[rows], features)
        return filled(X, self.scaling.means[features]) if len(self.sample.gappy) else X


def row_problem(
    loss: Loss, design: Design, targets: Floats, column_sds: Floats, offsets: Floats | None
) -> RowProblem:
    return (RowProblem if loss.is_separable else CoxProblem)(
        loss, design, targets, column_sds, offsets
    )


def _from_rows(sample: Sample, rows: Indices) -> TrainingSet:
    weights = sample.weights[rows] / sample.weights[rows].sum()
    X, chosen, loss = sample.X, rows, sample.loss
    if len(sample.gappy):
        X, chosen = X[rows], np.arange(len(rows))
        X = filled(X, observed_means(X, weights))
    design, scaling = standardized(X, chosen, weights, sample.standardize)
    y, target_mean = sample.y[rows], 0.0
    if loss.is_quadratic:
        shift = weights @ (y - y[0])
        y, target_mean = y - y[0] - shift, y[0] + shift
    with np.errstate(all="ignore"):
        problem = row_problem(
            loss,
            design,
            loss.targets(y),
            scaling.sds * scaling.multipliers,
            sample.offsets_of(rows),
        )
    if not np.isfinite(problem.null.intercepts).all():
        raise InputError(
            f"A training set's targets have the mean {weights @ y:.6g}, for which the loss has no "
            "finite intercept. Change the folds, or the loss."
        )
    return TrainingSet(sample, rows, problem, scaling, target_mean)
