"""Amounts above 0, such as costs: the standard deviation is proportional to the mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import Terms
from regbench.losses.log_link import LogLink


@dataclass(frozen=True)
class Gamma(LogLink):
    valid_targets = "above 0"
    power = 2.0

    def formulas(self, score: Any, y: Any) -> Terms:
        mean = np.exp(score)
        ratio = y / mean
        gradient = 1 - ratio
        return Terms(mean, score - np.log(y) - gradient, gradient, gradient * gradient / ratio)

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        return y / mean

    def is_valid(self, y: Floats) -> np.ndarray:
        return y > 0
