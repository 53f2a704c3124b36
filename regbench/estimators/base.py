"""What the estimators share: from their parameters and arrays to a fit."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.evaluation.copies import find_copies
from regbench.evaluation.folds import Folds, Listed, Split
from regbench.evaluation.schemes import make_rounds
from regbench.evaluation.workers import working
from regbench.job import PENALTY_ALIASES, PENALTY_SHARES, FoldSpec, PenaltySpec, SolverSpec
from regbench.losses.choice import chosen_loss
from regbench.models.penalized.fit import PenalizedFit, tune_and_refit
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import mix_of, needs_of
from regbench.models.penalized.notes import convergence_notes, l1_ratio_notes, short_grid_notes
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.base import Solver
from regbench.solvers.registry import load_solver, require_support, solver_class
from regbench.training.checks import factors_by_name, make_sample
from regbench.training.sample import Sample

Tunable = str | float | Sequence[float]


class PenalizedEstimator(BaseEstimator):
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

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Without NaN.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            0 or more. A row of weight 0 takes no part in anything.
        groups : array-like of shape (n_samples,), optional
            Rows that share a value stay in one fold.

        Returns
        -------
        self

        Warns
        -----
        ConvergenceWarning
            If a fit misses `tol`, or the automatic grid ends too soon.
        """
        sample = self._sample(X, y, sample_weight)
        factors, spec, rule = self._factors(sample), self._penalty(), FoldSpec(rule=self.rule).rule
        fitter = Fitter(self._solver(), SolverSpec(tol=self.tol).tol)
        require_support(fitter.solver, needs_of(spec, np.unique(factors).tolist(), sample.loss))
        with working(sample.useful_threads(effective_n_jobs(self.n_jobs))) as workers:
            repeats = [self._folds(sample, groups)] if spec.is_tuned else []
            fit = tune_and_refit(sample, repeats, spec, fitter, rule, workers, factors)
            self._keep(fit)
        for note in (*convergence_notes(fit), *short_grid_notes(fit)):
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        for note in l1_ratio_notes(fit):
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
        loss = chosen_loss(None, classes)
        sample = make_sample(X, y, weights, loss, self._names(), self.standardize)
        if len(sample.gappy):
            raise InputError("X contains NaN. Impute it first, in a pipeline.")
        return sample

    def _names(self) -> Sequence[str]:
        names = getattr(self, "feature_names_in_", None)
        return [f"x{j}" for j in range(self.n_features_in_)] if names is None else list(names)

    def _factors(self, sample: Sample) -> Floats:
        given: Any = self.penalty_factors
        if hasattr(given, "to_dict") and all(isinstance(key, str) for key in given.index):
            given = given.to_dict()  # a Series by name
        if given is None or isinstance(given, Mapping):
            factors = factors_by_name(given or {}, sample.names)
        else:
            factors = np.array(given, float)
        if factors.shape != sample.X.shape[1:] or not (np.isfinite(factors) & (factors >= 0)).all():
            raise InputError("penalty_factors needs one finite number, 0 or more, a feature.")
        return factors

    def _penalty(self) -> PenaltySpec:
        name = PENALTY_ALIASES.get(self.penalty, self.penalty)
        shares: dict[str, Any] = {
            field: _values(key, getattr(self, key)) for key, field in PENALTY_SHARES.items()
        }
        return PenaltySpec(name, _values("lam", self.lam), **shares)

    def _solver(self) -> Solver:
        # As in a sweep, an option applies to the solvers that have it.
        takes = {field.name for field in fields(solver_class(self.solver))}
        options = {key: getattr(self, key) for key in takes & {"lr", "epochs"}}
        return load_solver(self.solver, **{k: v for k, v in options.items() if v is not None})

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

    def _keep(self, fit: PenalizedFit) -> None:
        whole, tuning, final = fit.whole, fit.tuning, fit.final
        assert isinstance(final.penalty, ElasticNet)
        path = whole.in_data_units(final.path)
        self.coef_path_ = self._squeeze(path.dense(self.n_features_in_))
        self.intercept_path_ = self._squeeze(path.intercepts)
        self.coef_ = self.coef_path_[final.position].copy()
        self.intercept_ = self.intercept_path_[final.position].copy()
        self.lambdas_, self.lambda_ = final.curve.lambdas, final.lam
        self.l1_ratio_, self.relax_ = float(final.penalty.l1), final.curve.blend
        self.mix_ = mix_of(final.penalty, whole.problem.score_scale)
        self.cv_loss_path_ = tuning.losses[tuning.choice().curve] if tuning else None
        self.solver_, self.history_ = final.solver.name, final.history
        self.gap_ = fit.method.fitter.worst_gap

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return X @ self.coef_.T + self.intercept_


def _values(key: str, given: Tunable) -> tuple[float, ...] | None:
    if isinstance(given, str):
        if given != "auto":
            raise InputError(f"{key} takes 'auto', a number or a list of numbers, not {given!r}.")
        return None
    return tuple(np.ravel(given).astype(float).tolist())
