"""The three losses. Scores have shape (fits, outputs, rows), and targets (outputs, rows)."""

from abc import ABC, abstractmethod

import numpy as np

from regbench.arrays import Floats


class Loss(ABC):
    name: str
    outputs = 1
    is_quadratic = False
    max_curvature: float  # no second derivative by the scores is larger
    reported_multiple = 1.0  # users read MSE, which is twice the squared loss

    def targets(self, y: Floats) -> Floats:
        return y[np.newaxis]

    @abstractmethod
    def evaluate(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Each row's loss, and the predicted means. The loss's derivative is mean − target."""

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

    def evaluate(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        return 0.5 * np.square(scores - targets)[:, 0], scores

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

    def evaluate(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        # The odds against the true class. Past e^700 they would overflow, and the loss is linear.
        sign = 1 - 2 * targets
        log_odds = scores * sign
        capped = np.minimum(log_odds, 700.0)
        odds = np.exp(capped)
        losses = np.log1p(odds)
        losses += log_odds - capped
        odds /= odds + 1
        odds *= sign
        odds += targets
        return losses[:, 0], odds

    def link(self, means: Floats) -> Floats:
        return np.log(means / (1 - means))

    def probabilities(self, scores: Floats) -> Floats:
        return Softmax(2).probabilities(np.hstack([np.zeros_like(scores), scores]))


class Softmax(CrossEntropy):
    name = "softmax"
    max_curvature = 0.5

    def __init__(self, n_classes: int) -> None:
        self.outputs = n_classes

    def targets(self, y: Floats) -> Floats:
        return (y == np.arange(self.outputs)[:, np.newaxis]).astype(float)

    def evaluate(self, scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
        shifted = scores - scores.max(axis=1, keepdims=True)
        means = np.exp(shifted)
        totals = means.sum(axis=1)
        means /= totals[:, np.newaxis]
        return np.log(totals) - np.einsum("lkn,kn->ln", shifted, targets), means

    def link(self, means: Floats) -> Floats:
        return np.log(means) - np.log(means).mean()

    def probabilities(self, scores: Floats) -> Floats:
        return self.evaluate(scores.T[np.newaxis], np.zeros_like(scores.T))[1][0].T


def class_loss(n_classes: int) -> CrossEntropy:
    return Logistic() if n_classes == 2 else Softmax(n_classes)
