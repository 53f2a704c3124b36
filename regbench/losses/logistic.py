"""The log loss of two classes. The one score is the log odds of the second."""

from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Terms
from regbench.losses.cross_entropy import CrossEntropy
from regbench.plugins import sealed


@sealed
class Logistic(CrossEntropy):
    max_curvature = 0.25

    def formulas(self, score: Any, y: Any) -> Terms:
        # All is in terms of the smaller odds, since 1 − p would lose its digits near separation.
        sign, odds = 1 - 2 * y, np.exp(-np.abs(score))
        is_wrong, larger = sign * score > 0, 1 / (1 + odds)
        return Terms(
            mean=np.where(score > 0, 1, odds) * larger,
            loss=np.maximum(sign * score, 0) + np.log1p(odds),
            gradient=sign * np.where(is_wrong, 1, odds) * larger,
            dual_curvature=np.where(is_wrong, 1 / odds, odds),
        )

    def link(self, mean: Floats) -> Floats:
        return np.log(mean) - np.log1p(-mean)

    def predictions(self, scores: Floats) -> Floats:
        return self.means(np.vstack([-scores, scores])).T
