"""The elastic net, λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²), which takes in ridge and the lasso.

Its formulas serve NumPy and the compiled solvers alike. In them `l1` and `l2` are one coefficient's
rates: λ a fⱼ and λ (1 − a) fⱼ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import formula
from regbench.penalties.norms import NormPenalty
from regbench.plugins import sealed

# A value that equals its threshold gives an exact zero, whichever way the two were rounded.
_TIE = 1 + 1e-13


@formula
def soft_threshold(value: Any, threshold: Any) -> Any:
    return value - np.minimum(threshold, np.maximum(-threshold, value))


@formula
def coordinate_minimum(linear: Any, l1: Any, inverse_curvature: Any) -> Any:
    """The β that minimises  curvature × β²/2 − linear × β + l1 |β|."""
    return soft_threshold(linear, _TIE * l1) * inverse_curvature


@formula
def penalty_value(coef: Any, l1: Any, l2: Any) -> Any:
    return l1 * abs(coef) + 0.5 * l2 * coef * coef


@formula
def kkt_violation(coef: Any, gradient: Any, l1: Any, l2: Any) -> Any:
    slope = gradient + l2 * coef
    return abs(np.where(coef == 0, soft_threshold(slope, l1), slope + np.where(coef > 0, l1, -l1)))


@sealed
@dataclass(frozen=True)
class ElasticNet(NormPenalty):
    l1: float  # a
    l2: float  # 1 − a, kept apart: for a target in the trillions, the subtraction would lose it

    @staticmethod
    def ridge(n_features: int) -> ElasticNet:
        return ElasticNet(0.0, 1.0, factors=np.ones(n_features))

    def value(self, coefs: Floats, lam: Floats) -> Floats:
        return self.factors * penalty_value(coefs, lam * self.l1, lam * self.l2)

    def prox(self, coefs: Floats, lam: Floats, step: Floats) -> Floats:
        rates = step * lam * self.factors
        return coordinate_minimum(coefs, self.l1 * rates, 1 / (1 + self.l2 * rates))

    def kkt_violations(self, coefs: Floats, gradient: Floats, lam: Floats) -> Floats:
        rates = lam * self.factors
        return kkt_violation(coefs, gradient, self.l1 * rates, self.l2 * rates)

    def lambda_max(self, gradient: Floats) -> Floats:
        return self._entries(np.abs(gradient).max(axis=-2))


def from_textbook(lambda1: float, lambda2: float) -> tuple[float, float]:
    """λ and a for the form MSE + λ₁‖β‖₁ + λ₂‖β‖²."""
    strength = lambda1 / 2 + lambda2
    return strength, lambda1 / 2 / strength if strength else 0.0
