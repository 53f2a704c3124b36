"""Penalties on single coefficients that may be held within bounds."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.penalties.norms import Layout, NormPenalty, least_subgradient, norm_slope


@dataclass(frozen=True)
class Bounded(NormPenalty):
    # Of shape (2, features): the lower and the upper, in the solvers' units.
    bounds: Floats | None = field(default=None, kw_only=True)

    @property
    def _ends(self) -> Any:
        return (-np.inf, np.inf) if self.bounds is None else self.bounds

    @property
    def layout(self) -> Layout:
        if self.bounds is None:
            return super().layout
        return super().layout._replace(lower=self.bounds[0], upper=self.bounds[1])

    def feasible(self, coefs: Floats) -> Floats:
        return coefs.clip(*self._ends)

    def on(self, features: Indices) -> Self:
        bounds = None if self.bounds is None else self.bounds[:, features]
        return replace(super().on(features), bounds=bounds)

    def value(self, coefs: Floats, lam: Floats) -> Floats:
        (onset, concavity), rates, sizes = self.taper, lam * self.factors, np.abs(coefs)
        l1 = self.l1 * rates
        sloped = np.minimum(sizes, l1 * (onset + 1 / concavity)) if concavity else sizes
        values = l1 * sloped - concavity / 2 * np.square((sloped - onset * l1).clip(min=0))
        values += self.l2 * rates / 2 * np.square(sizes)
        return np.where(coefs == self.feasible(coefs), values, np.inf)

    @np.errstate(divide="ignore", invalid="ignore")
    def prox(self, coefs: Floats, lam: Floats, step: Floats) -> Floats:
        """The best of each quadratic piece's minimum, since the sum need not be convex."""
        (onset, concavity), rates, sizes = self.taper, lam * self.factors, np.abs(coefs)
        shrunk = (sizes - step * self.l1 * rates) / (1 + step * self.l2 * rates)
        if not concavity:
            return self.feasible(np.sign(coefs) * shrunk.clip(min=0))
        start, end = onset * rates, (onset + 1 / concavity) * rates
        tapered = np.nan_to_num((shrunk - step * concavity * start) / (1 - step * concavity))
        pieces = [shrunk.clip(0, start), tapered.clip(start, end), np.maximum(sizes, end)]
        candidates = self.feasible(np.sign(coefs) * pieces)
        costs = np.square(candidates - coefs) / 2 + step * self.value(candidates, lam)
        return np.choose(costs.argmin(axis=0), candidates)

    def kkt_violations(self, coefs: Floats, gradient: Floats, lam: Floats) -> Floats:
        rates = lam * self.factors
        slopes = norm_slope(np.abs(coefs), self.l1 * rates, self.l2 * rates, *self.taper)
        return np.abs(least_subgradient(coefs, gradient, slopes, *self._ends))

    def lambda_max(self, gradient: Floats) -> Floats:
        lower, upper = self._ends
        allowed = np.abs(least_subgradient(0.0, gradient, 0.0, lower, upper)).max(axis=-2)
        return np.where((lower > 0) | (upper < 0), np.inf, self._entries(allowed))


@dataclass(frozen=True)
class BoundedElasticNet(Bounded):
    l1: float
    l2: float
