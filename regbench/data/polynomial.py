"""A few noisy points on a cubic, and far more powers of x than they can support."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Dataset, refuse_fold_column
from regbench.data.generators.response import data_rng, require_within
from regbench.data.limits import BYTES_PER_DENSE_CELL, MAX_ROWS, require_memory
from regbench.schema import Schema, Truth

CUBIC = (-2.0, 1.0, 3.0)  # the coefficients of x, x² and x³
MAX_DEGREE = 1_000


@dataclass(frozen=True)
class Polynomial:
    is_fixed: ClassVar[bool] = False

    n_samples: int
    degree: int
    noise_sd: float

    def __post_init__(self) -> None:
        require_within("n_samples", self.n_samples, 2, MAX_ROWS)
        require_within("degree", self.degree, len(CUBIC), MAX_DEGREE)
        require_within("noise_sd", self.noise_sd, 0)

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        refuse_fold_column(fold_column)
        require_memory(
            BYTES_PER_DENSE_CELL * self.n_samples * self.degree,
            f"A table of {self.n_samples:,} × {self.degree:,}",
            "Lower dataset.n_samples or dataset.degree.",
        )
        rng = data_rng(seed)
        X = self.powers(rng.uniform(-1, 1, self.n_samples))
        coef = np.pad(CUBIC, (0, self.degree - len(CUBIC)))
        y = X @ coef + rng.normal(0, self.noise_sd, self.n_samples)
        truth = Truth(coef[np.newaxis], np.zeros(1), self.noise_sd, self.signal_variance)
        names = ("x", *(f"x^{power}" for power in range(2, self.degree + 1)))
        return Dataset(Schema(self.n_samples, names, truth=truth), X, y)

    def powers(self, x: Floats) -> Floats:
        return x[:, np.newaxis] ** np.arange(1, self.degree + 1)

    def signal_variance(self, coef: Floats) -> Floats:
        """The variance of each polynomial over uniform x, by a quadrature that is exact for it."""
        nodes, weights = np.polynomial.legendre.leggauss(self.degree + 1)
        values = coef @ self.powers(nodes).T
        centred = values - values @ weights[:, np.newaxis] / 2
        return centred**2 @ weights / 2
