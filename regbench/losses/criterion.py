"""What is tuned and ranked: `cv.metric` under a job's loss, in a form where lower is better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError, UnsupportedError
from regbench.losses.base import Loss
from regbench.metrics import METRICS, Metric, chosen_metric


@dataclass(frozen=True)
class Criterion:
    loss: Loss
    metric: Metric

    @staticmethod
    def of(loss: Loss, choice: str) -> Criterion:
        metric, known = chosen_metric(choice, loss.metric), loss.metric_names
        if metric.name not in known:
            choices = ", ".join(name.replace("_", "-") for name in known if name in METRICS)
            target = "classes" if loss.prediction_shape else "this target and loss"
            raise UnsupportedError(f"cv.metric={choice} does not suit {target}. Use {choices}.")
        return Criterion(loss, metric)

    @property
    def is_own(self) -> bool:
        return self.metric.name == self.loss.metric

    @cached_property
    def is_by_row(self) -> bool:
        """If not, it is measured in each fold."""
        return self.loss.is_separable and not self._is_ranking

    @cached_property
    def _is_ranking(self) -> bool:
        return self.metric.name in self.loss.fold_metric_names

    @property
    def needs_training_rows(self) -> bool:
        return self.is_own and not self.loss.is_separable

    def row_losses(self, y: Floats, scores: Floats) -> Floats:
        if self.is_own:
            return self.loss.row_losses(y, scores)
        return self.metric.as_loss(self.loss.row_metrics(y, scores)[self.metric.name])

    def fold_weight(self, weights: Floats) -> float:
        return 1.0 if self._is_ranking else float(weights.sum())

    @np.errstate(all="ignore")  # a diverged fit
    def fold_loss(self, y: Floats, scores: Floats, weights: Floats) -> float:
        if self.is_by_row:
            return float(weights @ self.row_losses(y, scores) / weights.sum())
        value = self.loss.fold_metrics(y, scores, weights)[self.metric.name]
        if np.isnan(value) and not self.loss.is_separable:
            raise InputError(
                "The C-index needs an event and a later time in every fold, and one has no such "
                "pair. Use fewer folds, or leave cv.metric out."
            )
        if lacking := self.loss.lacking(y):
            raise InputError(
                f"The {self.metric.label} needs every class in every fold, and one lacks "
                f"{lacking[1]!r}. Use fewer folds, or another cv.metric."
            )
        return self.metric.as_loss(value)
