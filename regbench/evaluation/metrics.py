"""Scores of held-out predictions. The loss says what is measured."""

import math
from collections.abc import Mapping
from itertools import chain

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import TestSet
from regbench.evaluation.predictions import Prediction, Predictions, held_out
from regbench.losses.criterion import Criterion
from regbench.result import FoldScore
from regbench.training.sample import Sample


@np.errstate(all="ignore")  # a diverged fit
def pooled(losses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean over held-out rows, and its standard error, from (repeats, folds, candidates).

    The error is that of one repeat: more repeats reshuffle the same rows, and add no data.
    """
    shares = (weights / weights.sum(axis=1, keepdims=True))[..., np.newaxis]
    means = (shares * losses).sum(axis=1, keepdims=True)
    variances = (shares * np.square(losses - means)).sum(axis=1) / max(losses.shape[1] - 1, 1)
    return means[:, 0].mean(axis=0), np.sqrt(variances.mean(axis=0))


def fold_scores(sample: Sample, own: Predictions, baseline: Predictions) -> tuple[FoldScore, ...]:
    """By the criterion."""
    criterion, mse = sample.criterion, _mse(sample)
    return tuple(
        FoldScore(
            repeat,
            fold,
            n_train=one.n_train,
            n_test=len(one.rows),
            weight=criterion.fold_weight(sample.weights[one.rows]),
            loss=_fold_loss(criterion, sample, one),
            lam=one.lam,
            l1_ratio=one.l1_ratio,
            baseline_loss=_fold_loss(criterion, sample, baseline[repeat][fold]),
            mse=_fold_loss(mse, sample, one) if mse else math.nan,
            baseline_mse=_fold_loss(mse, sample, baseline[repeat][fold]) if mse else math.nan,
        )
        for repeat, folds in enumerate(own)
        for fold, one in enumerate(folds)
    )


def _mse(sample: Sample) -> Criterion | None:
    """The MSE, if the loss has one: it ranks the runs of different losses."""
    return Criterion.of(sample.loss, "mse") if "mse" in sample.loss.metric_names else None


def _fold_loss(criterion: Criterion, sample: Sample, one: Prediction) -> float:
    if criterion.needs_training_rows:
        return one.deviance
    return criterion.fold_loss(sample.y[one.rows], one.scores, sample.weights[one.rows])


def require_measurable(sample: Sample, baseline: Predictions) -> None:
    """Before any fit, refuse folds in which the criterion has no value."""
    for one in () if sample.criterion.is_by_row else chain(*baseline):
        _fold_loss(sample.criterion, sample, one)


def of_test_set(sample: Sample, test: TestSet, own: Floats, baseline: Floats) -> dict[str, float]:
    found = {
        f"{prefix}_{name}": value
        for prefix, scores in (("test", own), ("test_baseline", baseline))
        for name, value in sample.loss.all_metrics(test.y, scores, test.weights).items()
    }
    shares = test.weights / test.weights.sum()
    for criterion in {Criterion.of(sample.loss, "auto"), sample.criterion}:
        if criterion.is_by_row and len(shares) > 1:
            losses = criterion.row_losses(test.y, own)
            variance = np.square(shares * (losses - shares @ losses)).sum() / (1 - shares @ shares)
            found[f"test_{criterion.metric.name}_se"] = np.sqrt(variance)
    return found | {"n_test": len(test.y)}


def held_out_metrics(sample: Sample, predictions: Predictions) -> dict[str, float]:
    """The loss and the criterion come with their standard errors."""
    rows, scores = held_out(predictions)
    found = sample.loss.metrics(sample.y[rows], scores, sample.weights[rows])
    found |= _fold_metrics(sample, predictions)
    for criterion in filter(
        None, {Criterion.of(sample.loss, "auto"), sample.criterion, _mse(sample)}
    ):
        losses = [[[_fold_loss(criterion, sample, one)] for one in folds] for folds in predictions]
        weights = [
            [criterion.fold_weight(sample.weights[one.rows]) for one in folds]
            for folds in predictions
        ]
        ((mean,), (error,)), metric = pooled(np.array(losses), np.array(weights)), criterion.metric
        found |= {metric.name: metric.as_loss(mean), f"{metric.name}_se": error}
    return found


def _fold_metrics(sample: Sample, predictions: Predictions) -> dict[str, float]:
    """Those that are means over the folds."""
    found = [
        sample.loss.fold_metrics(sample.y[one.rows], one.scores, sample.weights[one.rows])
        for repeat in predictions
        for one in repeat
    ]
    return {name: float(np.mean([fold[name] for fold in found])) for name in found[0]}


@np.errstate(all="ignore")
def deviance_explained(metrics: Mapping[str, float]) -> dict[str, float]:
    """The share of the baseline's, on held-out rows and on a test set."""
    return {
        f"{own}_deviance_explained": 1 - np.divide(metrics[f"{own}_deviance"], metrics[other])
        for own, other in (("cv", "baseline_deviance"), ("test", "test_baseline_deviance"))
        if f"{own}_deviance" in metrics and other in metrics
    }


def baseline_difference_errors(
    sample: Sample, own: Predictions, baseline: Predictions
) -> dict[str, float]:
    criteria = {"baseline_difference_se": sample.criterion} if sample.criterion.is_by_row else {}
    if sample.criterion.metric.name == "deviance" and (mse := _mse(sample)):
        criteria["baseline_difference_mse_se"] = mse
    return {name: _difference_error(one, sample, own, baseline) for name, one in criteria.items()}


@np.errstate(all="ignore")  # a diverged fit
def _difference_error(
    criterion: Criterion, sample: Sample, own: Predictions, baseline: Predictions
) -> float:
    """The standard error of the mean, over independent rows, of the baseline's loss minus the
    model's. Each row also trains the fits that predict the others, which can double the variance.
    """
    (rows, scores), (_, constants) = held_out(own), held_out(baseline)
    y, shares = sample.y[rows], sample.weights[rows] / sample.weights[rows].sum()
    differences = criterion.row_losses(y, constants) - criterion.row_losses(y, scores)
    variance = len(own) * np.square(shares * (differences - shares @ differences)).sum()
    return float(np.sqrt(2 * variance))
