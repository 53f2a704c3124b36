"""The intercept-only model, against which every other is judged."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.evaluation.folds import Folds
from regbench.evaluation.workers import Workers
from regbench.features.rows import TrainingRows
from regbench.models.base import Assessment, Model
from regbench.training.sample import Sample


class Baseline(Model):
    """It predicts the training rows' mean, or their shares of the classes."""

    def fit(self, rows: TrainingRows) -> Callable[[Matrix], Floats]:
        scores = rows.loss.null_scores(rows.loss.targets(rows.y), rows.weights / rows.weights.sum())
        prediction = rows.loss.predictions(scores[:, np.newaxis])
        return lambda X: prediction.repeat(X.shape[0], axis=0)

    def assess(self, sample: Sample, repeats: Sequence[Folds], workers: Workers) -> Assessment:
        return super().assess(_without_features(sample), repeats, workers)

    def test_scores(self, sample: Sample, X: Matrix) -> Floats:
        return super().test_scores(_without_features(sample), np.empty((X.shape[0], 0)))


def _without_features(sample: Sample) -> Sample:
    """So that there are none to copy."""
    return replace(sample, X=np.empty((len(sample.y), 0)), recipe=None)
