"""Cox's proportional hazards model. The score is the log of the relative risk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.losses.base import LARGEST_EXPONENT, Loss, Terms
from regbench.losses.ranking import concordance
from regbench.losses.risk_sets import RiskSets, has_event
from regbench.plugins import sealed

_NOT_BY_ROW = "The partial likelihood has no term for a single row: see objective.cox_pass."


@sealed
@dataclass(frozen=True)
class Cox(Loss):
    """A target is a time, with a minus sign if it is censored (see `signed_times`).

    Each event is set against all the rows at risk, so the loss is no sum over rows.
    """

    is_separable = False
    row_metric_names = ()
    fold_metric_names = ("c_index",)
    why_no_optimum = "Some level or range has no event, or has all the first ones"

    def formulas(self, score: Any, y: Any) -> Terms:
        raise TypeError(_NOT_BY_ROW)

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        raise TypeError(_NOT_BY_ROW)

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def means(self, scores: Floats) -> Floats:
        return np.exp(scores.clip(max=LARGEST_EXPONENT))

    def null_scores(self, targets: Floats, weights: Floats, offsets: Any = None) -> Floats:
        return np.zeros(1)  # the baseline hazard takes the intercept's place

    offset_null_scores = null_scores

    def metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        return {}

    def fold_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        sets = RiskSets.of(y, weights)
        events, n_later = (
            np.flatnonzero(has_event(y[sets.order])),
            sets.starts.repeat(sets.ends - sets.starts),
        )
        return {"c_index": concordance(scores[0, sets.order], sets.weights, events, n_later)}

    def all_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        found = self.fold_metrics(y, scores, weights)
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def scales(self, null_loss: float, curvature: float) -> tuple[float, float]:
        return 1.0, curvature**0.5

    def strata(self, y: Floats) -> Indices:
        return np.logical_not(has_event(y)).astype(np.intp)

    def lacking(self, y: Floats) -> tuple[int, str] | None:
        return None if has_event(y).any() else (0, "event")
