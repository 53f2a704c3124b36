"""Least squares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Loss, Terms
from regbench.plugins import sealed


@sealed
@dataclass(frozen=True)
class Squared(Loss):
    metric = "mse"
    max_curvature = 1.0
    is_quadratic = True

    def formulas(self, score: Any, y: Any) -> Terms:
        residual = score - y
        loss = 0.5 * residual * residual
        return Terms(score, loss, residual, loss)

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        return np.ones_like(mean)

    def link(self, mean: Floats) -> Floats:
        return mean

    def null_scores(self, targets: Floats, weights: Floats) -> Floats:
        return self.link(targets @ weights)
