"""What the Poisson, gamma and Tweedie losses share: a log link, and a variance of mean ** power.

Each is half the unit deviance, as in glum and scikit-learn. Its dual curvature is gradient² over
hessian, since the hessian falls no faster than the gradient on the way to a perfect prediction.
"""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import LARGEST_EXPONENT, Loss, Terms


@dataclass(frozen=True)
class LogLink(Loss):
    valid_targets = "0 or more"
    why_no_optimum = "The target is 0 in every row of some level or range"
    power = 1.0

    def evaluate(self, scores: Floats, targets: Floats) -> Terms:
        return super().evaluate(scores.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT), targets)

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def is_valid(self, y: Floats) -> np.ndarray:
        return y >= 0

    def null_scores(self, targets: Floats, weights: Floats) -> Floats:
        return self.link(targets @ weights)

    def without_offsets(self, y: Floats, weights: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        return y * np.exp(-offsets), weights * np.exp((2 - self.power) * offsets)

    def scales(self, null_loss: float, curvature: float) -> tuple[float, float]:
        return 1.0, (2 * null_loss * curvature) ** 0.5 or 1.0  # a logarithm has no units
