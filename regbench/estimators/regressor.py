"""The estimator for numbers."""

import warnings
from dataclasses import dataclass

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.estimators.base import PenalizedEstimator, require_flag
from regbench.estimators.docstrings import documented
from regbench.features.log_target import overshoots
from regbench.losses.choice import named_loss
from regbench.plugins import Plugin
from regbench.training.recipes import as_fitted
from regbench.training.sample import Sample


@documented
@dataclass(repr=False, eq=False, kw_only=True)
class PenalizedRegressor(RegressorMixin, PenalizedEstimator):
    """Regression with a penalty, tuned by cross-validation and solved to a certified optimum.

    By default it minimises  Σ wᵢ rᵢ²/2 / Σ wᵢ + λ Σⱼ fⱼ (a |βⱼ| + (1 − a)/2 βⱼ²),  where λ is
    `lam`, a is `l1_ratio` and f are `penalty_factors`. The intercept is not penalized.

    {parameters}
    loss : {"squared", "poisson", "gamma", "tweedie"}, default "squared"
        The last three have a log link, and half the unit deviance in place of r²/2.
    power : float, default 1.5
        Of the Tweedie variance, between 1 and 2.
    log_target : bool, default False
        Whether to fit log y. Tuning and predictions stay in the units of y, and aim at its mean.

    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = PenalizedRegressor("lasso").fit(X, y)
    >>> model.coef_.shape, model.gap_ <= model.tol
    ((10,), True)
    """

    loss: str = "squared"
    power: float = 1.5
    log_target: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss != "squared"
        return tags

    def _loss(self) -> Plugin | None:
        return named_loss(self.loss, self.power)

    def _fitted(self, sample: Sample) -> Sample:
        require_flag("log_target", self.log_target)
        if self.log_target and sample.y[sample.rows].min() <= 0:
            raise InputError("log_target needs every y to be above 0.")
        return as_fitted(sample, self.log_target)

    def predict(self, X: ArrayLike, offset: ArrayLike | None = None) -> Floats:
        """Predict the target.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional
            For a model that was fitted with log exposures, 0 gives rates.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        scores = self._scores(X, offset)
        means = self._predictor.loss.predictions(scores)
        largest = self._predictor.model.largest_target
        if largest is not None and (count := len(overshoots(means, largest))):
            warnings.warn(
                f"Predictions past every training target: {count:,}, up to {means.max():.6g}. A "
                "log target turns an unusual row into a huge prediction, so do not trust those.",
                stacklevel=2,
            )
        return means
