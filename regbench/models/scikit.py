"""Rivals from scikit-learn: gradient boosting, a random forest, and any estimator by its name."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import getfullargspec, unwrap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.base import is_classifier, is_regressor
lazy from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
lazy from sklearn.pipeline import Pipeline
lazy from sklearn.utils import get_tags
lazy from sklearn.utils.validation import has_fit_parameter

from regbench.arrays import Floats, Matrix
from regbench.errors import InputError, UnsupportedError
from regbench.evaluation.workers import one_openmp_thread
from regbench.features.missing import filled, observed_means
from regbench.features.rows import TrainingRows, as_taken_by
from regbench.losses.gamma import Gamma
from regbench.losses.log_link import LogLink
from regbench.models.base import Model
from regbench.plugins import build_estimator

Predict = Callable[[Matrix], ArrayLike]

_VALIDATION_SHARE = 0.2
_PATIENCE = 1.5  # rounds without a gain, times the learning rate
_MOST_DRAWN = 20_000  # rows for one tree, which keeps a forest under about 400 MB


@dataclass(frozen=True)
class Boosting(Model):
    """A fifth of the training rows chooses the number of trees. It is then fitted to them all."""

    learning_rate: float = 0.05
    max_trees: int = 2000
    max_leaves: int = 16

    imports = ("sklearn.ensemble",)

    def __post_init__(self) -> None:
        if not (0 < self.learning_rate <= 1 and self.max_trees >= 1 and self.max_leaves >= 2):
            raise InputError(
                "model.learning_rate must lie above 0 and up to 1, model.max_trees be 1 or more, "
                "and model.max_leaves 2 or more."
            )

    def fit(self, rows: TrainingRows) -> Predict:
        strata, weights = rows.loss.strata(rows.y), _weights(rows)
        is_classifier = bool(rows.loss.prediction_shape)
        estimator = (
            HistGradientBoostingClassifier if is_classifier else HistGradientBoostingRegressor
        )(
            learning_rate=self.learning_rate,
            max_iter=self.max_trees,
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=int(np.clip(len(rows.y) // 50, 2, 20)),
            max_features=0.33,
            early_stopping=True,
            validation_fraction=_VALIDATION_SHARE,
            n_iter_no_change=round(_PATIENCE / self.learning_rate),
            tol=0,
            random_state=0,
        )
        if isinstance(rows.loss, LogLink):  # it has no Tweedie loss, and Poisson's allows zeros
            estimator.set_params(loss="gamma" if isinstance(rows.loss, Gamma) else "poisson")
        X, n_trees = _without_empty_columns(rows), round(3 / self.learning_rate)
        with one_openmp_thread():
            if np.bincount(strata).min() * _VALIDATION_SHARE >= 1:  # else a class cannot be split
                estimator.fit(X, rows.y, weights)
                n_trees = max(int(np.argmax(estimator.validation_score_)), 1)
            estimator.set_params(max_iter=min(n_trees, self.max_trees), early_stopping=False)
            return _predicting(estimator.fit(X, rows.y, weights))


@dataclass(frozen=True)
class Forest(Model):
    n_trees: int = 300
    min_leaf: int = 2

    imports = ("sklearn.ensemble",)

    def __post_init__(self) -> None:
        if min(self.n_trees, self.min_leaf) < 1:
            raise InputError("model.n_trees and model.min_leaf must each be 1 or more.")

    def fit(self, rows: TrainingRows) -> Predict:
        is_classifier = bool(rows.loss.prediction_shape)
        estimator = (RandomForestClassifier if is_classifier else RandomForestRegressor)(
            self.n_trees,
            min_samples_leaf=self.min_leaf,
            max_features=1 / 3,
            max_samples=min(len(rows.y), _MOST_DRAWN),
            random_state=0,
        )
        predict = _predicting(estimator.fit(rows.X, rows.y, _weights(rows)))
        # One more tree that gives the baseline, since a prediction of 0 has no finite logarithm.
        if is_classifier:
            prior = np.bincount(rows.loss.strata(rows.y), rows.weights) / rows.weights.sum()
        elif rows.loss.has_log_link:
            prior = np.average(rows.y, weights=rows.weights, keepdims=True)
        else:
            return predict
        return lambda X: (self.n_trees * np.asarray(predict(X)) + prior) / (self.n_trees + 1)


@dataclass(frozen=True)
class Estimator(Model):
    """It gets the columns in their own units. Gaps are filled only if it cannot take them."""

    target: str
    options: Mapping[str, Any]

    takes_sparse = True

    def fit(self, rows: TrainingRows) -> Predict:
        estimator = build_estimator(self.target, self.options)
        name, tags = type(estimator).__name__, get_tags(estimator).input_tags
        _require_kind(estimator, bool(rows.loss.prediction_shape))
        unseeded = [
            k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, 0))
        imputes = any("Imputer" in type(part).__name__ for part in estimator.get_params().values())
        means = None if tags.allow_nan or imputes else observed_means(rows.X, rows.weights)

        def prepared(X: Matrix) -> Matrix:
            X = X if means is None else filled(X, means)
            return _with_short_indices(X) if tags.sparse else as_taken_by(Model, X, name)

        def predict(X: Matrix) -> ArrayLike:
            X = prepared(X)
            with _explained(f"{name} cannot predict"):
                return _predicting(estimator)(X)

        X, weights = prepared(rows.X), _weight_arguments(estimator, rows)
        with one_openmp_thread(), _explained(f"{name} cannot be fitted"):
            estimator.fit(X, rows.y, **weights)
        return predict


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise InputError(f"{what}: {str(error).strip().partition('\n')[0]}") from None


def _require_kind(estimator: Any, has_classes: bool) -> None:
    name = type(estimator).__name__
    if not (is_classifier if has_classes else is_regressor)(estimator):
        kind, target = ("classifier", "classes") if has_classes else ("regressor", "numbers")
        raise UnsupportedError(f"The target holds {target}, and {name} is no {kind}. Name one.")
    if has_classes and not hasattr(estimator, "predict_proba"):
        raise UnsupportedError(
            f"{name} gives no probabilities, which the scores need. Make it the estimator of "
            "sklearn.calibration.CalibratedClassifierCV."
        )


def _weights(rows: TrainingRows) -> Floats | None:
    return rows.weights / rows.weights.mean() if np.ptp(rows.weights) else None


def _weight_arguments(estimator: Any, rows: TrainingRows) -> dict[str, Floats]:
    if (weights := _weights(rows)) is None:
        return {}
    prefix = ""
    while isinstance(estimator, Pipeline):
        step, estimator = estimator.steps[-1]
        prefix += f"{step}__"
    passes_on = getfullargspec(unwrap(estimator.fit)).varkw  # as a search or a vote does
    if not (passes_on or has_fit_parameter(estimator, "sample_weight")):
        raise UnsupportedError(
            f"{type(estimator).__name__} takes no sample weights. Leave dataset.weight out."
        )
    return {f"{prefix}sample_weight": weights}


def _without_empty_columns(rows: TrainingRows) -> Floats:
    """Boosting cannot bin a column that is missing in every row."""
    is_empty = np.isnan(rows.X).all(axis=0)
    return np.where(is_empty, 0, rows.X) if is_empty.any() else rows.X


def _with_short_indices(X: Matrix) -> Matrix:
    """Many estimators take no 64-bit indices."""
    if isinstance(X, np.ndarray):
        return X
    return type(X)((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)


def _predicting(estimator: Any) -> Predict:

    def predict(X: Matrix) -> ArrayLike:
        with one_openmp_thread():
            return estimator.predict_proba(X) if is_classifier(estimator) else estimator.predict(X)

    return predict
