"""Honest scores: each held-out fold is predicted under a choice that was made without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from regbench.arrays import Floats, Indices
from regbench.errors import InputError
from regbench.evaluation.folds import Partition
from regbench.evaluation.workers import Workers
from regbench.models.penalized.methods import Curve, Method
from regbench.models.penalized.tuning import HeldOut, Round, Tuning, cross_validate, hold_out
from regbench.objective.path import Path

_NESTING = "Nested cross-validation"


@dataclass(frozen=True)
class Prediction:
    """One outer fold."""

    rows: Indices
    n_train: int
    chosen: Curve  # with one λ
    model: Path  # one fit, in the data's units
    scores: Floats  # (outputs, rows)
    loss: float


def predict_folds(
    one: Round, method: Method, curves: Sequence[Curve], rule: str, workers: Workers
) -> list[Prediction]:
    if method.is_tuned:
        choices = [_chosen(tuning, rule) for tuning in _inner_tunings(one, method, curves, workers)]
    else:
        choices = [curves[0]] * len(one.folds)

    def predict(fold: int) -> Prediction:
        split = one.folds[fold]
        training = one.sample.training_set(split.train)
        path = method.paths(training.problem, [choices[fold]])[0]
        model = training.in_data_units(path.trimmed())
        means = training.scaling.means
        padded = one.sample.with_absent_levels(model, means)
        scores = one.sample.scores(split.test, padded, means)[0]
        loss = float(one.sample.mean_loss(split.test, padded, means)[0])
        return Prediction(split.test, len(split.train), choices[fold], model, scores, loss)

    return workers.map("Scoring the folds", predict, range(len(one.folds)))


def _chosen(tuning: Tuning, rule: str) -> Curve:
    curve, position = tuning.chosen(rule)
    return curve.at(curve.lambdas[[position]])


def _inner_tunings(
    one: Round, method: Method, curves: Sequence[Curve], workers: Workers
) -> list[Tuning]:
    if isinstance(one.folds, Partition) and one.folds.nests_in_place:
        return _tunings_by_pairs(one, one.folds, method, curves, workers)

    def tune_within(fold: int) -> Tuning:
        inner = one.folds.inner(fold)
        if not len(inner) or not len(inner[0].train):
            raise InputError(
                "A training set is too small to split again, which tuning needs. "
                "Use other folds, or give one value to lambda and all else that is tuned."
            )
        return cross_validate([Round(one.sample, inner)], method, curves, Workers())

    return workers.map(_NESTING, tune_within, range(len(one.folds)))


def _tunings_by_pairs(
    one: Round, folds: Partition, method: Method, curves: Sequence[Curve], workers: Workers
) -> list[Tuning]:
    """The fit without folds i and j serves both: j is an inner fold for i, and i for j."""

    def score(pair: tuple[int, int]) -> list[HeldOut]:
        return hold_out(one.sample, method, curves, folds.without(*pair), *map(folds.only, pair))

    pairs = list(combinations(range(len(folds)), 2))
    inner: list[list[HeldOut]] = [[] for _ in range(len(folds))]
    for (i, j), (on_i, on_j) in zip(pairs, workers.map(_NESTING, score, pairs), strict=True):
        inner[i].append(on_j)
        inner[j].append(on_i)
    return [Tuning.of(curves, [scores]) for scores in inner]
