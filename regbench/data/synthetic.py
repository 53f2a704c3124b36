"""Gaussian features with a chosen correlation, and a known linear model over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from regbench.arrays import Floats
from regbench.data.generators.correlation import Autoregressive, Blocks, Structure
from regbench.data.generators.response import SIZE_REMEDY, LinearPopulation, require_within
from regbench.data.limits import BYTES_PER_DENSE_CELL, require_memory
from regbench.errors import require_choice

STRUCTURES: dict[str, Callable[[Synthetic], Structure]] = {
    "blocks": lambda spec: Blocks(spec.correlation, spec.block_size),
    "ar1": lambda spec: Autoregressive(spec.correlation),
    "equal": lambda spec: Blocks(spec.correlation, spec.n_features),
}


@dataclass(frozen=True, kw_only=True)
class Synthetic(LinearPopulation):
    correlation: float
    structure: str
    block_size: int = 5
    n_correlated: int | None = None  # the columns after these are independent

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset.structure", self.structure, tuple(STRUCTURES))
        require_within("correlation", self.correlation, 0, 1)
        require_within("block_size", self.block_size, 1)
        if self.n_correlated is not None:
            require_within("n_correlated", self.n_correlated, 1)

    def draw_features(self, rng: np.random.Generator) -> Floats:
        n, p = self.n_samples, self.n_features
        require_memory(BYTES_PER_DENSE_CELL * n * p, f"A table of {n:,} × {p:,}", SIZE_REMEDY)
        X = rng.standard_normal((n, p))
        STRUCTURES[self.structure](self).correlate(X[:, : self.n_correlated], rng)
        return X

    def groups(self, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
        members = names[: self.n_correlated] if self.structure == "blocks" else ()
        return {block[0]: block for block in batched(members, self.block_size, strict=False)}

    def signal_variance(self, coef: Floats) -> Floats:
        correlated, independent = np.hsplit(coef, [self.n_correlated or self.n_features])
        return STRUCTURES[self.structure](self).variance(correlated) + (independent**2).sum(axis=1)
