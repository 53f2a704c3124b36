"""Features that are mostly zeros, as word counts are, and a known linear model over them."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse

from regbench.arrays import Floats, Matrix
from regbench.data.generators.response import LinearPopulation
from regbench.data.limits import BYTES_PER_SPARSE_ENTRY, require_memory
from regbench.errors import InputError


@dataclass(frozen=True, kw_only=True)
class SparseMatrix(LinearPopulation):
    density: float  # the share of cells that hold a standard normal number

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.density <= 1:
            raise InputError(f"dataset.density must be above 0 and at most 1, not {self.density}.")

    def draw_features(self, rng: np.random.Generator) -> Matrix:
        shape = self.n_samples, self.n_features
        entries = round(self.density * self.n_samples * self.n_features)
        require_memory(
            BYTES_PER_SPARSE_ENTRY * entries,
            f"A matrix of {entries:,} entries",
            "Lower dataset.density, dataset.n_samples or dataset.n_features.",
        )
        return sparse.csr_array(
            sparse.random_array(
                shape, density=self.density, rng=rng, data_sampler=rng.standard_normal
            )
        )

    def signal_variance(self, coef: Floats) -> Floats:
        return self.density * (coef**2).sum(axis=1)
