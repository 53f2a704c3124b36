"""The intercept-only model, against which every other is judged. It does use any offsets."""

from collections.abc import Sequence

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.data.dataset import TestSet
from regbench.evaluation.folds import Folds, Split
from regbench.evaluation.predictions import Prediction, Predictions
from regbench.training.partial_likelihood import held_out_deviances
from regbench.training.sample import Sample


def baseline_predictions(sample: Sample, repeats: Sequence[Folds]) -> Predictions:
    return [[_predict(sample, folds[fold]) for fold in range(len(folds))] for folds in repeats]


def baseline_test_scores(sample: Sample, test: TestSet) -> Floats:
    return _scores(sample, sample.rows, len(test.y), test.offsets)


def _predict(sample: Sample, split: Split) -> Prediction:
    train, test = split.train, split.test
    scores = _scores(sample, train, len(test), sample.offsets_of(test))
    if sample.loss.is_separable:
        return Prediction.of(split, scores)
    both = np.hstack([_scores(sample, train, len(train), sample.offsets_of(train)), scores])
    return Prediction.of(split, scores, deviance=held_out_deviances(sample, train, test, [both])[0])


@np.errstate(divide="ignore")  # a training set of zeros, which a later step explains
def _scores(sample: Sample, train: Indices, n_rows: int, offsets: Floats | None) -> Floats:
    sample.require_every_class(train)
    loss, weights = sample.loss, sample.weights[train] / sample.weights[train].sum()
    constant = loss.offset_null_scores(
        loss.targets(sample.y[train]), weights, sample.offsets_of(train)
    )
    return loss.shifted(np.tile(constant[:, np.newaxis], n_rows), offsets)
