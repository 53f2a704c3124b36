"""Predictions as columns, for a CSV file or a DataFrame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.data.tables.export import csv_text
from regbench.errors import InputError
from regbench.losses.risk_sets import has_event
from regbench.prediction.predictor import Predictor
from regbench.result import TEST_FOLD, Result

PREDICTIONS_OPENING = "line,repeat,fold,target,prediction"


def require_threshold(threshold: float | None, classes: Sequence[str] | None) -> None:
    if threshold is not None and len(classes or ()) != 2:
        target = f"{len(classes)} classes" if classes else "a number"
        raise InputError(f"threshold is for two classes, and this model predicts {target}.")
    if threshold is not None and (isinstance(threshold, str) or not 0 <= threshold <= 1):
        raise InputError(f"threshold is a probability, from 0 to 1, and not {threshold!r}.")


def chosen_classes(probabilities: Floats, threshold: float | None) -> np.ndarray:
    """The likeliest or, with a threshold, the second of two wherever it is at least so likely."""
    if threshold is None:
        return probabilities.argmax(axis=1)
    return (probabilities[:, 1] >= threshold).astype(np.intp)


def prediction_columns(
    means: Floats, classes: Sequence[str] | None, threshold: float | None = None
) -> dict[str, np.ndarray]:
    if not classes:
        return {"prediction": means}
    probabilities = {f"probability_{name}": means[:, at] for at, name in enumerate(classes)}
    return {
        "prediction": np.array(classes, object)[chosen_classes(means, threshold)],
        **probabilities,
    }


def survival_columns(
    predictor: Predictor, risks: Floats, times: Sequence[float]
) -> dict[str, Floats]:
    if not len(times):
        return {}
    probabilities = predictor.survival(risks, times).T
    return {f"survival_{time:.15g}": one for time, one in zip(times, probabilities, strict=True)}


def held_out_columns(result: Result) -> dict[str, Any]:
    rows, classes = result.held_out, result.schema.classes
    assert rows
    is_test, is_timed = rows.folds == TEST_FOLD, result.schema.target_columns.event
    y = np.abs(rows.y) if is_timed else rows.y
    return {
        "line": rows.lines,
        "repeat": rows.repeats,
        "fold": np.where(is_test, "test", rows.folds.astype(object))
        if is_test.any()
        else rows.folds,
        "target": np.array(classes, object)[rows.y.astype(np.intp)] if classes else y,
        **prediction_columns(rows.predictions, classes),
        **({"event": has_event(rows.y).astype(int)} if is_timed else {}),
    }


def held_out_csv(result: Result) -> str:
    columns = held_out_columns(result)
    return csv_text(columns, zip(*(values.tolist() for values in columns.values()), strict=True))
