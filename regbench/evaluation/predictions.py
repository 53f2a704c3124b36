"""Held-out predictions: all that scores, comparisons and verdicts need of a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.evaluation.folds import Split


@dataclass(frozen=True)
class Prediction:
    """One outer fold."""

    rows: Indices
    n_train: int
    scores: Floats  # (outputs, rows), on the scale of the loss's link
    # What was chosen without the fold, by a model that has such things.
    lam: float = math.nan
    l1_ratio: float = math.nan

    @staticmethod
    def of(split: Split, scores: Floats, **chosen: float) -> "Prediction":
        return Prediction(split.test, len(split.train), scores, **chosen)


Predictions = Sequence[Sequence[Prediction]]  # by repeat, then by fold


def held_out(predictions: Predictions) -> tuple[Indices, Floats]:
    """The rows that were held out, once for each repeat, and their scores: (outputs, rows)."""
    folds = [one for repeat in predictions for one in repeat]
    return np.concatenate([one.rows for one in folds]), np.hstack([one.scores for one in folds])
