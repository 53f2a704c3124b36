"""Scores of held-out predictions. The loss says what is measured."""

from collections.abc import Sequence

import numpy as np

from regbench.arrays import Floats
from regbench.evaluation.predictions import Prediction, Predictions, held_out
from regbench.result import FoldScore
from regbench.training.sample import Sample


def pooled(losses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean over held-out rows, and its standard error, from (repeats, folds, candidates).

    The error is that of one repeat: more repeats reshuffle the same rows, and add no data.
    """
    shares = (weights / weights.sum(axis=1, keepdims=True))[..., np.newaxis]
    means = (shares * losses).sum(axis=1, keepdims=True)
    variances = (shares * np.square(losses - means)).sum(axis=1) / max(losses.shape[1] - 1, 1)
    return means[:, 0].mean(axis=0), np.sqrt(variances.mean(axis=0))


def fold_scores(sample: Sample, own: Predictions, baseline: Predictions) -> tuple[FoldScore, ...]:
    def mean_loss(one: Prediction) -> float:
        losses, weights = sample.loss.row_losses(sample.y[one.rows], one.scores), sample.weights
        return float(weights[one.rows] @ losses / weights[one.rows].sum())

    return tuple(
        FoldScore(
            repeat,
            fold,
            n_train=one.n_train,
            n_test=len(one.rows),
            weight=float(sample.weights[one.rows].sum()),
            loss=mean_loss(one),
            lam=one.lam,
            l1_ratio=one.l1_ratio,
            baseline_loss=mean_loss(baseline[repeat][fold]),
        )
        for repeat, folds in enumerate(own)
        for fold, one in enumerate(folds)
    )


def error_metrics(
    sample: Sample, predictions: Predictions, folds: Sequence[FoldScore]
) -> dict[str, float]:
    """Of all the held-out rows together."""
    (rows, scores), name = held_out(predictions), sample.loss.metric
    table = np.reshape([(fold.weight, fold.loss) for fold in folds], (len(predictions), -1, 2))
    (mean,), (error,) = pooled(table[:, :, 1:], table[:, :, 0])
    own = {name: mean, f"{name}_se": error}
    return own | sample.loss.metrics(sample.y[rows], scores, sample.weights[rows]) | own


def fold_metrics(sample: Sample, predictions: Predictions) -> dict[str, float]:
    """Those that are means over the folds."""
    found = [
        sample.loss.fold_metrics(sample.y[one.rows], one.scores, sample.weights[one.rows])
        for repeat in predictions
        for one in repeat
    ]
    return {name: float(np.mean([fold[name] for fold in found])) for name in found[0]}


@np.errstate(all="ignore")  # a diverged fit
def baseline_difference_error(sample: Sample, own: Predictions, baseline: Predictions) -> float:
    """The standard error of the mean, over independent rows, of the baseline's loss minus the
    model's. Each row also trains the fits that predict the others, which can double the variance.
    """
    (rows, scores), (_, constants) = held_out(own), held_out(baseline)
    y, shares = sample.y[rows], sample.weights[rows] / sample.weights[rows].sum()
    differences = sample.loss.row_losses(y, constants) - sample.loss.row_losses(y, scores)
    variance = len(own) * np.square(shares * (differences - shares @ differences)).sum()
    return float(np.sqrt(2 * variance))
