"""One training set as solvers see it: centred, scaled, and able to score a fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.objective.design import Design
from regbench.objective.losses import Loss, Squared
from regbench.objective.moments import submatrix
from regbench.objective.path import Path


@dataclass(frozen=True)
class Evaluation:
    """The loss at several fits, and its derivatives. Fits are on the first axis."""

    losses: Floats
    gradients: Floats
    intercept_gradients: Floats
    row_losses: Floats | None = None
    means: Floats | None = None  # the predictions

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Evaluation":
        if chosen.all():
            return self
        return Evaluation(*(None if part is None else part[chosen] for part in vars(self).values()))


class Problem(ABC):
    loss: Loss
    n_samples: int
    is_sparse: bool
    spreads: Floats  # each column's standard deviation: 1 if standardised, 0 if constant
    null: Path  # the intercept-only fit
    width: int  # the length of the longest array that evaluating one fit takes

    @property
    def n_features(self) -> int:
        return len(self.spreads)

    @cached_property
    def at_null(self) -> Evaluation:
        return self.evaluate(self.null)

    @property
    def null_loss(self) -> float:
        return float(self.at_null.losses[0])

    @property
    @abstractmethod
    def rows(self) -> "RowProblem":
        """The same problem, with its rows at hand."""

    @property
    @abstractmethod
    def gram(self) -> Floats:
        """The columns' covariance, XᵀWX."""

    @abstractmethod
    def evaluate(self, path: Path) -> Evaluation: ...

    @abstractmethod
    def on(self, features: Indices) -> "Problem":
        """The problem with only these features, which are ascending."""


class RowProblem(Problem):
    def __init__(self, loss: Loss, design: Design, targets: Floats, spreads: Floats) -> None:
        self.loss, self.design, self.targets, self.spreads = loss, design, targets, spreads
        self.weights = design.weights
        self.n_samples, self.is_sparse = len(self.weights), design.is_sparse
        self.width = loss.outputs * max(self.n_samples, self.n_features)
        intercepts = loss.link(targets @ self.weights)[np.newaxis]
        self.null = Path.of(np.zeros((1, loss.outputs, 0)), intercepts)

    @property
    def rows(self) -> "RowProblem":
        return self

    @cached_property
    def gram(self) -> Floats:
        return self.design.gram(self.weights)

    def evaluate(self, path: Path) -> Evaluation:
        row_losses, means = self.loss.evaluate(self.design.scores(path), self.targets)
        residuals = self.residuals(means)
        gradients = self.design.correlate(residuals)
        losses = row_losses @ self.weights
        return Evaluation(losses, gradients, residuals.sum(axis=2), row_losses, means)

    def scaled(self, multipliers: Floats) -> "RowProblem":
        design = self.design.scaled(multipliers)
        return RowProblem(self.loss, design, self.targets, self.spreads * multipliers)

    def residuals(self, means: Floats) -> Floats:
        """The derivative of the mean loss by each score."""
        residuals = means - self.targets
        residuals *= self.weights
        return residuals

    def on(self, features: Indices) -> "RowProblem":
        if len(features) == self.n_features:
            return self
        design = self.design.columns(features)
        return RowProblem(self.loss, design, self.targets, self.spreads[features])


class MomentProblem(Problem):
    """Least squares from covariances alone. The rows are copied only if a solver asks."""

    loss = Squared()

    def __init__(
        self,
        gram: Floats,
        cross: Floats,
        variance: float,
        shape_of: tuple[int, bool],
        load_rows: Callable[[], RowProblem],
    ) -> None:
        self._gram, self._cross, self._variance = gram, cross, variance
        self.n_samples, self.is_sparse = shape_of
        self._load_rows = load_rows
        self.spreads = np.sqrt(gram.diagonal())
        self.width = max(len(gram), 1)
        self.null = Path.of(np.zeros((1, 1, 0)))

    @cached_property
    def rows(self) -> RowProblem:
        return self._load_rows()

    @property
    def gram(self) -> Floats:
        return self._gram

    def evaluate(self, path: Path) -> Evaluation:
        coefs, used = path.coefs[:, 0], path.support
        if 2 * len(used) > self.n_features:  # multiplying by zeros is cheaper than a copy
            coefs, used = path.dense(self.n_features)[:, 0], slice(None)  # type: ignore[assignment]
        gradients = coefs @ self._gram[used] - self._cross
        spread = self._variance + np.vecdot(coefs, gradients[:, used] - self._cross[used])
        losses = (spread.clip(min=0) + np.square(path.intercepts[:, 0])) / 2
        return Evaluation(losses, gradients[:, np.newaxis], path.intercepts)

    def on(self, features: Indices) -> "MomentProblem":
        if len(features) == self.n_features:
            return self
        return MomentProblem(
            submatrix(self._gram, features),
            self._cross[features],
            self._variance,
            (self.n_samples, self.is_sparse),
            lambda: self.rows.on(features),
        )
