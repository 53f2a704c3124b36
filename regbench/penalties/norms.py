"""What the built-in penalties share. Each sums one function of a norm over blocks of coefficients.

That function's slope is `l1` at zero. From `onset` × l1 on it falls at the rate `concavity`, until
it is 0, and a ridge term adds `l2` × the norm. The formulas serve NumPy and compiled solvers alike.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import formula
from regbench.penalties.base import Penalty

ALONE = -1  # the group of a feature whose every coefficient is a block of its own


@formula
def norm_slope(norm: Any, l1: Any, l2: Any, onset: float, concavity: float) -> Any:
    return np.maximum(l1 - concavity * np.maximum(norm - onset * l1, 0.0), 0.0) + l2 * norm


@formula
def least_subgradient(coef: Any, gradient: Any, slope: Any, lower: Any, upper: Any) -> Any:
    """The objective's derivative on the side where it falls and the bounds allow, or else 0."""
    right, left = gradient + slope * (2 * (coef >= 0) - 1), gradient + slope * (2 * (coef > 0) - 1)
    return np.minimum(right, 0.0) * (coef < upper) + np.maximum(left, 0.0) * (coef > lower)


class Layout(NamedTuple):
    """One value a feature."""

    groups: Indices
    scales: Floats  # of its coefficients within their block's norm
    factors: Floats  # of its block's rates
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class NormPenalty(Penalty):
    # For a λ of 1.
    l1 = 1.0
    l2 = 0.0

    @property
    def taper(self) -> tuple[float, float]:
        """The onset and the concavity."""
        return 0.0, 0.0

    def rates(self, lambdas: Floats) -> Floats:
        """For each λ, the rates of L1 and of L2."""
        return np.multiply.outer(lambdas, (self.l1, self.l2))

    @property
    def layout(self) -> Layout:
        ones = np.ones_like(self.factors)
        return Layout(np.full(len(ones), ALONE), ones, self.factors, -np.inf * ones, np.inf * ones)

    def feasible(self, coefs: Floats) -> Floats:
        """The nearest coefficients within the bounds, over every feature."""
        return coefs

    def _entries(self, gradients: Floats) -> Floats:
        """`lambda_max`, from each feature's largest absolute gradient."""
        rates = self.l1 * self.factors
        return np.divide(gradients, rates, out=np.full_like(gradients, np.inf), where=rates > 0)
