"""What a job found. Results are plain values, so that any worker can send one back.

Coefficients have one row an output: one output for regression and for two classes (the log odds of
the second), and one a class for softmax. They are in the data's own units.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from regbench.arrays import Floats, Indices, Matrix
from regbench.job import Job
from regbench.schema import Schema


@dataclass(frozen=True)
class LinearModel:
    coef: Floats  # (outputs, features)
    intercept: Floats  # (outputs,)
    means: Floats  # (features,) the training means, which stand in for missing values

    def scores(self, X: Matrix) -> Floats:
        """Xβ + b, of shape (rows, outputs)."""
        from regbench.features.missing import filled

        return filled(X, self.means) @ self.coef.T + self.intercept


@dataclass(frozen=True)
class PathSummary:
    """The fits to all rows along λ, largest first, at the chosen `l1_ratio`. A fixed λ has one."""

    lambdas: Floats
    cv_loss: Floats  # MSE or log loss. Not nested: its minimum is optimistic
    cv_loss_se: Floats
    train_loss: Floats
    n_nonzero: Indices
    support: Indices  # the features that are ever non-zero
    names: tuple[str, ...]  # of the support
    scales: Floats  # the support's standard deviations, which put its coefficients on one scale
    coefs: Floats  # (lambdas, outputs, support)
    intercepts: Floats  # (lambdas, outputs)
    rare: Indices  # positions in the support of the levels that rest on a few rows


@dataclass(frozen=True)
class FoldScore:
    """One outer fold's held-out loss, under the choice made without that fold."""

    repeat: int
    fold: int
    n_train: int
    n_test: int
    weight: float  # of the held-out rows
    loss: float  # MSE or log loss
    lam: float
    l1_ratio: float
    baseline_loss: float = math.nan  # of the intercept alone. The first release did not store it

    @property
    def of_baseline(self) -> FoldScore:
        return replace(self, loss=self.baseline_loss)


@dataclass(frozen=True)
class History:
    """An iterative solver's epochs, on all rows at the chosen λ, from a start at zero."""

    epochs: Indices
    seconds: Floats
    objective: Floats
    train_loss: Floats  # MSE or log loss
    suboptimality: Floats  # (objective − its exact minimum) / the intercept-only objective


@dataclass(frozen=True)
class Result:
    job: Job
    schema: Schema
    model: LinearModel
    # Finite values only, under the names that are logged; one that does not apply is left out.
    metrics: dict[str, float]
    # More columns for coefficients.csv, each shaped like `model.coef`: standardized, fold_sd,
    # selection_frequency and, where they apply, true, posterior_sd, credible_low, credible_high,
    # stability and rows.
    coefficient_details: dict[str, Floats]
    path: PathSummary
    folds: tuple[FoldScore, ...]
    history: History | None
    solver: str  # the one that ran: what `auto` took
    tuned: bool  # something was tuned, so the cv_* metrics are nested
    converged: bool
    notes: tuple[str, ...]  # sentences for the user: a λ on the grid's edge, a missed tolerance
    cautions: tuple[str, ...] = ()  # what in the data would mislead, with the remedy
