"""Held-out predictions: all that scores, comparisons and verdicts need of a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.data.dataset import Dataset
from regbench.evaluation.folds import Split
from regbench.result import TEST_FOLD, HeldOutRows
from regbench.training.sample import Sample


@dataclass(frozen=True)
class Prediction:
    """One outer fold."""

    rows: Indices
    n_train: int
    scores: Floats  # (outputs, rows), on the scale of the loss's link
    # What was chosen without the fold, by a model that has such things.
    lam: float = math.nan
    l1_ratio: float = math.nan
    deviance: float = math.nan  # of a partial likelihood, which these scores alone do not give

    @staticmethod
    def of(split: Split, scores: Floats, **chosen: float) -> Prediction:
        return Prediction(split.test, len(split.train), scores, **chosen)


Predictions = Sequence[Sequence[Prediction]]  # by repeat, then by fold


def held_out(predictions: Predictions) -> tuple[Indices, Floats]:
    """The rows that were held out, once for each repeat, and their scores: (outputs, rows)."""
    folds = [one for repeat in predictions for one in repeat]
    return np.concatenate([one.rows for one in folds]), np.hstack([one.scores for one in folds])


def held_out_rows(
    sample: Sample, dataset: Dataset, predictions: Predictions, test_scores: Floats | None
) -> HeldOutRows:
    """In the table's order within each repeat, and then the test set."""
    rows, scores = held_out(predictions)
    places = [(i, j) for i, repeat in enumerate(predictions) for j in range(len(repeat))]
    sizes = [len(one.rows) for repeat in predictions for one in repeat]
    repeats, folds = np.repeat(places, sizes, axis=0).T
    lines = rows + 1 if dataset.lines is None else dataset.lines[rows]
    order = np.lexsort((rows, repeats))
    parts = [(lines[order], repeats[order], folds[order], sample.y[rows[order]], scores.T[order])]
    if (test := dataset.test) and test_scores is not None:
        zeros = np.zeros_like(test.lines)
        parts.append((test.lines, zeros, zeros + TEST_FOLD, test.y, test_scores.T))
    lines, repeats, folds, y, scores = map(np.concatenate, zip(*parts, strict=True))
    return HeldOutRows(lines, repeats, folds, y, sample.loss.predictions(scores.T))
