"""A training set under Cox's partial likelihood. Its intercept changes nothing."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regbench.arrays import Floats
from regbench.linalg.lane_math import LANES
from regbench.losses.base import Terms
from regbench.losses.risk_sets import RiskSets, has_event
from regbench.losses.squared import Squared
from regbench.objective.cox_pass import likelihood
from regbench.objective.derivatives import Derivatives, evaluate_rows
from regbench.objective.design import take_columns
from regbench.objective.path import Path
from regbench.objective.problem import RowProblem
from regbench.objective.row_pass import dense_correlations

_FEW_BINS = 150  # of times. They hold nearly all of the risk sets' part of the Hessian
_BIN_CELLS = 2**20
_LEAST_RATIO = np.exp(-40)  # of the lowest decile's risk to the highest's


class CoxProblem(RowProblem):
    """Its predicted means are the rows' risks, over the highest."""

    @cached_property
    def _sets(self) -> RiskSets:
        return RiskSets.of(self.targets[0], self.weights)

    @cached_property
    def _seen(self) -> NDArray[np.bool_]:
        return has_event(self.targets[0])

    def evaluate(self, path: Path) -> Derivatives:
        design, fits = self.design, len(path)
        if fits > LANES:
            parts = [self.evaluate(path[at : at + LANES])[:3] for at in range(0, fits, LANES)]
            return Derivatives(*map(np.concatenate, zip(*parts, strict=True)))
        # The means of least squares are the scores.
        linear = evaluate_rows(Squared(), design, self.targets, self.offsets, path, gradients=False)
        found = likelihood(self._sets, linear.predictions[0])
        residuals = found.expected
        residuals -= self._seen[:, np.newaxis]
        residuals *= self.weights[:, np.newaxis]
        if isinstance(design.matrix, np.ndarray):
            gradients = dense_correlations(design.matrix, residuals).T[:fits].copy()
        else:
            gradients = design.correlate(residuals.T[:fits])
        sums, idle = found.sums.T[:fits].copy(), np.zeros_like(path.intercepts)
        return Derivatives(sums, gradients[:, np.newaxis], idle, found.risks[np.newaxis])

    def have_diverged(self, at: Derivatives) -> NDArray[np.bool_]:
        """To put many events in their order takes far wider scores than to separate classes."""
        risks = at.predictions[0, :, : len(at.losses)]
        low, high = np.quantile(risks, [0.1, 0.9], axis=0, method="nearest")
        return low < _LEAST_RATIO * high

    def terms(self, fit: Path) -> Terms:
        risks = self.evaluate(fit).predictions[:, :, 0]
        return Terms(risks, np.nan, self.curvatures(risks) - self._seen)

    def curvatures(self, means: Floats) -> Floats:
        """The expected events, which leave out the risk sets' means and so bound the Hessian."""
        expected = likelihood(self._sets, np.log(means[0])).expected[np.newaxis]
        return expected if means.ndim > 2 else expected[:, :, 0]

    def risk_set_term(self, means: Floats, chosen: NDArray[np.bool_], roughly: bool) -> Floats:
        """Σ w m mᵀ over the events, where m is the risk set's mean of the chosen features.

        The events in a bin of times share one mean, which can only make the Hessian larger.
        """
        sets, n_rows, features = self._sets, self.n_samples, np.flatnonzero(chosen)
        found = likelihood(sets, np.log(means[0]))
        n_bins = _FEW_BINS if roughly else max(_BIN_CELLS // (1 + self.n_features), _FEW_BINS)
        n_bins = min(n_bins, n_times := len(sets.starts))
        bins = np.arange(n_times) * n_bins // n_times
        hazards = np.bincount(bins, found.hazards[:, 0])
        # A row is at risk for a part of its own bin, and for the whole of those after it.
        own = np.empty(n_rows, np.intp)
        own[sets.order] = np.append(bins, -1)[
            np.searchsorted(sets.ends, np.arange(n_rows), "right")
        ]
        after = np.append(hazards[:0:-1].cumsum()[::-1], 0)
        risks = found.risks[:, 0] * (own >= 0)
        shares = np.column_stack([risks, found.expected[:, 0] - risks * after[own]])
        places = own.clip(min=0)[:, np.newaxis] + [0, n_bins]
        shares = (shares * self.weights[:, np.newaxis]).ravel()
        summing = sparse.csc_array((shares, places.ravel(), 2 * np.arange(n_rows + 1)))
        sums = take_columns(summing @ self.design.matrix, features)
        if not isinstance(sums, np.ndarray):
            sums = sums.toarray() - np.outer(
                summing.sum(axis=1), self.design.column_means[features]
            )
        roots = sums[n_bins:]
        roots[1:] += hazards[1:, np.newaxis] * sums[: n_bins - 1].cumsum(axis=0)
        roots /= np.sqrt(np.bincount(bins, sets.totals))[:, np.newaxis]
        return roots.T @ roots
