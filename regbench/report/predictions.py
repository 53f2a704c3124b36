"""Predictions as columns, for a CSV file or a DataFrame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.data.tables.export import csv_text
from regbench.errors import InputError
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


def held_out_columns(result: Result) -> dict[str, Any]:
    rows, classes = result.held_out, result.schema.classes
    assert rows
    is_test = rows.folds == TEST_FOLD
    return {
        "line": rows.lines,
        "repeat": rows.repeats,
        "fold": np.where(is_test, "test", rows.folds.astype(object))
        if is_test.any()
        else rows.folds,
        "target": np.array(classes, object)[rows.y.astype(np.intp)] if classes else rows.y,
        **prediction_columns(rows.predictions, classes),
    }


def held_out_csv(result: Result) -> str:
    columns = held_out_columns(result)
    return csv_text(columns, zip(*(values.tolist() for values in columns.values()), strict=True))
