"""The scikit-learn face of the penalized model."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.estimators.base import PenalizedEstimator
from regbench.estimators.docstrings import documented
from regbench.losses.choice import chosen_loss


@documented
class PenalizedRegressor(RegressorMixin, PenalizedEstimator):
    """Least squares with a penalty, tuned by cross-validation and solved to a certified optimum.

    Minimises  Σ wᵢ rᵢ²/2 / Σ wᵢ + λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  where λ is `lam`, a is
    `l1_ratio` and f are `penalty_factors`. The intercept is not penalized.

    {shared}

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = PenalizedRegressor("lasso").fit(X, y)
    >>> model.coef_.shape, model.gap_ <= model.tol
    ((10,), True)
    """

    def _squeeze(self, outputs_second: Floats) -> Floats:
        return outputs_second[:, 0]

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the target.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._scores(X)


@documented
class PenalizedClassifier(ClassifierMixin, PenalizedEstimator):
    """Logistic or softmax regression with a penalty, tuned and certified.

    Minimises the weighted mean log loss plus  λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  where λ is `lam`,
    a is `l1_ratio` and f are `penalty_factors`. The intercepts are not penalized.

    {shared}
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Of two, the coefficients are for the log odds of the second.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> PenalizedClassifier("ridge").fit(X, y).predict_proba(X).shape
    (150, 3)
    """

    def _encode(self, y: np.ndarray) -> tuple[Floats, list[str]]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class, so there is nothing to tell apart.")
        return codes.astype(float), [str(label) for label in self.classes_]

    def decision_function(self, X: ArrayLike) -> Floats:
        """The linear scores: for two classes, the log odds of the second.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
        """
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        scores = self._scores(X)
        return chosen_loss(None, self.classes_.tolist()).predictions(scores.T)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
