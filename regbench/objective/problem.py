"""One training set as solvers see it: centred, scaled, and able to score a fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.linalg.dense import submatrix
from regbench.losses.base import Loss, Terms
from regbench.losses.squared import Squared
from regbench.objective.derivatives import Derivatives, evaluate_rows
from regbench.objective.design import Design
from regbench.objective.path import Path


class Problem(ABC):
    loss: Loss
    n_samples: int
    is_sparse: bool
    column_sds: Floats  # each column's standard deviation: 1 if standardised, 0 if constant
    null: Path  # the intercept-only fit

    @property
    def n_features(self) -> int:
        return len(self.column_sds)

    @cached_property
    def at_null(self) -> Derivatives:
        return self.evaluate(self.null)

    @cached_property
    def null_loss(self) -> float:
        return float(self.at_null.losses[0])

    @cached_property
    def curvature(self) -> float:
        """A bound on the loss's second derivative or, where there is none, its mean at the null."""
        if self.loss.max_curvature < np.inf:
            return self.loss.max_curvature
        hessians = self.rows.curvatures(self.at_null.predictions[:, :, 0])
        return float((hessians @ self.rows.weights).mean()) or 1.0

    @cached_property
    def score_scale(self) -> float:
        """The size of a score's change: the target's standard deviation, or 1 for classes."""
        return self.loss.scales(self.null_loss, self.curvature)[0]

    @cached_property
    def gradient_scale(self) -> float:
        """The size of a row's gradient, to which KKT residuals are relative."""
        return self.loss.scales(self.null_loss, self.curvature)[1]

    @property
    def residual_scale(self) -> float:
        """The size of a residual in the weighted least squares problem of a Newton step."""
        return (self.score_scale * self.gradient_scale) ** 0.5

    def have_diverged(self, at: Derivatives) -> NDArray[np.bool_]:
        """For up to `LANES` fits, whether their scores are growing for ever, and soon overflow."""
        return np.zeros(len(at.losses), bool)

    @property
    @abstractmethod
    def rows(self) -> RowProblem:
        """The same problem, with its rows at hand."""

    @property
    @abstractmethod
    def gram(self) -> Floats:
        """The columns' covariance, XᵀWX."""

    @abstractmethod
    def evaluate(self, path: Path) -> Derivatives: ...

    @abstractmethod
    def on(self, features: Indices) -> Problem:
        """The problem with only these features, which are ascending."""


class RowProblem(Problem):
    def __init__(
        self,
        loss: Loss,
        design: Design,
        targets: Floats,
        column_sds: Floats,
        offsets: Floats | None = None,
    ) -> None:
        """Least squares has no offsets: they are taken out of its targets beforehand."""
        self.loss, self.design, self.targets, self.column_sds = loss, design, targets, column_sds
        self.weights, self.offsets = design.weights, offsets
        self.n_samples, self.is_sparse = len(self.weights), design.is_sparse
        intercepts = loss.offset_null_scores(targets, self.weights, offsets)[np.newaxis]
        self.null = Path.of(np.zeros((1, loss.outputs, 0)), intercepts)

    @property
    def rows(self) -> RowProblem:
        return self

    @cached_property
    def gram(self) -> Floats:
        return self.design.gram()

    def evaluate(self, path: Path) -> Derivatives:
        return evaluate_rows(self.loss, self.design, self.targets, self.offsets, path)

    def scores(self, path: Path) -> Floats:
        return self.loss.shifted(self.design.scores(path), self.offsets)

    def terms(self, fit: Path) -> Terms:
        """Of each row, at one fit."""
        return self.loss.evaluate(self.scores(fit)[0], self.targets)

    def curvatures(self, means: Floats) -> Floats:
        """Each row's second derivative, at means of shape (outputs, rows), or with lanes too."""
        return self.loss.hessian(
            means, self.targets.reshape(*means.shape[:2], *[1] * (means.ndim - 2))
        )

    def with_design(self, design: Design, column_sds: Floats) -> RowProblem:
        return type(self)(self.loss, design, self.targets, column_sds, self.offsets)

    def scaled(self, multipliers: Floats) -> RowProblem:
        return self.with_design(self.design.scaled(multipliers), self.column_sds * multipliers)

    def on(self, features: Indices) -> RowProblem:
        if len(features) == self.n_features:
            return self
        design = self.design.columns(features)
        smaller = copy(self)  # it keeps what does not depend on the features
        smaller.__dict__.pop("gram", None)
        smaller.design, smaller.column_sds = design, self.column_sds[features]
        smaller.at_null = self.at_null._replace(gradients=self.at_null.gradients.take(features, 2))
        return smaller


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
        self.column_sds = np.sqrt(gram.diagonal())
        self.null = Path.of(np.zeros((1, 1, 0)))

    @cached_property
    def rows(self) -> RowProblem:
        return self._load_rows()

    @property
    def gram(self) -> Floats:
        return self._gram

    def evaluate(self, path: Path) -> Derivatives:
        coefs, used = path.coefs[:, 0], path.support
        if 2 * len(used) > self.n_features:  # multiplying by zeros is cheaper than a copy
            coefs, used = path.dense(self.n_features)[:, 0], slice(None)  # type: ignore[assignment]
        gradients = coefs @ self._gram[used] - self._cross
        variances = self._variance + np.vecdot(coefs, gradients[:, used] - self._cross[used])
        losses = (variances.clip(min=0) + np.square(path.intercepts[:, 0])) / 2
        return Derivatives(
            losses.repeat(2).reshape(-1, 2), gradients[:, np.newaxis], path.intercepts
        )

    def on(self, features: Indices) -> MomentProblem:
        if len(features) == self.n_features:
            return self
        return MomentProblem(
            submatrix(self._gram, features),
            self._cross[features],
            self._variance,
            (self.n_samples, self.is_sparse),
            lambda: self.rows.on(features),
        )
