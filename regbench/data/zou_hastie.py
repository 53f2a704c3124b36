"""The four simulations of Zou and Hastie (2005), "Regularization and variable selection via the
elastic net"."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

from regbench.data.dataset import Dataset
from regbench.data.generators.response import require_within
from regbench.data.synthetic import Synthetic


def _example(
    n_samples: int, coefficients: tuple[float, ...], noise_sd: float, structure: str
) -> Synthetic:
    return Synthetic(
        n_samples=n_samples,
        n_features=len(coefficients),
        coefficients=coefficients,
        noise_sd=noise_sd,
        structure=structure,
        correlation=0.5,
        n_informative=1,  # the coefficients and the noise stand in for this and for snr
        snr=1,
    )


# A grouped column of the last is a shared factor plus noise of variance 0.01. Ours have unit
# variance, so its scale moves to the coefficient.
_GROUPED_VARIANCE = 1.01
EXAMPLES = {
    1: _example(20, (3, 1.5, 0, 0, 2, 0, 0, 0), 3, "ar1"),
    2: _example(20, (0.85,) * 8, 3, "ar1"),
    3: _example(100, ((0,) * 10 + (2,) * 10) * 2, 15, "equal"),
    4: replace(
        _example(50, (3 * math.sqrt(_GROUPED_VARIANCE),) * 15 + (0,) * 25, 15, "blocks"),
        correlation=1 / _GROUPED_VARIANCE,
        block_size=5,
        n_correlated=15,
    ),
}

# As published: the median excess test error over 50 draws, and its standard error.
PUBLISHED = {
    "lasso": {1: (3.06, 0.31), 2: (3.87, 0.38), 3: (65.0, 2.82), 4: (46.6, 3.96)},
    "ridge": {1: (4.49, 0.46), 2: (2.84, 0.27), 3: (39.5, 1.80), 4: (64.5, 4.78)},
}


@dataclass(frozen=True)
class ZouHastie:
    is_fixed: ClassVar[bool] = False

    example: int

    def __post_init__(self) -> None:
        require_within("example", self.example, min(EXAMPLES), max(EXAMPLES))

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        return EXAMPLES[self.example].load(seed, fold_column)
