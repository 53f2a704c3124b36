"""Doing nothing: the intercept-only model, on the same folds as any other."""

from dataclasses import replace

import numpy as np

from regbench.arrays import Floats
from regbench.evaluation.folds import Folds
from regbench.models.penalized.methods import Curve
from regbench.models.penalized.nesting import Prediction
from regbench.objective.path import Path
from regbench.penalties.elastic_net import Penalty
from regbench.training.sample import Sample

_NO_FEATURES = Curve(Penalty.ridge(0), np.zeros(1))


def predict_baseline(sample: Sample, folds: Folds) -> list[Prediction]:
    """Each fold is predicted by its training rows' mean, or their shares of the classes."""
    targets = sample.loss.targets(sample.y)
    no_features = replace(sample, X=np.empty((len(sample.y), 0)), pool=None)

    def predict(fold: int) -> Prediction:
        split = folds[fold]
        means = np.average(targets[:, split.train], axis=1, weights=sample.weights[split.train])
        intercepts: Floats = sample.loss.link(means)[np.newaxis]
        model = Path.of(np.zeros((*intercepts.shape, 0)), intercepts)
        scores = no_features.scores(split.test, model, means[:0])[0]
        loss = float(no_features.mean_loss(split.test, model, means[:0])[0])
        return Prediction(split.test, len(split.train), _NO_FEATURES, model, scores, loss)

    return [predict(fold) for fold in range(len(folds))]
