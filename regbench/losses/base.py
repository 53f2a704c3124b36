"""The three losses. Their formulas are compiled with the pass over the rows, in `row_pass`."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from regbench.arrays import Floats


class Loss(ABC):
    name: str
    outputs = 1
    is_quadratic = False
    max_curvature: float  # no second derivative by the scores is larger
    reported_multiple = 1.0  # users read MSE, which is twice the squared loss

    def targets(self, y: Floats) -> Floats:
        """Of shape (outputs, rows). The loss's derivative by a score is mean − target."""
        return y[np.newaxis]

    @abstractmethod
    def link(self, means: Floats) -> Floats:
        """The scores that predict these means."""

    @abstractmethod
    def curvature(self, means: Floats) -> Floats:
        """The second derivative by each score. Between two outputs it is −mean × mean."""


class Squared(Loss):
    name = "squared"
    is_quadratic = True
    max_curvature = 1.0
    reported_multiple = 2.0

    def link(self, means: Floats) -> Floats:
        return means

    def curvature(self, means: Floats) -> Floats:
        return np.ones_like(means)


class CrossEntropy(Loss):
    """Minus the log of the probability given to the true class."""

    def curvature(self, means: Floats) -> Floats:
        return means * (1 - means)

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """From scores of shape (rows, outputs) to one column a class."""


class Logistic(CrossEntropy):
    name = "logistic"
    max_curvature = 0.25

    def link(self, means: Floats) -> Floats:
        return special.logit(means)

    def probabilities(self, scores: Floats) -> Floats:
        return special.expit(scores * [-1, 1])


class Softmax(CrossEntropy):
    name = "softmax"
    max_curvature = 0.5

    def __init__(self, n_classes: int) -> None:
        self.outputs = n_classes

    def targets(self, y: Floats) -> Floats:
        return (y == np.arange(self.outputs)[:, np.newaxis]).astype(float)

    def link(self, means: Floats) -> Floats:
        return np.log(means) - np.log(means).mean()

    def probabilities(self, scores: Floats) -> Floats:
        return special.softmax(scores, axis=1)


def class_loss(n_classes: int) -> CrossEntropy:
    return Logistic() if n_classes == 2 else Softmax(n_classes)
