"""The group lasso (Yuan and Lin 2006), λ Σ f √|g| ‖β_g‖₂: a group is in or out as a whole.

A group takes in its features' coefficients for every class. Where their factors differ, f is the
least, and each feature counts fⱼ/f times in the norm and (f/fⱼ)² times in |g|.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.penalties.norms import Layout, NormPenalty


@dataclass(frozen=True)
class GroupLasso(NormPenalty):
    """Make one with `of`. Its `factors` are then each feature's f √|g|."""

    groups: Indices = field(default_factory=lambda: np.arange(0))
    scales: Floats = field(default_factory=lambda: np.ones(0))

    @staticmethod
    def of(groups: Indices, factors: Floats) -> GroupLasso:
        """An unpenalised feature leaves its group."""
        is_free, size = factors == 0, len(groups)
        groups = np.where(is_free, groups.max(initial=0) + 1 + np.arange(size), groups)
        groups = np.unique(groups, return_inverse=True)[1]
        np.minimum.at(least := np.full(size, np.inf), groups, factors)
        scales = np.divide(factors, least[groups], out=np.ones(size), where=~is_free)
        sizes = np.bincount(groups, scales**-2, size)
        return GroupLasso(groups, scales, factors=least[groups] * np.sqrt(sizes[groups]))

    @property
    def layout(self) -> Layout:
        return super().layout._replace(groups=self.groups, scales=self.scales)

    def on(self, features: Indices) -> Self:
        own = self.groups[features], self.scales[features]
        return replace(super().on(features), groups=own[0], scales=own[1])

    @cached_property
    def _sorted(self) -> tuple[Indices, Indices, Indices]:
        """The features by group, where each group starts among them, and each feature's group."""
        _, places, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        return np.argsort(places, kind="stable"), sizes.cumsum() - sizes, places

    def _norms(self, values: Floats) -> Floats:
        """For each feature, its group's, with one output."""
        order, starts, places = self._sorted
        squares = np.square(values).sum(axis=-2, keepdims=True).take(order, axis=-1)
        return np.sqrt(np.add.reduceat(squares, starts, axis=-1)).take(places, axis=-1)

    def value(self, coefs: Floats, lam: Floats) -> Floats:
        order, starts, _ = self._sorted
        return (lam * self.factors * self._norms(self.scales * coefs))[..., order[starts]]

    def prox(self, coefs: Floats, lam: Floats, step: Floats) -> Floats:
        """βⱼ shrinks by r/(r + t sⱼ²), where r is the new norm: the root of a secular equation."""
        scaled, dampers = self.scales * coefs, step * lam * self.factors * self.scales**2 + 1e-100
        norms = np.zeros_like(dampers[..., :1, :] * coefs[..., :1, :])
        for _ in range(1 if (self.scales == 1).all() else 30):  # Newton's method, on 1/length
            shrunk = scaled / (norms + dampers)
            length, fall = self._norms(shrunk), self._norms(shrunk / np.sqrt(norms + dampers))
            norms += (length - 1).clip(min=0) * np.square(length / (fall + 1e-300))
        return coefs * norms / (norms + dampers)

    def kkt_violations(self, coefs: Floats, gradient: Floats, lam: Floats) -> Floats:
        rates, norms = lam * self.factors, self._norms(self.scales * coefs)
        excess = (1 - rates / (self._norms(gradient / self.scales) + 1e-150)).clip(min=0)
        slopes = rates * self.scales**2 * (coefs / (norms + 1e-300))
        return np.abs(np.where(norms > 0, gradient + slopes, gradient * excess))

    def lambda_max(self, gradient: Floats) -> Floats:
        return self._entries(self._norms(gradient / self.scales)[..., 0, :])
