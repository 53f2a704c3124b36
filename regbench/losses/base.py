"""What a loss is. This package needs only NumPy, so that a stored model predicts without numba."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import brentq

from regbench.arrays import Floats, Indices

LARGEST_EXPONENT = 170  # a wild fit's squared errors, and their variance, stay finite


class Terms(NamedTuple):
    """A loss at some scores.

    Attributes
    ----------
    mean
        The prediction: the inverse link of the score.
    loss
        Convex in the score, and never negative. By convention, half the unit deviance.
    gradient
        The loss's derivative by the score.
    dual_curvature
        Optional: shrinking the gradient by a share s costs the dual objective at most s² times
        this. Without it the duality gap takes s times the loss, which is valid but looser.
    """

    mean: Any
    loss: Any
    gradient: Any
    dual_curvature: Any = math.inf


class Loss(ABC):
    """A convex loss of one row's score, the linear predictor.

    A subclass is a frozen dataclass whose fields are its `loss.*` keys. It defines `formulas`,
    `hessian` and `link`, and may override the rest. Scores and targets have shape (outputs, rows).

    Attributes
    ----------
    valid_targets : str
        What `is_valid` accepts, to follow "needs targets that are".
    max_curvature : float
        A bound on `hessian`, where there is one.
    """

    valid_targets: ClassVar[str] = "finite"
    max_curvature: ClassVar[float] = math.inf

    # Users read the mean loss times `multiple`, under the name `metric`.
    metric: ClassVar[str] = "deviance"
    multiple: ClassVar[float] = 2.0
    # What `cv.metric` may name: keys of `row_metrics`, and of `fold_metrics`.
    row_metric_names: ClassVar[tuple[str, ...]] = ("mse", "mae")
    fold_metric_names: ClassVar[tuple[str, ...]] = ()
    is_quadratic: ClassVar[bool] = False  # so that means and covariances are all that a fit needs
    is_separable: ClassVar[bool] = True  # a sum of one term a row
    vanishes_at_infinity: ClassVar[bool] = False  # it nears 0 only as the scores grow for ever
    why_no_optimum: ClassVar[str] = "The loss keeps falling as some predictions near their limit"

    @abstractmethod
    def formulas(self, score: Any, y: Any) -> Terms:
        """The mean, loss and gradient, element by element.

        It is run on NumPy arrays, and also compiled to vector instructions. It may use arithmetic,
        comparisons, `self`'s numeric fields, and NumPy's abs, exp, log, log1p, maximum, minimum,
        sign, sqrt and where.
        """

    @abstractmethod
    def hessian(self, mean: Floats, y: Floats) -> Floats:
        """The loss's second derivative by the score, in the shape of `mean`.

        It only steers Newton's method and counts degrees of freedom. Where it is 0 for many rows,
        as in a Huber loss, give a positive bound instead, such as the IRLS weight.
        """

    @abstractmethod
    def link(self, mean: Floats) -> Floats:
        """The scores that predict these means."""

    def is_valid(self, y: Floats) -> NDArray[np.bool_]:
        """For each target, whether the loss is defined there."""
        return np.isfinite(y)

    @property
    @np.errstate(all="ignore")
    def has_log_link(self) -> bool:
        means = np.array([0.25, 0.5])
        return np.allclose(self.link(means), np.log(means))

    def shifted(self, scores: Floats, offsets: Floats | None) -> Floats:
        """The scores with each row's offset, or log exposure."""
        return scores if offsets is None else scores + offsets

    def without_offsets(
        self, y: Floats, weights: Floats, offsets: Floats
    ) -> tuple[Floats, Floats] | None:
        """Targets and weights, such as rates and exposures, that give the same loss, if any do."""
        return None

    def null_scores(self, targets: Floats, weights: Floats) -> Floats:
        """The best constant score of each output, for weights that sum to 1."""
        return self._best_constant(targets, weights, np.zeros_like(weights))

    def offset_null_scores(
        self, targets: Floats, weights: Floats, offsets: Floats | None
    ) -> Floats:
        if offsets is None:
            return self.null_scores(targets, weights)
        if rates := self.without_offsets(targets[0], weights, offsets):
            return self.null_scores(rates[0][np.newaxis], rates[1] / rates[1].sum())
        return self._best_constant(targets, weights, offsets)

    @np.errstate(all="ignore")
    def _best_constant(self, targets: Floats, weights: Floats, offsets: Floats) -> Floats:
        def slope(score: float) -> float:
            return self.evaluate(score + offsets[np.newaxis], targets).gradient[0] @ weights

        # With no offsets, this is the answer already for a GLM.
        (start,) = self.link(targets @ weights) - offsets @ weights
        if np.isfinite(at_start := slope(start)):
            for step in max(abs(start), 1) * 4.0 ** np.arange(-26, 20):
                if slope(end := start - np.sign(at_start) * step) * at_start <= 0:
                    return np.array([brentq(slope, start, end, xtol=step * 1e-15, disp=False)])
        return np.array([start])

    @property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys([self.metric, *self.row_metric_names, *self.fold_metric_names]))

    def row_metrics(self, y: Floats, scores: Floats) -> dict[str, Floats]:
        """More measures of each row."""
        errors = self.predictions(scores) - y
        return {"mse": np.square(errors), "mae": np.abs(errors)}

    @np.errstate(all="ignore")  # a diverged fit
    def metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        """More measures of all the held-out rows together, which are logged as `cv_<name>`."""
        means = self._row_means(y, scores, weights)
        variance = np.average(np.square(y - np.average(y, weights=weights)), weights=weights)
        r2 = 1 - means["mse"] / variance if np.ptp(y) else np.nan
        return means | {"rmse": np.sqrt(means["mse"]), "r2": r2}

    def _row_means(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        measures = self.row_metrics(y, scores).items()
        return {name: float(np.average(values, weights=weights)) for name, values in measures}

    def fold_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        """Measures of one held-out fold, which are averaged over the folds."""
        return {}

    def all_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        """Of one fit on some rows, such as a test set. Those that do not apply are left out."""
        found = self.metrics(y, scores, weights) | self.fold_metrics(y, scores, weights)
        found[self.metric] = float(np.average(self.row_losses(y, scores), weights=weights))
        return {name: float(value) for name, value in found.items() if np.isfinite(value)}

    @property
    def outputs(self) -> int:
        """The number of scores of one row."""
        return 1

    @property
    def contrasts(self) -> int:
        """How many of them are identified."""
        return 1

    @property
    def prediction_shape(self) -> tuple[int, ...]:
        """Of one row's prediction."""
        return ()

    def targets(self, y: Floats) -> Floats:
        """What each output's mean estimates."""
        return y[np.newaxis]

    @np.errstate(all="ignore")  # `np.where` works out the branch that it drops, too
    def evaluate(self, scores: Floats, targets: Floats) -> Terms:
        """`formulas` in NumPy, with one loss a row."""
        terms = self.formulas(scores, targets)
        return terms._replace(loss=terms.loss[0])

    def row_losses(self, y: Floats, scores: Floats) -> Floats:
        """In the units of `metric`."""
        return self.multiple * self.evaluate(scores, self.targets(y)).loss

    def means(self, scores: Floats) -> Floats:
        """The inverse link."""
        return self.evaluate(scores, np.zeros_like(scores)).mean

    def predictions(self, scores: Floats) -> Floats:
        """What users see: one number a row or, for classes, a row of probabilities."""
        return self.means(scores)[0]

    @np.errstate(all="ignore")
    def scores_of(self, predictions: Floats) -> Floats:
        """The inverse of `predictions`."""
        return self.link(predictions[np.newaxis])

    def scales(self, null_loss: float, curvature: float) -> tuple[float, float]:
        """The typical size of a score's change and of a gradient, from the intercept-only fit."""
        if not null_loss:  # a constant target
            return 1.0, 1.0
        return (2 * null_loss / curvature) ** 0.5, (2 * null_loss * curvature) ** 0.5

    def strata(self, y: Floats) -> Indices:
        """A label for each row, from 0 up, of which each fold gets an even share."""
        return np.zeros(len(y), np.intp)

    def lacking(self, y: Floats) -> tuple[int, str] | None:
        """A stratum that a fit needs and these targets lack, with its name."""
        return None

    def separates(self, means: Floats, targets: Floats) -> bool:
        """Whether scaling up the fit with these means would lower the loss for ever."""
        return False
