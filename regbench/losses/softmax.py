"""The multinomial log loss, with one score a class. Adding to all of them changes nothing."""

from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Terms
from regbench.losses.cross_entropy import CrossEntropy
from regbench.plugins import sealed


@sealed
class Softmax(CrossEntropy):
    """`hessian` is the diagonal. Between classes k and l the second derivative is −pₖ pₗ."""

    max_curvature = 0.5

    def formulas(self, score: Any, y: Any) -> Terms:
        """Indexed by class. To allocate nothing, it turns `score` into the means."""
        top, own = score[0], y[0] * score[0]
        for k in range(1, len(y)):
            top, own = np.maximum(top, score[k]), own + y[k] * score[k]
        total = right = wrong = np.minimum(abs(top), 0)  # zeros, of the scores' own type
        for k in range(len(y)):
            score[k] = np.exp(score[k] - top)
            total = total + score[k]
        inverse = 1 / total
        for k in range(len(y)):
            score[k] = score[k] * inverse
            right, wrong = right + y[k] * score[k], wrong + (1 - y[k]) * score[k]
        # The gradient is the mean, but −`wrong` for the true class: p − 1 would lose its digits.
        return Terms(score, np.log1p(total - 1) + (top - own), -wrong, wrong / right)

    @np.errstate(all="ignore")
    def evaluate(self, scores: Floats, targets: Floats) -> Terms:
        terms = self.formulas(scores.copy(), targets)
        return terms._replace(gradient=np.where(targets > 0, terms.gradient, terms.mean))

    @property
    def outputs(self) -> int:
        return len(self.classes)

    @property
    def contrasts(self) -> int:
        return len(self.classes) - 1

    def targets(self, y: Floats) -> Floats:
        return (y == np.arange(self.outputs)[:, np.newaxis]).astype(float)

    def link(self, mean: Floats) -> Floats:
        return np.log(mean) - np.log(mean).mean()

    def predictions(self, scores: Floats) -> Floats:
        return self.means(scores).T
