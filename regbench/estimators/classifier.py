"""The estimator for classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.estimators.base import PenalizedEstimator
from regbench.estimators.docstrings import documented


@documented
@dataclass(repr=False, eq=False, kw_only=True)
class PenalizedClassifier(ClassifierMixin, PenalizedEstimator):
    """Logistic or softmax regression with a penalty, tuned and certified.

    Minimises the weighted mean log loss plus  λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  where λ is `lam`,
    a is `l1_ratio` and f are `penalty_factors`. The intercepts are not penalized.

    {parameters}
    class_weight : dict or "balanced", optional
        Multiplies the weights of each class's rows. Probabilities are then those of a population
        with the weighted shares.

    {attributes}
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Of two, the coefficients are for the log odds of the second.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> PenalizedClassifier("ridge").fit(X, y).predict_proba(X).shape
    (150, 3)
    """

    class_weight: Mapping[Any, float] | str | None = None

    def _encode(self, y: np.ndarray, weights: Any) -> tuple[Floats, list[str], Any]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class, so there is nothing to tell apart.")
        if (given := self.class_weight) is not None:
            if not isinstance(given, Mapping) and given != "balanced":
                raise InputError(f"class_weight takes a dict or 'balanced', not {given!r}.")
            by_class = compute_class_weight(
                given, classes=self.classes_, y=y, sample_weight=weights
            )
            weights = by_class[codes] * (1 if weights is None else weights)
        return codes.astype(float), [str(label) for label in self.classes_], weights

    def _squeeze(self, outputs_second: Floats) -> Floats:
        return outputs_second

    def decision_function(self, X: ArrayLike, offset: ArrayLike | None = None) -> Floats:
        """The linear scores: for two classes, the log odds of the second.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
        """
        scores = self._scores(X, offset)
        return scores[0] if len(scores) == 1 else scores.T

    def predict_proba(self, X: ArrayLike, offset: ArrayLike | None = None) -> Floats:
        """The probability of each of `classes_`.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        scores = self._scores(X, offset)
        return self._predictor.loss.predictions(scores)

    def predict_log_proba(self, X: ArrayLike, offset: ArrayLike | None = None) -> Floats:
        """The logarithm of each class's probability, finite even where that rounds to 0.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        scores = self._scores(X, offset)
        return (
            log_expit(np.vstack([-scores, scores])).T
            if len(scores) == 1
            else log_softmax(scores.T, 1)
        )

    def predict(self, X: ArrayLike, offset: ArrayLike | None = None) -> np.ndarray:
        """The likeliest class.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        likeliest = self.predict_proba(X, offset).argmax(axis=1)
        return self.classes_[likeliest]
