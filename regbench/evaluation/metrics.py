"""Scores of the held-out predictions, and of the coefficients."""

from collections.abc import Sequence

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.losses.base import CrossEntropy
from regbench.models.penalized.nesting import Prediction
from regbench.models.penalized.tuning import pooled
from regbench.result import FoldScore
from regbench.schema import Truth
from regbench.training.sample import Sample

Rounds = Sequence[Sequence[Prediction]]


def fold_scores(sample: Sample, rounds: Rounds, baselines: Rounds) -> tuple[FoldScore, ...]:
    def score(repeat: int, fold: int, one: Prediction) -> FoldScore:
        return FoldScore(
            repeat,
            fold,
            n_train=one.n_train,
            n_test=len(one.rows),
            weight=float(sample.weights[one.rows].sum()),
            loss=one.loss,
            lam=float(one.chosen.lambdas[0]),
            l1_ratio=float(one.chosen.penalty.l1),
            baseline_loss=baselines[repeat][fold].loss,
        )

    return tuple(
        score(repeat, fold, one)
        for repeat, folds in enumerate(rounds)
        for fold, one in enumerate(folds)
    )


def pooled_loss(sample: Sample, rounds: Rounds) -> tuple[float, float]:
    """The mean and its standard error."""
    weights = np.array([[sample.weights[one.rows].sum() for one in folds] for folds in rounds])
    mean, error = pooled(np.array([[[one.loss] for one in folds] for folds in rounds]), weights)
    return float(mean[0]), float(error[0])


def held_out(rounds: Rounds) -> tuple[Indices, Floats]:
    """The rows that were held out, once for each repeat, and their scores: (rows, outputs)."""
    predictions = [one for folds in rounds for one in folds]
    rows = np.concatenate([one.rows for one in predictions])
    return rows, np.hstack([one.scores for one in predictions]).T


def error_metrics(sample: Sample, rounds: Rounds, baselines: Rounds) -> dict[str, float]:
    own = _errors(sample, rounds)
    if isinstance(sample.loss, CrossEntropy):
        own["auc"] = _mean_auc(sample, sample.loss, [one for folds in rounds for one in folds])
    return {f"cv_{name}": value for name, value in own.items()} | {
        f"baseline_{name}": value for name, value in _errors(sample, baselines).items()
    }


@np.errstate(all="ignore")  # a diverged fit
def baseline_difference_error(sample: Sample, rounds: Rounds, baselines: Rounds) -> float:
    """The standard error of the mean, over independent rows, of the baseline's loss minus the
    model's. Each row also trains the fits that predict the others, which can double the variance.
    """
    (rows, scores), (_, constants) = held_out(rounds), held_out(baselines)
    y, shares = sample.y[rows], sample.weights[rows] / sample.weights[rows].sum()
    differences = _row_losses(sample, y, constants) - _row_losses(sample, y, scores)
    variance = len(rounds) * np.square(shares * (differences - shares @ differences)).sum()
    return float(np.sqrt(2 * variance))


def _row_losses(sample: Sample, y: Floats, scores: Floats) -> Floats:
    if not isinstance(sample.loss, CrossEntropy):
        return np.square(scores[:, 0] - y)
    own = sample.loss.probabilities(scores)[np.arange(len(y)), y.astype(np.intp)]
    return -np.log(own.clip(min=1e-300))


def _errors(sample: Sample, rounds: Rounds) -> dict[str, float]:
    rows, scores = held_out(rounds)
    y, weights = sample.y[rows], sample.weights[rows]
    loss, error = pooled_loss(sample, rounds)
    if isinstance(sample.loss, CrossEntropy):
        guesses = sample.loss.probabilities(scores).argmax(axis=1)
        accuracy = np.average(guesses == y, weights=weights)
        return {"log_loss": loss, "log_loss_se": error, "accuracy": accuracy}
    variance = np.average(np.square(y - np.average(y, weights=weights)), weights=weights)
    return {
        "mse": loss,
        "mse_se": error,
        "rmse": np.sqrt(loss),
        "mae": np.average(np.abs(scores[:, 0] - y), weights=weights),
        "r2": 1 - loss / variance if np.ptp(y) else np.nan,
    }


def _mean_auc(sample: Sample, loss: CrossEntropy, predictions: Sequence[Prediction]) -> float:
    """Never pooled: scores from different fits are not on one scale."""
    from sklearn.metrics import roc_auc_score

    areas = []
    for one in predictions:
        y, weights = sample.y[one.rows], sample.weights[one.rows]
        if len(np.unique(y)) < len(sample.classes):
            return np.nan
        # One score ranks two classes exactly, where their probabilities would round to 0 and 1.
        ranked = one.scores if loss.outputs == 1 else loss.probabilities(one.scores.T).T
        for is_class, scores in zip(loss.targets(y), ranked, strict=True):
            areas.append(roc_auc_score(is_class, scores, sample_weight=weights))
    return float(np.mean(areas))


def sparsity_metrics(coef: Floats) -> dict[str, float]:
    return {
        "n_nonzero": np.count_nonzero(coef),
        "sparsity": np.mean(coef == 0),
        "coef_l1_norm": np.abs(coef).sum(),
        "coef_l2_norm": float(np.linalg.norm(coef)),
    }


def recovery_metrics(coef: Floats, truth: Truth) -> dict[str, float]:
    found, real = coef.any(axis=0), truth.coef.any(axis=0)
    hits = np.count_nonzero(found & real)
    error, signal = coef - truth.coef, truth.coef
    if len(coef) > 1:  # adding one vector to every class changes no softmax prediction
        error, signal = error - error.mean(axis=0), signal - signal.mean(axis=0)
    metrics = {"coef_error": float(np.linalg.norm(error))}
    if not real.any():
        return metrics
    return metrics | {
        "support_precision": hits / max(found.sum(), 1),
        "support_recall": hits / real.sum(),
        "support_f1": 2 * hits / (found.sum() + real.sum()),
        "relative_risk": truth.signal_variance(error).sum() / truth.signal_variance(signal).sum(),
    }


def spread_between_folds(rounds: Rounds, n_features: int) -> tuple[Floats, Floats]:
    """Each coefficient's standard deviation over the outer fits, and how often it is not zero."""
    models = [one.model for folds in rounds for one in folds]
    shape = (models[0].coefs.shape[1], n_features)
    mean, squares, selected = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for model in models:
        mean[:, model.support] += model.coefs[0] / len(models)
        selected[:, model.support] += model.coefs[0] != 0
    for model in models:
        squares += np.square(model.dense(n_features)[0] - mean)
    return np.sqrt(squares / max(len(models) - 1, 1)), selected / len(models)
