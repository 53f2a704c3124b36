"""What a leaderboard lists: each method over its seeds, and curves of methods along one key."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from regbench.evaluation.comparison import Difference
from regbench.metrics import LOSS_METRICS, METRICS, Metric, chosen_metric
from regbench.report.runs import FinishedRun, is_penalized
from regbench.report.text import method_in_words


@dataclass(frozen=True, eq=False)
class Entry:
    """One method on one dataset, over its seeds."""

    label: str
    runs: tuple[FinishedRun, ...]  # by seed
    difference: Difference | None = None  # from the best of the ranked

    @property
    def name(self) -> str:
        return method_in_words(self.label)

    @property
    def seeds(self) -> frozenset[int]:
        return frozenset(run.seed for run in self.runs)

    @property
    def converged(self) -> bool:
        return all(run.converged for run in self.runs)

    @property
    def loss(self) -> str:
        logged = (name for name in LOSS_METRICS for run in self.runs if f"cv_{name}" in run.metrics)
        return next(logged, "mse")

    @cached_property
    def metric(self) -> Metric:
        """By which it is ranked."""
        return METRICS["mse"] if self.runs[0].is_ranked_by_mse else self.tuned_metric

    @property
    def tuned_metric(self) -> Metric:
        return chosen_metric(self.runs[0].params.get("cv.metric", "auto"), self.loss)

    @property
    def is_linear(self) -> bool:
        return is_penalized(self.runs[0].params)

    @property
    def independent(self) -> bool:
        """Whether its runs are several independent draws of the data."""
        return self.runs[0].digest is None and len({run.draw for run in self.runs}) > 1

    def values(self, metric: str) -> list[float]:
        return [run.metrics.get(metric, math.nan) for run in self.runs]

    def mean(self, metric: str) -> float:
        """NaN unless every run has it."""
        return fmean(self.values(metric))

    def error_of_mean(self, metric: str) -> float:
        """NaN unless the runs are independent."""
        if not self.independent:
            return math.nan
        with np.errstate(all="ignore"):  # a diverged fit
            return float(np.std(self.values(metric), ddof=1) / np.sqrt(len(self.runs)))

    @cached_property
    def score(self) -> float:
        return self.mean(f"cv_{self.metric.name}")

    @property
    def error(self) -> float:
        """The score, in a form where lower is better."""
        return float(self.metric.as_loss(self.score))

    @property
    def errors(self) -> list[float]:
        """Of each run."""
        return list(map(self.metric.as_loss, self.values(f"cv_{self.metric.name}")))

    @property
    def standard_error(self) -> float:
        return self.error_of(self.metric.name)

    def error_of(self, name: str) -> float:
        """The standard error of a held-out metric."""
        if not self.independent:
            return self.mean(f"cv_{name}_se")  # reshuffles are no new data
        return self.error_of_mean(f"cv_{name}")

    def on(self, seeds: frozenset[int]) -> Entry:
        return replace(self, runs=tuple(run for run in self.runs if run.seed in seeds))

    def sort_key(self) -> tuple[bool, bool, float]:
        """A fit that stopped early is not the model it claims to be, so never leads."""
        return not self.converged, math.isnan(self.error), self.error


@dataclass(frozen=True)
class ValidationCurve:
    """The error along one tunable key: methods that differ only in its value."""

    label: str
    key: str
    points: Mapping[float, Entry]  # by rising value

    @property
    def key_name(self) -> str:
        return self.key.removeprefix("penalty.").replace("lambda", "λ")

    @cached_property
    def lowest(self) -> float:
        return min(self.points, key=lambda value: self.points[value].sort_key())
