"""What a job found. Results are plain values, so that any worker can send one back.

Coefficients have one row an output: one output for regression and for two classes (the log odds of
the second), and one a class for softmax. They are in the data's own units.
"""

import math
from dataclasses import dataclass, field, replace

from regbench.arrays import Floats, Indices, Matrix
from regbench.features.base import Features
from regbench.features.baseline_hazard import BaselineHazard
from regbench.features.effects import Effect
from regbench.features.missing import filled
from regbench.job import Job
from regbench.metrics import Metric, chosen_metric
from regbench.schema import Schema

TEST_FOLD = -1


@dataclass(frozen=True)
class LinearModel:
    """A fitted linear predictor.

    Attributes
    ----------
    coef : ndarray of shape (outputs, features)
    intercept : ndarray of shape (outputs,)
    means : ndarray of shape (features,)
        The training means, which stand in for missing values.
    features : Features or None
        The recipe that makes the features from the data's columns, if there is one.
    smearing : float or None
        Under a log target, the factor that turns exp of the fitted log into the target's mean.
    largest_target : float or None
        Under a log target, about the largest in training.
    hazard : BaselineHazard or None
        Of a Cox model. Its intercept makes risks relative to that of the mean training row.
    """

    coef: Floats
    intercept: Floats
    means: Floats
    features: Features | None = None
    smearing: float | None = None
    largest_target: float | None = None
    hazard: BaselineHazard | None = None

    def scores(self, X: Matrix) -> Floats:
        """Xβ + b, of shape (rows, outputs), from the data's columns."""
        X = self.features.transform(X) if self.features else X
        return filled(X, self.means) @ self.coef.T + self.intercept


@dataclass(frozen=True)
class PathSummary:
    """The fits to all rows along λ, largest first, at the chosen `l1_ratio`. A fixed λ has one."""

    lambdas: Floats
    cv_loss: Floats  # the `criterion`, as a loss. Not nested: its minimum is optimistic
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
    weight: float  # of the held-out rows; 1 if the criterion is a mean over folds
    loss: float  # the `criterion`, as a loss
    lam: float
    l1_ratio: float
    baseline_loss: float = math.nan  # of the intercept alone. The first release did not store it
    mse: float = math.nan  # which ranks different losses, and is stored since release 0.5
    baseline_mse: float = math.nan

    @property
    def of_baseline(self) -> FoldScore:
        return replace(self, loss=self.baseline_loss, mse=self.baseline_mse)

    @property
    def by_mse(self) -> FoldScore:
        return (
            self
            if math.isnan(self.mse)
            else replace(self, loss=self.mse, baseline_loss=self.baseline_mse)
        )


@dataclass(frozen=True)
class History:
    """An iterative solver's epochs, on all rows at the chosen λ, from a start at zero."""

    epochs: Indices
    seconds: Floats
    objective: Floats
    train_loss: Floats  # the `metric`
    suboptimality: Floats  # (objective − its exact minimum) / the intercept-only objective


@dataclass(frozen=True)
class BinnedPredictions:
    """Means and standard deviations of the held-out rows, in bins of rising prediction."""

    prediction: Floats
    target: Floats
    target_sd: Floats
    residual_sd: Floats
    n_outliers: int  # rows so far from the rest that they are in no bin


@dataclass(frozen=True)
class ClassCurves:
    """One class against the rest, from its held-out probabilities."""

    # As the threshold falls.
    false_positive_rate: Floats
    recall: Floats
    precision: Floats
    # In bins of rising probability.
    predicted: Floats
    observed: Floats
    rows: Floats  # the effective number


@dataclass(frozen=True)
class ClassDiagnostics:
    curves: dict[int, ClassCurves]  # by position among the classes. Of two, only the second
    confusion: Floats  # weights by (true, likeliest) class, in one repeat. NaN for a few rows


@dataclass(frozen=True)
class SurvivalCurves:
    """What became of the rows in each third of the held-out risk."""

    hazards: dict[str, BaselineHazard]  # Nelson–Aalen's, by the third's name


Diagnostics = BinnedPredictions | ClassDiagnostics | SurvivalCurves


@dataclass(frozen=True)
class HeldOutRows:
    """Each row's prediction by a fit that never saw it. These never reach the store."""

    lines: Indices  # in the file, or positions from 1
    repeats: Indices
    folds: Indices  # `TEST_FOLD` for the test set
    y: Floats
    predictions: Floats  # (rows,), or the classes' probabilities


@dataclass(frozen=True, repr=False)
class Result:
    """What one job found.

    Attributes
    ----------
    job : Job
        What was asked for.
    schema : Schema
        The data's description. Its `feature_names` go with the columns of `model.coef`.
    metric : str
        The name under which the loss is logged: "mse", "log_loss" or "deviance".
    metrics : dict
        Finite values, under the names that are logged. One that does not apply is left out.
    folds : tuple of FoldScore
        Each outer fold's held-out loss.
    notes : tuple of str
        Sentences on the fit, such as a λ on the grid's edge or a missed tolerance.
    cautions : tuple of str
        Sentences on what in the data would mislead, each with its remedy.
    diagnostics : BinnedPredictions, ClassDiagnostics, SurvivalCurves or None
        The held-out predictions, in bins of five rows or more. A sweep's jobs have none.
    held_out : HeldOutRows or None
        The same, row by row.
    scored : str or None
        A digest of the target, the weights and what decides the folds.
    model : LinearModel or None
        The fit to all rows. A model of your own has none, nor any of what follows.
    coefficient_details : dict
        More columns of coefficients.csv, each shaped like `model.coef`: standardized, fold_sd,
        selection_frequency and, where they apply, true, posterior_sd, credible_low, credible_high,
        stability and rows.
    effects : tuple of Effect
        The model by the data's own columns and their pairs, most important first.
    path : PathSummary or None
        The fits to all rows along λ.
    history : History or None
        An iterative solver's progress.
    solver : str or None
        The one that ran, which for `solver=auto` is the one that it took.
    tuned : bool
        Whether anything was tuned, so that the `cv_*` metrics are nested.
    converged : bool
        Whether every fit met its certificate.
    """

    job: Job
    schema: Schema
    metric: str
    metrics: dict[str, float]
    folds: tuple[FoldScore, ...]
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    model: LinearModel | None = None
    coefficient_details: dict[str, Floats] = field(default_factory=dict)
    path: PathSummary | None = None
    history: History | None = None
    solver: str | None = None
    tuned: bool = False
    converged: bool = True
    diagnostics: Diagnostics | None = None
    held_out: HeldOutRows | None = None
    scored: str | None = None
    effects: tuple[Effect, ...] = ()

    @property
    def criterion(self) -> Metric:
        """What was tuned, and is ranked."""
        return chosen_metric(self.job.cv.metric, self.metric)

    def __repr__(self) -> str:
        shown = (f"cv_{self.criterion.name}", f"test_{self.criterion.name}", "n_nonzero")
        scores = [f"{name}={self.metrics[name]:.6g}" for name in shown if name in self.metrics]
        warning = [] if self.converged else ["not converged"]
        subject = f"{self.job.method_words} for {self.schema.target_name!r}"
        return f"<Result of {subject}: {', '.join([*scores, *warning])}>"
