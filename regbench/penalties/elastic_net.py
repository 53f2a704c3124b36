"""The penalty λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²), apart from its strength λ."""

from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats, Indices

# A pull that equals its threshold leaves an exact zero, whichever way the two were rounded.
TIE = 1 + 1e-13


@dataclass(frozen=True)
class Penalty:
    l1: float  # a
    l2: float  # 1 − a, kept apart: for a target in the trillions, the subtraction would lose it
    factors: Floats

    @staticmethod
    def ridge(n_features: int) -> "Penalty":
        return Penalty(0.0, 1.0, np.ones(n_features))

    def on(self, features: Indices) -> "Penalty":
        return replace(self, factors=self.factors[features])

    def rates(self, lambdas: Floats) -> Floats:
        """For each λ, the rates of L1 and of L2."""
        return np.multiply.outer(lambdas, (self.l1, self.l2))

    def shrink(self, coefs: Floats, amounts: Floats) -> Floats:
        """The proximal step: each fit's nearest coefficients, given `amounts` of the penalty."""
        rates = amounts[:, np.newaxis, np.newaxis] * self.factors
        thresholds = TIE * self.l1 * rates
        return (coefs - np.clip(coefs, -thresholds, thresholds)) / (1 + self.l2 * rates)

    def entry_lambdas(self, gradients: Floats) -> Floats:
        """For each feature, the λ below which these gradients would move it away from zero."""
        pull = np.abs(gradients).max(axis=-2)
        rates = self.l1 * self.factors
        return np.divide(pull, rates, out=np.full_like(pull, np.inf), where=rates > 0)


def from_textbook(lambda1: float, lambda2: float) -> tuple[float, float]:
    """λ and a for the form MSE + λ₁‖β‖₁ + λ₂‖β‖²."""
    strength = lambda1 / 2 + lambda2
    return strength, lambda1 / 2 / strength if strength else 0.0
