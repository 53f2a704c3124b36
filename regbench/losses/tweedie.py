"""Amounts that may be 0, such as a year's claims: a Poisson number of gamma amounts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.losses.base import Terms
from regbench.losses.log_link import LogLink


@dataclass(frozen=True)
class Tweedie(LogLink):
    power: float = 1.5

    def __post_init__(self) -> None:
        if not 1 < self.power < 2:
            raise InputError(
                f"loss.power must lie between 1 and 2, not {self.power}. "
                "For 1 use loss=poisson, and for 2 loss=gamma."
            )

    def formulas(self, score: Any, y: Any) -> Terms:
        up, down = 2 - self.power, self.power - 1
        mean, rising = np.exp(score), np.exp(up * score)
        falling = np.where(y > 0, y * rising / mean, 0)
        saturated = np.where(y > 0, np.exp(up * np.log(y)), 0) / (up * down)
        gradient = rising - falling
        dual_curvature = gradient * gradient / (up * rising + down * falling + 1e-300)
        return Terms(mean, rising / up + falling / down - saturated, gradient, dual_curvature)

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        up, down = 2 - self.power, self.power - 1
        return (up * mean + down * y) / mean.clip(min=1e-300) ** down
