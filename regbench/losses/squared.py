"""Least squares."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Loss, Terms
from regbench.plugins import sealed


@sealed
@dataclass(frozen=True)
class Squared(Loss):
    # With an exposure, the score is a rate. It takes no part in equality: the formulas are alike.
    per_exposure: bool = field(default=False, init=False, compare=False)

    metric = "mse"
    max_curvature = 1.0
    is_quadratic = True

    @staticmethod
    def of_rates() -> Squared:
        object.__setattr__(loss := Squared(), "per_exposure", True)  # it is no key of the config
        return loss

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

    def shifted(self, scores: Floats, offsets: Floats | None) -> Floats:
        if self.per_exposure and offsets is not None:
            return scores * np.exp(offsets)
        return super().shifted(scores, offsets)

    def without_offsets(self, y: Floats, weights: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        if self.per_exposure:
            return y * np.exp(-offsets), weights * np.exp(2 * offsets)
        return y - offsets, weights
