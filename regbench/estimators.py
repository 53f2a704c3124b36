"""The scikit-learn face of the engine."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.evaluation.copies import find_copies
from regbench.evaluation.folds import Folds, Listed, Split
from regbench.evaluation.schemes import make_rounds
from regbench.evaluation.workers import working
from regbench.job import PENALTY_ALIASES, PENALTY_SHARES, FoldSpec, PenaltySpec, SolverSpec
from regbench.losses.base import class_loss
from regbench.models.penalized.final import FinalFit, fit_final
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import Method, make_method, mix_of, needs_of
from regbench.models.penalized.notes import convergence_notes, l1_ratio_notes, short_grid_notes
from regbench.models.penalized.tuning import Round, Tuning, tune
from regbench.solvers import load_solver, require_support
from regbench.training.checks import factors_by_name, make_sample
from regbench.training.sample import Sample, TrainingSet

Tunable = str | float | Sequence[float]


class _Penalized(BaseEstimator):
    def __init__(
        self,
        penalty: str = "elastic-net",
        *,
        lam: Tunable = "auto",
        mix: Tunable = "auto",
        l1_ratio: Tunable = "auto",
        relax: Tunable = "auto",
        penalty_factors: Mapping[str, float] | ArrayLike | None = None,
        standardize: bool = True,
        cv: Any = 5,
        rule: str = "min",
        solver: str = "auto",
        tol: float = 1e-6,
        lr: float | None = None,
        epochs: int | None = None,
        n_jobs: int | None = 1,
        random_state: Any = 0,
    ) -> None:
        self.penalty = penalty
        self.lam = lam
        self.mix = mix
        self.l1_ratio = l1_ratio
        self.relax = relax
        self.penalty_factors = penalty_factors
        self.standardize = standardize
        self.cv = cv
        self.rule = rule
        self.solver = solver
        self.tol = tol
        self.lr = lr
        self.epochs = epochs
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Tune what is open by cross-validation, then fit all rows.

        Rows that share a value of `groups` stay in one fold.
        """
        sample = self._sample(X, y, sample_weight)
        method = self._method(sample)
        with working(sample.useful_threads(effective_n_jobs(self.n_jobs))) as workers:
            tuning, position = None, 0
            if method.is_tuned:
                folds = Round.of(sample, self._folds(sample, groups), workers)
                whole = folds.sample.training_set(sample.rows)
                tuning = tune([folds], method, whole.problem, workers)
                curve, position = tuning.chosen(self.rule)
            else:
                whole = sample.pooled_by(np.zeros(len(sample.y), np.intp)).training_set(sample.rows)
                (curve,) = method.curves(whole.problem)
            final = fit_final(
                whole.problem, method, curve, position, tuning.whole_fit if tuning else None
            )
            self._keep(whole, tuning, final)
        self.gap_ = method.fitter.worst_gap
        short = short_grid_notes(method, tuning, whole.problem, final)
        for note in (*convergence_notes(method, sample), *short):
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        for note in l1_ratio_notes(method, whole.problem, final):
            warnings.warn(note, stacklevel=2)
        return self

    def _encode(self, y: np.ndarray) -> tuple[Floats, list[str]]:
        """The target as numbers, and the names of its classes."""
        return y, []

    def _squeeze(self, outputs_second: Floats) -> Floats:
        return outputs_second

    def _sample(self, X: Any, y: Any, weights: Any) -> Sample:
        # `make_sample` reads X anyway, so scikit-learn need not pass over it as well.
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float, ensure_all_finite=False)
        if weights is not None:
            weights = np.full(len(y), weights) if np.isscalar(weights) else weights
            weights = check_array(weights, ensure_2d=False, input_name="sample_weight")
            if weights.shape != y.shape:
                raise InputError(f"sample_weight has shape {weights.shape}, but y has {y.shape}.")
        if self.standardize not in (True, False):
            raise InputError(f"standardize must be True or False, not {self.standardize!r}.")
        y, classes = self._encode(y)
        sample = make_sample(X, y, weights, classes, self._names(), self.standardize)
        if len(sample.gappy):
            raise InputError("X contains NaN. Impute it first, in a pipeline.")
        return sample

    def _names(self) -> Sequence[str]:
        names = getattr(self, "feature_names_in_", None)
        return [f"x{j}" for j in range(self.n_features_in_)] if names is None else list(names)

    def _method(self, sample: Sample) -> Method:
        given: Any = self.penalty_factors
        if hasattr(given, "to_dict") and all(isinstance(key, str) for key in given.index):
            given = given.to_dict()  # a Series by name
        if given is None or isinstance(given, Mapping):
            factors = factors_by_name(given, self._names()) if given else np.ones(sample.X.shape[1])
        else:
            factors = np.array(given, float)
        if factors.shape != sample.X.shape[1:] or not (np.isfinite(factors) & (factors >= 0)).all():
            raise InputError("penalty_factors needs one finite number, 0 or more, a feature.")
        name = PENALTY_ALIASES.get(self.penalty, self.penalty)
        shares: dict[str, Any] = {
            field: _values(key, getattr(self, key)) for key, field in PENALTY_SHARES.items()
        }
        spec = PenaltySpec(name, _values("lam", self.lam), **shares)
        FoldSpec(rule=self.rule)
        # As in a sweep, an option applies to the solvers that have it.
        takes = {field.name for field in fields(load_solver(self.solver))}  # type: ignore[arg-type]
        options = {key: getattr(self, key) for key in takes & {"lr", "epochs"}}
        solver = load_solver(self.solver, **{k: v for k, v in options.items() if v is not None})
        require_support(solver, needs_of(spec, np.unique(factors).tolist(), sample.loss.name))
        return make_method(spec, factors, Fitter(solver, SolverSpec(tol=self.tol).tol))

    def _folds(self, sample: Sample, groups: Any) -> Folds:
        if len(sample.rows) == 1:
            raise InputError("Cross-validation cannot work with 1 sample.")
        if self.cv is None or isinstance(self.cv, Integral):
            count = FoldSpec.folds if self.cv is None else int(self.cv)
            spec = FoldSpec("kfold" if groups is None else "group", count)
            if groups is not None and len(groups) != len(sample.y):
                raise InputError(f"groups has {len(groups)} values, for {len(sample.y)} rows.")
            labels = None if groups is None else np.unique(groups, return_inverse=True)[1]
            seed = self.random_state
            if not isinstance(seed, Integral):
                seed = check_random_state(seed).randint(2**31)
            if groups is None:
                sample = replace(sample, copies=find_copies(sample))
            return make_rounds(spec, sample, labels, int(seed))[0]
        positions, counts = np.arange(len(sample.y)), sample.weights > 0
        splits = [
            Split(*(positions[part][counts[part]] for part in pair))
            for pair in check_cv(self.cv).split(sample.X, sample.y, groups)
        ]
        if not (usable := [one for one in splits if len(one.train) and len(one.test)]):
            raise InputError("cv gave no split with weighted rows on both sides.")
        return Listed(usable)

    def _keep(self, whole: TrainingSet, tuning: Tuning | None, final: FinalFit) -> None:
        path = whole.in_data_units(final.path)
        self.coef_path_ = self._squeeze(path.dense(self.n_features_in_))
        self.intercept_path_ = self._squeeze(path.intercepts)
        self.coef_ = self.coef_path_[final.position].copy()
        self.intercept_ = self.intercept_path_[final.position].copy()
        self.lambdas_, self.lambda_ = final.curve.lambdas, final.lam
        self.l1_ratio_, self.relax_ = float(final.penalty.l1), final.curve.blend
        self.mix_ = mix_of(final.penalty, whole.problem.scale)
        self.cv_loss_path_ = tuning.losses[tuning.choice().curve] if tuning else None
        self.solver_, self.history_ = final.solver.name, final.history

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return X @ self.coef_.T + self.intercept_


