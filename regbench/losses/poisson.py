"""Counts: the variance is proportional to the mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Terms
from regbench.losses.log_link import LogLink


@dataclass(frozen=True)
class Poisson(LogLink):
    def formulas(self, score: Any, y: Any) -> Terms:
        mean = np.exp(score)
        gradient = mean - y
        loss = gradient + np.where(y > 0, y * (np.log(y) - score), 0)
        return Terms(mean, loss, gradient, np.where(y > 0, gradient * gradient / mean, mean))

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        return mean
