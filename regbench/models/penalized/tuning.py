"""Choosing among the candidates by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.evaluation.folds import Folds
from regbench.evaluation.metrics import pooled
from regbench.evaluation.workers import Workers
from regbench.models.penalized.fitter import Fit
from regbench.models.penalized.methods import Curve, Method
from regbench.models.penalized.score_test import has_signal_left
from regbench.objective.grid import next_decade
from regbench.training.sample import Sample
from regbench.training.training_set import TrainingSet

# How far a grid may grow. Each decade costs about a third of the first path, in every fold.
MAX_EXTENSION = 3  # decades, because the smallest λ is the best
MAX_DEEPENING = 12  # decades, because the residuals hold signal or the error still falls


@dataclass(frozen=True)
class Round:
    """One repeat: its folds, and the sample that shares work between them."""

    sample: Sample
    folds: Folds

    @staticmethod
    def of(sample: Sample, folds: Folds, workers: Workers) -> Round:
        sample = sample.pooled_by(folds.cells(len(sample.y)))
        if sample.pool:
            workers.map("Reading the rows", sample.pool.read, sample.pool.cells_of(sample.rows))
        return Round(sample, folds)


@dataclass(frozen=True)
class HeldOut:
    """The losses on one held-out fold: an array along λ for each curve."""

    weight: float
    losses: list[Floats]  # by the criterion
    least_fitted: float  # of the loss that is fitted, over all candidates


@dataclass(frozen=True)
class Choice:
    curve: int
    at_min: int
    at_1se: int


@dataclass(frozen=True)
class Tuning:
    """Cross-validated losses and their standard errors, for each curve."""

    curves: list[Curve]
    losses: list[Floats]
    errors: list[Floats]
    least_fitted: float  # to set against a training loss, where the criterion is another
    whole_fit: Fit | None = None  # the best curve on all rows

    @staticmethod
    def of(curves: Sequence[Curve], rounds: Sequence[Sequence[HeldOut]]) -> Tuning:
        weights = np.array([[fold.weight for fold in folds] for folds in rounds])
        losses = np.array([[np.concatenate(fold.losses) for fold in folds] for folds in rounds])
        ends = np.cumsum([len(curve.lambdas) for curve in curves])[:-1]
        mean, error = pooled(np.where(np.isnan(losses), np.inf, losses), weights)  # an overflow
        least = np.mean([fold.least_fitted for folds in rounds for fold in folds])
        return Tuning(list(curves), np.split(mean, ends), np.split(error, ends), float(least))

    def choice(self) -> Choice:
        """Losses within rounding of each other tie, and the simpler model wins."""
        lowest = min(losses.min() for losses in self.losses) * (1 + 1e-12)
        curve = next(i for i, losses in enumerate(self.losses) if losses.min() <= lowest)
        losses = self.losses[curve]
        at_min = int(np.argmax(losses <= lowest))
        return Choice(curve, at_min, int(np.argmax(losses <= lowest + self.errors[curve][at_min])))

    def chosen(self, rule: str) -> tuple[Curve, int]:
        choice = self.choice()
        return self.curves[choice.curve], choice.at_1se if rule == "1se" else choice.at_min

    def is_on_low_edge(self) -> bool:
        choice = self.choice()
        return choice.at_min == len(self.losses[choice.curve]) - 1

    def is_still_falling(self) -> bool:
        """Whether the best curve falls at its end, and has not reached zero for all purposes."""
        losses = self.losses[self.choice().curve]
        return bool(self.is_on_low_edge() and 1e-12 * losses[0] < losses[-1] < 0.999 * losses[-2])

    def shortened(self, which: int, size: int) -> Tuning:
        curves, losses, errors = list(self.curves), list(self.losses), list(self.errors)
        curves[which] = curves[which].at(curves[which].lambdas[:size])
        losses[which], errors[which] = losses[which][:size], errors[which][:size]
        return Tuning(curves, losses, errors, self.least_fitted)

    def extended(self, which: Sequence[int], more: Tuning) -> Tuning:
        curves, losses, errors = list(self.curves), list(self.losses), list(self.errors)
        for new, old in enumerate(which):
            curves[old] = curves[old].at(np.append(curves[old].lambdas, more.curves[new].lambdas))
            losses[old] = np.append(losses[old], more.losses[new])
            errors[old] = np.append(errors[old], more.errors[new])
        return Tuning(curves, losses, errors, min(self.least_fitted, more.least_fitted))


def hold_out(
    sample: Sample, method: Method, curves: Sequence[Curve], train: Indices, *tests: Indices
) -> list[HeldOut]:
    """Fit every candidate to one training set, and score it on each of the test sets."""
    training = TrainingSet.of(sample, train)
    fits = method.on(training).paths(training.problem, curves)
    paths = [training.with_absent_levels(training.in_data_units(one.trimmed())) for one in fits]

    def score(test: Indices) -> HeldOut:
        criterion = sample.criterion
        fitted = losses = [training.mean_loss(test, one) for one in paths]
        if not sample.is_scored_as_fitted:
            losses = [training.measured(criterion, test, one) for one in paths]
        least = float(np.concatenate(fitted).min())
        return HeldOut(criterion.fold_weight(sample.observed.weights[test]), losses, least)

    return list(map(score, tests))


def cross_validate(
    rounds: Sequence[Round], method: Method, curves: Sequence[Curve], workers: Workers
) -> Tuning:
    def score(place: tuple[Round, int]) -> HeldOut:
        split = place[0].folds[place[1]]
        return hold_out(place[0].sample, method, curves, split.train, split.test)[0]

    places = [(one, fold) for one in rounds for fold in range(len(one.folds))]
    scores, size = workers.map("Choosing λ", score, places), len(rounds[0].folds)
    return Tuning.of(curves, [scores[i : i + size] for i in range(0, len(scores), size)])


def tune(
    rounds: Sequence[Round], method: Method, training: TrainingSet, workers: Workers
) -> Tuning:
    """The candidates end where the path on all rows does."""
    tuning = _extended_as_needed(rounds, method, training, workers)
    while True:
        best = tuning.choice().curve
        fit = tuning.whole_fit or method.fit(training.problem, tuning.curves[best])
        if not fit.n_repeated:
            return replace(tuning, whole_fit=fit)
        tuning = tuning.shortened(best, max(len(fit.path) - fit.n_repeated, 1))


def _extended_as_needed(
    rounds: Sequence[Round], method: Method, training: TrainingSet, workers: Workers
) -> Tuning:
    """Cross-validate, and follow an automatic grid further down while it seems to end too soon."""
    whole, features = training.problem, training.sample.features
    n_tested = len(features.columns) if features and features.expansion else whole.n_features
    tuning = cross_validate(rounds, method, method.curves(whole), workers)
    if not method.has_own_grid:
        return tuning

    def extended(which: Sequence[int]) -> Tuning:
        further = [tuning.curves[i].at(next_decade(tuning.curves[i].lambdas)) for i in which]
        return tuning.extended(which, cross_validate(rounds, method, further, workers))

    sample = rounds[0].sample
    n_effective = 1 / np.square(sample.weights / sample.weights.sum()).sum()
    for _ in range(MAX_DEEPENING):
        best = tuning.choice().curve
        curve = tuning.curves[best]
        tuning = replace(tuning, whole_fit=(fit := method.fit(whole, curve)))
        end = fit.path[-1:]
        if not fit.solver.is_exact and fit.gap > method.fitter.tol:  # its error is no signal
            penalty = method.penalty_for(whole, curve)
            end = method.exact_fit(whole, penalty, curve.lambdas[-1])
        cv_loss = tuning.losses[best].min() if sample.is_scored_as_fitted else tuning.least_fitted
        if fit.n_repeated or not has_signal_left(whole, end, cv_loss, n_effective, n_tested):
            break
        tuning = extended(range(len(tuning.curves)))

    decades = [0] * len(tuning.curves)
    while tuning.is_on_low_edge():
        best = tuning.choice().curve
        # The log loss of separable classes falls for ever. Other losses have a floor to find.
        has_floor = not whole.loss.vanishes_at_infinity and tuning.is_still_falling()
        if decades[best] >= (MAX_DEEPENING if has_floor else MAX_EXTENSION):
            break
        decades[best] += 1
        tuning = extended([best])
    return tuning
