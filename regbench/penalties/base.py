"""What a penalty is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from regbench.arrays import Floats, Indices


@dataclass(frozen=True)
class Penalty(ABC):
    """A penalty on the coefficients of the centred, and by default standardized, columns.

    A subclass is a frozen dataclass whose fields are its `penalty.*` keys. Its methods see many
    fits at once: `coefs` and `gradient` have shape (fits, outputs, features), and `lam` and `step`
    have shape (fits, 1, 1). A fit is certified by its largest KKT violation: as optimal if the
    penalty is convex, and else only as stationary.

    Attributes
    ----------
    factors : ndarray of shape (features,)
        Each feature's multiplier, from `penalty.factors`. At 0 the feature is unpenalized.
    is_convex : bool
        If not, a fit depends on its start, and so each is reached along the whole λ grid.
    """

    factors: Floats = field(default_factory=lambda: np.ones(0), kw_only=True)
    is_convex: ClassVar[bool] = True

    @abstractmethod
    def value(self, coefs: Floats, lam: Floats) -> Floats:
        """The penalty's terms, with fits on the first axis. They are summed over the others."""

    @abstractmethod
    def prox(self, coefs: Floats, lam: Floats, step: Floats) -> Floats:
        """The proximal operator: the β that minimises ‖β − coefs‖²/2 + step × value(β)."""

    @abstractmethod
    def kkt_violations(self, coefs: Floats, gradient: Floats, lam: Floats) -> Floats:
        """For each coefficient, the distance from −gradient to the penalty's subdifferential."""

    @abstractmethod
    def lambda_max(self, gradient: Floats) -> Any:
        """The least λ at which zero is optimal under this gradient, of shape (outputs, features).

        It is one number, or one for each feature. Values that are not finite are ignored, and if
        all are, as under ridge, the λ grid spans the eigenvalues instead.
        """

    def on(self, features: Indices) -> Self:
        """The same penalty, on only these features."""
        return replace(self, factors=self.factors[features])
