"""Choosing among the candidates by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.evaluation.folds import Folds
from regbench.evaluation.methods import Curve, Method
from regbench.evaluation.workers import Workers
from regbench.objective.grid import next_decade
from regbench.objective.problem import Problem
from regbench.objective.sample import Sample

MAX_EXTENSION = 3  # decades, because the smallest λ is the best
MAX_DEEPENING = 10  # decades, because it keeps out a feature that matters
_BEYOND_CHANCE = 2  # standard errors past the largest that useless features would show


@dataclass(frozen=True)
class Round:
    """One repeat: its folds, and the sample that shares work between them."""

    sample: Sample
    folds: Folds

    @staticmethod
    def of(sample: Sample, folds: Folds, workers: Workers) -> "Round":
        sample = sample.pooled_by(folds.cells(len(sample.y)))
        if sample.pool:
            workers.map("Reading the rows", sample.pool.read, sample.pool.cells_of(sample.rows))
        return Round(sample, folds)


@dataclass(frozen=True)
class HeldOut:
    """The losses on one held-out fold: an array along λ for each curve."""

    weight: float
    losses: list[Floats]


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

    @staticmethod
    def of(curves: Sequence[Curve], rounds: Sequence[Sequence[HeldOut]]) -> "Tuning":
        weights = np.array([[fold.weight for fold in folds] for folds in rounds])
        losses = np.array([[np.concatenate(fold.losses) for fold in folds] for folds in rounds])
        ends = np.cumsum([len(curve.lambdas) for curve in curves])[:-1]
        mean, error = pooled(losses, weights)
        return Tuning(list(curves), np.split(mean, ends), np.split(error, ends))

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

    def extended(self, which: Sequence[int], more: "Tuning") -> "Tuning":
        curves, losses, errors = list(self.curves), list(self.losses), list(self.errors)
        for new, old in enumerate(which):
            curves[old] = curves[old].at(np.append(curves[old].lambdas, more.curves[new].lambdas))
            losses[old] = np.append(losses[old], more.losses[new])
            errors[old] = np.append(errors[old], more.errors[new])
        return Tuning(curves, losses, errors)


def pooled(losses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean over held-out rows, and its standard error, from (repeats, folds, candidates).

    The error is that of one repeat: more repeats reshuffle the same rows, and add no data.
    """
    shares = (weights / weights.sum(axis=1, keepdims=True))[..., np.newaxis]
    means = (shares * losses).sum(axis=1, keepdims=True)
    variances = (shares * np.square(losses - means)).sum(axis=1) / max(losses.shape[1] - 1, 1)
    return means[:, 0].mean(axis=0), np.sqrt(variances.mean(axis=0))


def hold_out(
    sample: Sample, method: Method, curves: Sequence[Curve], train: Indices, *tests: Indices
) -> list[HeldOut]:
    """Fit every candidate to one training set, and score it on each of the test sets."""
    training = sample.training_set(train)
    means = training.scaling.means
    paths = [
        training.in_data_units(one.trimmed()) for one in method.paths(training.problem, curves)
    ]
    return [
        HeldOut(sample.weights[test].sum(), [sample.mean_loss(test, one, means) for one in paths])
        for test in tests
    ]


def cross_validate(
    rounds: Sequence[Round], method: Method, curves: Sequence[Curve], workers: Workers
) -> Tuning:
    def score(place: tuple[Round, int]) -> HeldOut:
        split = place[0].folds[place[1]]
        return hold_out(place[0].sample, method, curves, split.train, split.test)[0]

    places = [(one, fold) for one in rounds for fold in range(len(one.folds))]
    scores, size = workers.map("Choosing λ", score, places), len(rounds[0].folds)
    return Tuning.of(curves, [scores[i : i + size] for i in range(0, len(scores), size)])


def tune(rounds: Sequence[Round], method: Method, whole: Problem, workers: Workers) -> Tuning:
    """Cross-validate, and follow an automatic grid further down while it seems to end too soon."""
    tuning = cross_validate(rounds, method, method.curves(whole), workers)
    decades, n_deepened = [0] * len(tuning.curves), 0
    while method.has_own_grid:
        curves, best = tuning.curves, tuning.choice().curve
        if n_deepened < MAX_DEEPENING and _shuts_out_signal(
            rounds[0].sample, whole, method, tuning
        ):
            n_deepened, size = n_deepened + 1, len(curves[best].lambdas)
            short = [i for i, curve in enumerate(curves) if len(curve.lambdas) == size]
        elif decades[best] < MAX_EXTENSION and tuning.is_on_low_edge():
            decades[best] += 1
            short = [best]
        else:
            break
        further = [curves[i].at(next_decade(curves[i].lambdas)) for i in short]
        tuning = tuning.extended(short, cross_validate(rounds, method, further, workers))
    return tuning


def _shuts_out_signal(sample: Sample, whole: Problem, method: Method, tuning: Tuning) -> bool:
    """Whether the smallest λ keeps out a feature that the residuals plainly call for.

    One feature that is far stronger than the rest, or far less penalised, sets λmax by itself. The
    curve can then be flat at the grid's end, with all the others still to come.
    """
    best = tuning.choice().curve
    curve, loss, shares = tuning.curves[best], tuning.losses[best].min(), sample.weights
    noise = np.sqrt(loss if whole.loss.is_quadratic else min(loss, 0.25))
    noise *= np.linalg.norm(shares / shares.sum())
    bars = (np.sqrt(2 * np.log(whole.n_features)) + _BEYOND_CHANCE) * noise * whole.spreads
    penalty, end = method.penalty_for(whole, curve.penalty), curve.lambdas[-1:]
    is_barred = (end * penalty.l1 * penalty.factors > bars) & (bars > 0)
    if not is_barred.any():
        return False
    fit = method.exact_fit(whole, penalty, end[0]).trimmed()
    is_barred[fit.support] = False
    return bool((np.abs(whole.evaluate(fit).gradients[0]) > bars)[:, is_barred].any())