class PenalizedRegressor(RegressorMixin, _Penalized):
    """Least squares with a penalty, tuned by cross-validation and solved to a certified optimum.

    Minimises  Σ wᵢ rᵢ²/2 / Σ wᵢ + λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  where λ is `lam`, a is
    `l1_ratio` and f are `penalty_factors`. docs/estimators.md lists parameters and attributes.
    """

    def _squeeze(self, outputs_second: Floats) -> Floats:
        return outputs_second[:, 0]

    def predict(self, X: ArrayLike) -> Floats:
        return self._scores(X)


class PenalizedClassifier(ClassifierMixin, _Penalized):
    """Logistic or softmax regression with a penalty, tuned and certified.

    Minimises the weighted mean log loss plus  λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  with the
    parameters of `PenalizedRegressor`.
    """

    def _encode(self, y: np.ndarray) -> tuple[Floats, list[str]]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class, so there is nothing to tell apart.")
        return codes.astype(float), [str(label) for label in self.classes_]

    def decision_function(self, X: ArrayLike) -> Floats:
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        scores = self._scores(X)
        return class_loss(len(self.classes_)).probabilities(scores)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _values(key: str, given: Tunable) -> tuple[float, ...] | None:
    if isinstance(given, str):
        if given != "auto":
            raise InputError(f"{key} takes 'auto', a number or a list of numbers, not {given!r}.")
        return None
    return tuple(np.ravel(given).astype(float).tolist())
