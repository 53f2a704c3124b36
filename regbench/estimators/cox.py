"""The estimator for times to an event."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.estimators.base import PenalizedEstimator, by_row
from regbench.estimators.docstrings import documented
from regbench.losses.risk_sets import has_event, signed_times
from regbench.schema import TargetColumns


@documented
@dataclass(repr=False, eq=False, kw_only=True)
class PenalizedCox(PenalizedEstimator):
    """Cox's proportional hazards model with a penalty, tuned and certified.

    Minimises minus the log partial likelihood, with Efron's ties and over the sum of the weights,
    plus the penalty. y has two columns: the time, and 1 if the event was seen or 0 if the time is
    censored. `intercept_` makes risks relative to that of the mean training row.

    {parameters}

    {attributes}

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 5))
    >>> time = rng.exponential(np.exp(-X[:, 0]))
    >>> model = PenalizedCox("lasso").fit(X, np.c_[time.clip(max=2), time < 2])
    >>> model.predict_survival(X[:3], [0.5, 1]).shape
    (3, 2)
    """

    _target_columns = TargetColumns(event="event")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _flat(self, y: Any) -> Floats:
        if len(fields := np.asarray(y).dtype.names or ()) == 2:  # scikit-survival's, event first
            y = np.column_stack([y[name] for name in fields[::-1]])
        if (y := np.asarray(y, float)).ndim != 2 or y.shape[1] != 2:
            raise InputError(f"y needs two columns, as in np.c_[time, event], not shape {y.shape}.")
        times, events = y.T
        for row in np.flatnonzero(~(times >= 0) | ~np.isin(events, (0, 1))):
            raise InputError(
                f"y holds a time of 0 or more, and then 1 for an event or 0 for none. y[{row}] is "
                f"{y[row].tolist()}."
            )
        return signed_times(times, events == 1)

    def _encode(self, y: np.ndarray, weights: Any) -> tuple[Floats, list[str], Any]:
        if not has_event(y).any():
            raise InputError("y holds no event, so there is nothing to fit.")
        return y, [], weights

    def predict(self, X: ArrayLike, offset: ArrayLike | None = None) -> Floats:
        """The relative risk: each row's hazard over that of the mean training row.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return np.exp(self._scores(X, offset)[0])

    def predict_survival(
        self, X: ArrayLike, times: ArrayLike, offset: ArrayLike | None = None
    ) -> Floats:
        """The probability of no event up to each time, that time included.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        times : array-like of shape (n_times,)
            From 0 to the last time of the training rows.
        offset : array-like of shape (n_samples,), optional

        Returns
        -------
        ndarray of shape (n_samples, n_times)
        """
        risks = self.predict(X, offset)
        return self._predictor.survival(risks, np.ravel(times).tolist())

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Harrell's C-index: the share of comparable pairs whose riskier row had its event first.

        Parameters
        ----------
        X : {array-like, DataFrame, sparse matrix} of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2)
        sample_weight : array-like of shape (n_samples,), optional

        Returns
        -------
        float
        """
        scores, times = self._scores(X, None), self._flat(y)
        if len(times) != scores.shape[1]:
            raise InputError(f"y has {len(times)} rows, and X {scores.shape[1]}.")
        weights = by_row(
            "sample_weight", 1.0 if sample_weight is None else sample_weight, len(times)
        )
        assert weights is not None
        return self._predictor.loss.fold_metrics(times, scores, weights)["c_index"]
