"""The true model behind synthetic data, and the targets that it draws."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regbench.arrays import Floats, Matrix
from regbench.data.dataset import CLASSIFICATION, TASKS, Dataset, refuse_fold_column
from regbench.data.generators import families
from regbench.data.generators.families import COX, FAMILIES, NORMAL
from regbench.data.limits import MAX_CLASSES, require_shape
from regbench.errors import InputError, require_choice
from regbench.schema import Schema, TargetColumns, Truth

SIZE_REMEDY = "Lower dataset.n_samples or dataset.n_features."

# Each pattern gives the leading coefficients, from the numbers of features and informative ones.
PATTERNS: dict[str, Callable[[int, int], Floats]] = {
    "alternating": lambda p, s: np.linspace(2, 1, s) * (-1.0) ** np.arange(s),
    "spaced": lambda p, s: np.bincount(np.linspace(0, p - 1, s).round().astype(int)).astype(float),
    "first": lambda p, s: np.ones(s),
    "falling": lambda p, s: np.linspace(10, 0.5, s),
    "halving": lambda p, s: 0.5 ** np.maximum(np.arange(p) - s + 1, 0),
}


def require_within(key: str, value: float, low: float, high: float = math.inf) -> None:
    if not (low <= value <= high and math.isfinite(value)):
        span = f"be {low} or more" if high == math.inf else f"lie from {low} to {high}"
        raise InputError(f"dataset.{key} must {span}, not {value}.")


def data_rng(seed: int) -> np.random.Generator:
    """A stream of the data's own, so that rows are independent of the folds of the same seed."""
    return np.random.default_rng([seed, 0xDA7A])


@dataclass(frozen=True, kw_only=True)
class LinearPopulation(ABC):
    """A generalized linear model over some kind of features. Each seed is one draw from it."""

    is_fixed: ClassVar[bool] = False

    n_samples: int
    n_features: int
    n_informative: int
    snr: float
    pattern: str = "first"
    coefficients: tuple[float, ...] | None = None  # the leading ones, in place of a pattern
    noise_sd: float | None = None  # in place of `snr`
    task: str = "regression"
    n_classes: int = 2
    family: str | None = None  # of numbers; normal unless given

    @abstractmethod
    def draw_features(self, rng: np.random.Generator) -> Matrix: ...

    @abstractmethod
    def signal_variance(self, coef: Floats) -> Floats:
        """bᵀΣb for each row b."""

    def __post_init__(self) -> None:
        require_within("n_samples", self.n_samples, 2)
        require_within("n_features", self.n_features, 1)
        require_shape(self.n_samples, self.n_features, SIZE_REMEDY)
        require_within("n_informative", self.n_informative, 1)
        require_within("n_classes", self.n_classes, 2, MAX_CLASSES)
        require_choice("dataset.task", self.task, TASKS)
        require_choice("dataset.pattern", self.pattern, tuple(PATTERNS))
        if not 0 < self.snr < math.inf:
            raise InputError(f"dataset.snr must be a finite number above 0, not {self.snr}.")
        if self.noise_sd is not None:
            require_within("noise_sd", self.noise_sd, 0)
            if self.task == CLASSIFICATION:
                raise InputError("Classes have no dataset.noise_sd. Set dataset.snr instead.")
        require_choice("dataset.family", self.family or NORMAL, FAMILIES)
        if self._log_family and (self.task == CLASSIFICATION or self.noise_sd is not None):
            raise InputError(
                f"dataset.family={self.family} is for numbers whose noise dataset.snr sets. Leave "
                "out dataset.task and dataset.noise_sd."
            )
        if self.n_classes > 2 and self.task != CLASSIFICATION:
            raise InputError("dataset.n_classes needs dataset.task=classification.")
        if self.coefficients is not None and not (
            len(self.coefficients) <= self.n_features
            and any(self.coefficients)
            and all(map(math.isfinite, self.coefficients))
        ):
            raise InputError(
                "dataset.coefficients takes finite numbers, not all 0, "
                f"and at most dataset.n_features ({self.n_features}) of them."
            )

    @property
    def _log_family(self) -> str | None:
        return None if self.family == NORMAL else self.family

    def groups(self, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
        return {}

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        refuse_fold_column(fold_column)
        rng = data_rng(seed)
        X = self.draw_features(rng)
        truth = self.truth()
        scores = X @ truth.coef.T
        if family := self._log_family:
            y, classes = families.draw(family, scores[:, 0] + truth.intercept, self.snr, rng), None
        elif truth.noise_sd is None:
            y, classes = _draw_classes(scores, rng), tuple(map(str, range(self.n_classes)))
        else:
            y, classes = scores[:, 0] + rng.normal(0, truth.noise_sd, self.n_samples), None
        is_sparse = not isinstance(X, np.ndarray)
        names = tuple(f"x{j + 1}" for j in range(self.n_features))
        schema = Schema(
            self.n_samples,
            names,
            classes=classes,
            truth=truth,
            is_sparse=is_sparse,
            target_columns=TargetColumns(event="event" if family == COX else None),
            groups=self.groups(names),
        )
        return Dataset(schema, X, y)

    def truth(self) -> Truth:
        coef = self._coefficients()
        noise_sd = self.noise_sd
        if family := self._log_family:
            coef *= math.sqrt(
                families.score_variance(family, self.snr) / self.signal_variance(coef)[0]
            )
            return Truth(
                coef, np.array([families.intercept(family, self.snr)]), None, self.signal_variance
            )
        if self.task == CLASSIFICATION:
            coef = self._class_coefficients(coef)
        elif noise_sd is None:
            noise_sd = math.sqrt(self.signal_variance(coef)[0] / self.snr)
        return Truth(coef, np.zeros(len(coef)), noise_sd, self.signal_variance)

    def _coefficients(self) -> Floats:
        n_informative = min(self.n_informative, self.n_features)
        leading = self.coefficients or PATTERNS[self.pattern](self.n_features, n_informative)
        coef = np.zeros((1, self.n_features))
        coef[0, : len(leading)] = leading
        return coef

    def _class_coefficients(self, coef: Floats) -> Floats:
        """Scaled so that two classes' log odds vary, on average, `snr` times as their noise."""
        if self.n_classes > 2:
            support = np.flatnonzero(coef)
            by_class = np.zeros((self.n_classes, self.n_features))
            by_class[np.arange(len(support)) % self.n_classes, support] = coef[0, support]
            coef = by_class
            spread = self.signal_variance(coef - coef.mean(axis=0)).sum()
            variance = 2 * spread / (self.n_classes - 1)
        else:
            variance = self.signal_variance(coef)[0]
        return coef * math.sqrt(self.snr * math.pi**2 / 3 / variance)


def _draw_classes(scores: Floats, rng: np.random.Generator) -> Floats:
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    # The largest score after Gumbel noise is a draw from the softmax.
    return np.argmax(scores + rng.gumbel(size=scores.shape), axis=1).astype(float)
