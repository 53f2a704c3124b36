"""Fits along λ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices


@dataclass(frozen=True)
class Path:
    """Linear models, one a λ. Features outside `support` are zero in all of them."""

    support: Indices  # ascending
    coefs: Floats  # (fits, outputs, support)
    intercepts: Floats  # (fits, outputs)

    @staticmethod
    def of(coefs: Floats, intercepts: Floats | None = None) -> Path:
        """From the coefficients of every feature."""
        if intercepts is None:
            intercepts = np.zeros(coefs.shape[:2])
        return Path(np.arange(coefs.shape[2]), coefs, intercepts)

    @staticmethod
    def joined(paths: Sequence[Path]) -> Path:
        if len(paths) == 1:
            return paths[0]
        support = np.flatnonzero(np.bincount(np.concatenate([path.support for path in paths])))
        coefs = np.concatenate([path.on(support).coefs for path in paths])
        return Path(support, coefs, np.concatenate([path.intercepts for path in paths]))

    def __len__(self) -> int:
        return len(self.coefs)

    def __getitem__(self, fits: slice | Sequence[int] | NDArray) -> Path:
        return Path(self.support, self.coefs[fits], self.intercepts[fits])

    def __setitem__(self, fits: slice | NDArray, other: Path) -> None:
        self.coefs[fits], self.intercepts[fits] = other.coefs, other.intercepts

    def on(self, features: Indices) -> Path:
        """The same fits over a larger support."""
        if len(features) == len(self.support):
            return self
        coefs = np.zeros((*self.coefs.shape[:2], len(features)))
        coefs[:, :, np.searchsorted(features, self.support)] = self.coefs
        return Path(features, coefs, self.intercepts)

    def trimmed(self) -> Path:
        """The same fits over the smallest support."""
        used = np.flatnonzero(self.coefs.any(axis=(0, 1)))
        if len(used) == len(self.support):
            return self
        return Path(self.support[used], self.coefs.take(used, axis=2), self.intercepts)

    def within(self, features: Indices) -> Path:
        """From fits to these features alone, to the same fits among all features."""
        return Path(features[self.support], self.coefs, self.intercepts)

    def alone(self) -> Path:
        """The same fits, to the features of the support alone."""
        return Path.of(self.coefs, self.intercepts)

    def dense(self, n_features: int) -> Floats:
        return self.on(np.arange(n_features)).coefs

    def towards(self, other: Path, shares: Floats | float) -> Path:
        """A share of the way to fits with the same support; past 1, beyond them."""
        shares = np.reshape(shares, (-1, 1))
        return Path(
            self.support,
            self.coefs + shares[..., np.newaxis] * (other.coefs - self.coefs),
            self.intercepts + shares * (other.intercepts - self.intercepts),
        )
