"""Correlated Gaussian columns of unit variance, drawn and measured without a p × p matrix."""

from dataclasses import dataclass
from math import sqrt
from typing import Protocol

import numpy as np

from regbench.arrays import Floats


class Structure(Protocol):
    def correlate(self, X: Floats, rng: np.random.Generator) -> None:
        """Turn independent standard normal columns into correlated ones, in place."""

    def variance(self, coef: Floats) -> Floats:
        """bᵀΣb for each row b."""


@dataclass(frozen=True)
class Blocks:
    """Each run of `size` columns shares a factor, so that its pairs have correlation `rho`."""

    rho: float
    size: int

    def correlate(self, X: Floats, rng: np.random.Generator) -> None:
        X *= sqrt(1 - self.rho)
        for start in range(0, X.shape[1], self.size):
            X[:, start : start + self.size] += sqrt(self.rho) * rng.standard_normal((len(X), 1))

    def variance(self, coef: Floats) -> Floats:
        sums = np.add.reduceat(coef, np.arange(0, coef.shape[1], self.size), axis=1)
        return (1 - self.rho) * (coef**2).sum(axis=1) + self.rho * (sums**2).sum(axis=1)


@dataclass(frozen=True)
class Autoregressive:
    """corr(i, j) = rho^|i − j|: each column is `rho` times the one before, plus fresh noise."""

    rho: float

    def correlate(self, X: Floats, rng: np.random.Generator) -> None:
        X[:, 1:] *= sqrt(1 - self.rho**2)
        self._accumulate(X)

    def variance(self, coef: Floats) -> Floats:
        # Xb is a sum of independent terms: each column's fresh noise, times all that it feeds.
        loadings = np.array(coef, dtype=float)
        self._accumulate(loadings[:, ::-1])
        return loadings[:, 0] ** 2 + (1 - self.rho**2) * (loadings[:, 1:] ** 2).sum(axis=1)

    def _accumulate(self, columns: Floats) -> None:
        for j in range(1, columns.shape[1]):
            columns[:, j] += self.rho * columns[:, j - 1]
