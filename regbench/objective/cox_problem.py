"""A training set under Cox's partial likelihood. Its intercept changes nothing."""

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats
from regbench.linalg.lane_math import LANES
from regbench.losses.base import Loss, Terms
from regbench.losses.risk_sets import RiskSets, has_event
from regbench.objective.derivatives import Derivatives
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.problem import RowProblem

_FEW_BINS = 32  # of events. They hold all but about 1% of the risk sets' part of the Hessian
_BIN_CELLS = 2**21
_LEAST_RATIO = np.exp(-40)  # of the lowest decile's risk to the highest's


class CoxProblem(RowProblem):
    def __init__(
        self,
        loss: Loss,
        design: Design,
        targets: Floats,
        column_sds: Floats,
        offsets: Floats | None,
    ) -> None:
        super().__init__(loss, design, targets, column_sds, offsets)
        self._sets, self._seen = RiskSets(targets[0], self.weights), has_event(targets[0])

    def evaluate(self, path: Path) -> Derivatives:
        scores = self.scores(path)[:, 0]
        losses, risks, hazards = self._sets.likelihood(scores)
        residuals = (self._sets.expected_events(risks, hazards) - self._seen) * self.weights
        gradients = self.design.correlate(residuals[:, np.newaxis])
        sums = np.column_stack([losses, np.full_like(losses, np.inf)])
        means = None
        if len(path) <= LANES:
            means = risks.T.take(self._sets.places, axis=0)[np.newaxis]
            if len(path) < LANES:
                means = means.take(np.arange(LANES), axis=2, mode="clip")
        return Derivatives(sums, gradients, np.zeros_like(path.intercepts), means)

    def have_diverged(self, at: Derivatives) -> NDArray[np.bool_]:
        """To put many events in their order takes far wider scores than to separate classes."""
        low, high = np.quantile(
            at.predictions[0, :, : len(at.losses)], [0.1, 0.9], axis=0, method="nearest"
        )
        return low < _LEAST_RATIO * high

    def terms(self, fit: Path) -> Terms:
        risks = self.evaluate(fit).predictions[:, :, 0]
        return Terms(risks, np.nan, self.curvatures(risks) - self._seen)

    @np.errstate(divide="ignore")
    def curvatures(self, means: Floats) -> Floats:
        """The expected events, which leave out the risk sets' means and so bound the Hessian."""
        _, risks, hazards = self._sets.likelihood(np.log(np.moveaxis(means, 1, -1)))
        return np.moveaxis(self._sets.expected_events(risks, hazards), -1, 1)

    @np.errstate(divide="ignore")
    def risk_set_term(self, means: Floats, chosen: NDArray[np.bool_], roughly: bool) -> Floats:
        """Σ w m mᵀ over the events, where m is the risk set's mean of the chosen features.

        Neighbouring events share one mean, which can only make the Hessian larger.
        """
        sets = self._sets
        _, risks, hazards = sets.likelihood(np.log(means[0]))
        n_bins = _FEW_BINS if roughly else max(_BIN_CELLS // self.n_samples, _FEW_BINS)
        n_bins = min(n_bins, len(hazards))
        bins = np.arange(len(hazards)) * n_bins // len(hazards)
        totals, sums = np.bincount(bins, sets.event_weights), []
        for some in np.array_split(
            np.arange(n_bins), 1 + 8 * n_bins * self.n_samples // _BIN_CELLS
        ):
            shares = sets.expected_events(risks, hazards * (bins == some[:, np.newaxis]))
            sums.append(self.design.correlate(shares * self.weights)[:, chosen])
        roots = np.vstack(sums) / np.sqrt(totals)[:, np.newaxis]
        return roots.T @ roots
