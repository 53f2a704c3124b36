"""What the estimators share: from their parameters and arrays to a fit."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.estimators.by_column import bound_of, factors_of, groups_of
from regbench.estimators.frames import (
    column_importances,
    encode_frame,
    needs_encoding,
    unused_columns,
)
from regbench.estimators.penalty_name import PenaltyName
from regbench.evaluation.copies import find_copies
from regbench.evaluation.folds import Folds, Listed, Split
from regbench.evaluation.schemes import make_rounds
from regbench.evaluation.workers import working
from regbench.features.base import Recipe
from regbench.job import PENALTY_ALIASES, PENALTY_SHARES, FoldSpec, PenaltySpec, SolverSpec
from regbench.losses.choice import chosen_loss
from regbench.losses.criterion import Criterion
from regbench.models.penalized.decomposition import MOST_SHAPES, find_effects
from regbench.models.penalized.fit import PenalizedFit, linear_model, tune_and_refit
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import mix_of, needs_of
from regbench.models.penalized.notes import (
    convergence_notes,
    l1_ratio_notes,
    no_optimum_notes,
    short_grid_notes,
)
from regbench.penalties.norms import NormPenalty
from regbench.plugins import Plugin
from regbench.prediction.predictor import Predictor
from regbench.recipes.names import named_recipe
from regbench.schema import NO_COLUMNS, TargetColumns
from regbench.solvers.base import Solver
from regbench.solvers.registry import load_solver, require_support, solver_class
from regbench.training.checks import make_sample
from regbench.training.recipes import as_fitted, with_recipe
from regbench.training.sample import Sample
lazy from regbench.prediction.new_rows import rows_from_frame

Tunable = str | float | Sequence[float]


# scikit-learn reads the parameters from `__init__`, which a subclass thus need not write out again.
@dataclass(repr=False, eq=False)
class PenalizedEstimator(BaseEstimator):
    penalty: PenaltyName = PenaltyName("elastic-net")  # noqa: RUF009
    _: KW_ONLY
    lam: Tunable = "auto"
    mix: Tunable = "auto"
    l1_ratio: Tunable = "auto"
    relax: Tunable = "auto"
    penalty_factors: Mapping[str, float] | ArrayLike | None = None
    feature_groups: Any = None
    gamma: float | None = None
    lower: float | Mapping[str, float] | ArrayLike | None = None
    upper: float | Mapping[str, float] | ArrayLike | None = None
    features: str = "linear"
    missing_flags: bool | None = None
    standardize: bool = True
    cv: Any = 5
    metric: str = "auto"
    rule: str = "min"
    solver: str = "auto"
    tol: float = 1e-6
    lr: float | None = None
    epochs: int | None = None
    n_jobs: int | None = 1
    random_state: Any = 0

    _target_columns = NO_COLUMNS

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Tune what is open by cross-validation, then fit all rows.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
            NaN is a missing value. A DataFrame may also hold text and dates.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            0 or more. A row of weight 0 takes no part in anything.
        groups : array-like of shape (n_samples,), optional
            Rows that share a value stay in one fold.
        offset : array-like of shape (n_samples,), optional
            Joins the linear predictor unpenalized, as the log of an exposure does.

        Returns
        -------
        self

        Warns
        -----
        ConvergenceWarning
            If a fit misses `tol`, or the automatic grid ends too soon.
        """
        sample = self._sample(X, self._flat(y), sample_weight, offset)
        factors, spec = factors_of(self.penalty_factors, sample), self._penalty(sample)
        rule = FoldSpec(rule=self.rule, metric=self.metric).rule
        Criterion.of(sample.loss, self.metric)
        fitter = Fitter(self._solver(), SolverSpec(tol=self.tol).tol)
        plugin = named_recipe(self.features, self.missing_flags)
        recipe = plugin.build(Recipe) if plugin else None
        require_support(
            fitter.solver,
            needs_of(spec, np.unique(factors).tolist(), sample.loss, recipe, offset is not None),
        )
        fitted = with_recipe(self._fitted(sample), plugin)
        with working(fitted.useful_threads(effective_n_jobs(self.n_jobs))) as workers:
            repeats = [self._folds(sample, groups)] if spec.is_tuned else []
            fit = tune_and_refit(fitted, repeats, spec, fitter, rule, workers, factors)
            self._keep(X, sample, fit)
        for note in (*convergence_notes(fit), *short_grid_notes(fit), *no_optimum_notes(fit)):
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        for note in l1_ratio_notes(fit):
            warnings.warn(note, stacklevel=2)
        return self

    def _loss(self) -> Plugin | None:
        return None

    def _columns(self, offset: Floats | None) -> TargetColumns:
        return replace(self._target_columns, offset=None if offset is None else "offset")

    def _flat(self, y: Any) -> Any:
        """One value a row."""
        return y

    def _encode(self, y: np.ndarray, weights: Any) -> tuple[Floats, list[str], Any]:
        """The target as numbers, the names of its classes, and the rows' weights."""
        return y, [], weights

    def _fitted(self, sample: Sample) -> Sample:
        """With the target that is fitted."""
        return as_fitted(sample, log_target=False)

    def _squeeze(self, outputs_second: Floats) -> Floats:
        return outputs_second[:, 0]

    def _sample(self, X: Any, y: Any, weights: Any, offset: Any) -> Sample:
        encoding = None
        # `make_sample` reads X anyway, so scikit-learn need not pass over it as well.
        checks = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": False}
        if needs_encoding(X):
            validate_data(self, X, y, skip_check_array=True)
            encoding, X = encode_frame(X)
            X, y = check_X_y(X, y, **checks)
        else:
            X, y = validate_data(self, X, y, **checks)
        weights, offset = (
            by_row("sample_weight", weights, len(y)),
            by_row("offset", offset, len(y)),
        )
        require_flag("standardize", self.standardize)
        require_flag("missing_flags", self.missing_flags or False)
        y, classes, weights = self._encode(y, weights)
        names = encoding.feature_names if encoding else self._names()
        loss = chosen_loss(self._loss(), classes, self._columns(offset))
        sample = make_sample(X, y, weights, loss, names, self.standardize, offset)
        for row in np.flatnonzero(~loss.is_valid(sample.y) & (sample.weights > 0)):
            raise InputError(
                f"The {type(loss).__name__} loss needs targets that are {loss.valid_targets}, and "
                f"y[{row}] is {y[row]:.15g}. Mend or drop such rows, or choose another loss."
            )
        return replace(sample, encoding=encoding, metric=self.metric)

    def _names(self) -> Sequence[str]:
        names = getattr(self, "feature_names_in_", None)
        return [f"x{j}" for j in range(self.n_features_in_)] if names is None else list(names)

    def _penalty(self, sample: Sample) -> PenaltySpec:
        name = PENALTY_ALIASES.get(str(self.penalty), str(self.penalty))
        shares: dict[str, Any] = {
            field: _values(key, getattr(self, key)) for key, field in PENALTY_SHARES.items()
        }
        return PenaltySpec(
            name,
            _values("lam", self.lam),
            gamma=self.gamma,
            groups=groups_of(self.feature_groups, sample),
            lower=bound_of("lower", self.lower, sample),
            upper=bound_of("upper", self.upper, sample),
            **shares,
        )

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

    def _keep(self, X: Any, sample: Sample, fit: PenalizedFit) -> None:
        whole, tuning, final = fit.whole, fit.tuning, fit.final
        assert isinstance(final.penalty, NormPenalty)
        path = whole.in_data_units(final.path)
        # A column that was left out gets a zero, so that the others stay in line with X.
        unused = unused_columns(X, sample.encoding) if sample.encoding else {}
        places, coefs = np.array([*unused.values()], np.intp), path.dense(whole.problem.n_features)
        self._unused = places + np.arange(len(places))
        self.coef_path_ = self._squeeze(np.insert(coefs, places, 0, axis=2) if unused else coefs)
        self.intercept_path_ = self._squeeze(path.intercepts)
        self.coef_ = self.coef_path_[final.position].copy()
        self.intercept_ = self.intercept_path_[final.position].copy()
        self.lambdas_, self.lambda_ = final.curve.lambdas, final.lam
        self.l1_ratio_, self.relax_ = float(final.penalty.l1), final.curve.blend
        self.mix_ = mix_of(final.penalty, whole.problem.score_scale)
        self.coef_names_ = np.insert(np.array(whole.sample.names, object), places, [*unused])
        model, classes = linear_model(fit, is_stored=False), getattr(sample.loss, "classes", None)
        self._predictor = Predictor(
            model,
            tuple(whole.sample.names),
            "y",
            classes,
            len(sample.y),
            sample.encoding,
            False,
            own_loss=self._loss(),
            target_columns=self._columns(sample.offsets),
        )
        self.effects_ = self.importances_ = None
        if model.features or sample.encoding:
            own = sample.X, sample.weights, sample.names, sample.encoding
            self.effects_ = find_effects(*own, model, whole.scaling.sds, MOST_SHAPES)
            columns = map(str, X.columns) if sample.encoding else sample.names
            self.importances_ = column_importances(self.effects_, [*columns])
        self.cv_loss_path_ = tuning.losses[tuning.choice().curve] if tuning else None
        self.solver_, self.history_ = final.solver.name, final.history
        self.gap_ = fit.method.fitter.worst_gap

    def _scores(self, X: Any, offset: Any) -> Floats:
        """Of shape (outputs, rows)."""
        check_is_fitted(self)
        if self._predictor.target_columns.offset and offset is None:
            warnings.warn(
                "The model was fitted with an offset. Give one, or offset=0.", stacklevel=3
            )
        coef = np.delete(np.atleast_2d(self.coef_), self._unused, axis=1)
        model = replace(self._predictor.model, coef=coef, intercept=np.atleast_1d(self.intercept_))
        predictor = replace(self._predictor, model=model)
        if not predictor.table_encoding:
            checks = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": "allow-nan"}
            X = validate_data(self, X, reset=False, **checks)
            return predictor.scores(X, offsets=by_row("offset", offset, X.shape[0]))

        if not hasattr(X, "infer_objects"):
            raise InputError("This model was fitted to text or dates, so X must be a DataFrame.")
        rows = rows_from_frame(predictor, X)
        for note in rows.notes:
            warnings.warn(note, stacklevel=3)
        return predictor.scores(rows.X, rows.level_effects, by_row("offset", offset, len(X)))


def by_row(key: str, given: Any, n_rows: int) -> Floats | None:
    if given is None:
        return None
    given = np.full(n_rows, given) if np.isscalar(given) else given
    if (values := check_array(given, ensure_2d=False, input_name=key)).shape != (n_rows,):
        raise InputError(f"{key} has shape {values.shape}, but there are {n_rows} rows.")
    return values


def require_flag(key: str, value: object) -> None:
    if value not in (True, False):
        raise InputError(f"{key} must be True or False, not {value!r}.")


def _values(key: str, given: Tunable) -> tuple[float, ...] | None:
    if isinstance(given, str):
        if given != "auto":
            raise InputError(f"{key} takes 'auto', a number or a list of numbers, not {given!r}.")
        return None
    return tuple(np.ravel(given).astype(float).tolist())
