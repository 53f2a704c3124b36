"""Several metrics in one line."""

from collections.abc import Iterator, Mapping

import numpy as np

from regbench.metrics import METRICS, Metric
from regbench.report.predictions import chosen_classes
from regbench.report.text import counted, nines, number
lazy from regbench.prediction.new_rows import NewRows
lazy from regbench.prediction.predictor import Predictor

_RARE = 0.2  # of the rows
_LABELS = {
    "rmse": "RMSE",
    "r2": "R²",
    "deviance_explained": "deviance explained",
    **{name: one.label for name, one in METRICS.items()},
}
_OF_NUMBERS = ("deviance_explained", "rmse", "mae", "r2", "c_index")


def written_score(value: float) -> str:
    return number(value, min(max(3, 1 + nines(value)), 6))  # 0.9998 is not 1


def is_imbalanced(metrics: Mapping[str, float]) -> bool:
    """Whether one of two classes is rare. The baseline's PR-AUC is the share of the second."""
    return "cv_recall" in metrics and abs(metrics.get("baseline_pr_auc", 0.5) - 0.5) > 0.5 - _RARE


def other_scores(
    scores: Mapping[str, float], but: str, loss: str, share: float | None = None
) -> list[str]:
    """`share` is that of the second of two classes, if one is rare. Accuracy then comes last."""
    of_classes = ["accuracy", "auc", "brier"]
    if share is not None:
        of_classes = [*["pr_auc"] * (share < 0.5), "auc", "brier", "accuracy"]
    names = [name for name in (*_OF_NUMBERS, *of_classes, loss) if name in scores and name != but]
    chance = {"pr_auc": f" (chance {number(share or 0, 2)})"}
    return [
        f"{_LABELS[name]} {written_score(scores[name])}{chance.get(name, '')}" for name in names
    ]


def new_row_scores(
    predictor: Predictor, rows: NewRows, metric: Metric, expected: float, threshold: float | None
) -> Iterator[str]:
    """For the rows that have a target. `expected` is the cross-validated value of the metric."""
    if rows.y is None:
        return
    loss = predictor.loss
    known = np.flatnonzero(~np.isnan(rows.y) & loss.is_valid(rows.y))
    if not len(known):
        return
    y, scores = rows.y[known], rows.scores(predictor)[:, known]
    found = loss.all_metrics(y, scores, np.ones(len(y)))
    is_binary, at_threshold = len(predictor.classes or ()) == 2, ""
    if predictor.classes and is_binary:
        chosen = chosen_classes(loss.predictions(scores), threshold)
        found["accuracy"], hits = np.mean(chosen == y), int(chosen @ y)
        at_threshold = (
            f" At the threshold {0.5 if threshold is None else threshold:g} it finds {hits:,} of "
            f"the {y.sum():,.0f} of class {predictor.classes[1]}, and {chosen.sum() - hits:,} "
            "that are not."
        )
    share = y.mean() if is_binary and abs(y.mean() - 0.5) > 0.5 - _RARE else None
    parts = other_scores(found, metric.name, loss.metric, share and float(share))
    if metric.name in found:
        own = f"{metric.label} {number(found[metric.name])}"
        parts.insert(
            0, own + f" (cross-validated {number(expected)})" * bool(np.isfinite(expected))
        )
    if not parts:  # no pair of times can be compared
        return
    subject = f"{counted(len(y), 'row')} with a known {predictor.target_name}"
    yield f"On {subject}: {', '.join(parts)}.{at_threshold}"
