"""Nested cross-validation: each fold is predicted under a choice that was made without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from regbench.arrays import Floats, Indices
from regbench.errors import InputError
from regbench.evaluation.folds import Partition
from regbench.evaluation.predictions import Prediction
from regbench.evaluation.workers import Workers
from regbench.features.base import positions
from regbench.models.penalized.methods import Curve, Method, l1_ratio_of
from regbench.models.penalized.tuning import HeldOut, Round, Tuning, cross_validate, hold_out
from regbench.training.training_set import TrainingSet

_NESTING = "Nested cross-validation"


@dataclass(frozen=True)
class FoldFit:
    """One outer fold."""

    prediction: Prediction
    features: Indices  # positions among those of the fit to all rows
    coefs: Floats  # (outputs, features), in the data's units
    owners: frozenset[tuple[int, ...]]  # the columns and pairs that have a term in use


def predict_folds(
    one: Round, method: Method, curves: Sequence[Curve], rule: str, workers: Workers
) -> list[FoldFit]:
    if method.spec.is_tuned:
        choices = [_chosen(tuning, rule) for tuning in _inner_tunings(one, method, curves, workers)]
    else:
        choices = [curves[0]] * len(one.folds)

    def predict(fold: int) -> FoldFit:
        split, choice = one.folds[fold], choices[fold]
        training = TrainingSet.of(one.sample, split.train)
        (path,) = method.on(training).paths(training.problem, [choice])
        model = training.in_data_units(path[-1:].trimmed())
        (scores,) = training.scores(split.test, complete := training.with_absent_levels(model))
        chosen = {"lam": float(choice.lambdas[-1]), "l1_ratio": l1_ratio_of(choice.penalty)}
        if not one.sample.loss.is_separable:
            chosen["deviance"] = training.mean_loss(split.test, complete)[0]
        features = positions(training.sample.names, method.names)[model.support]
        is_shared = features >= 0  # a recipe may make other features from other rows
        prediction = Prediction.of(split, scores, **chosen)
        expansion = training.sample.features.expansion if training.sample.features else None
        owners = frozenset(expansion.owners(model.support) if expansion else ())
        return FoldFit(prediction, features[is_shared], model.coefs[0][:, is_shared], owners)

    return workers.map("Scoring the folds", predict, range(len(one.folds)))


def _chosen(tuning: Tuning, rule: str) -> Curve:
    curve, position = tuning.chosen(rule)
    # Which local minimum a concave penalty ends in depends on the way there.
    return curve.at(curve.lambdas[position * curve.penalty.is_convex : position + 1])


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
