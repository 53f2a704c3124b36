"""What the logistic and softmax losses share: minus the log probability of the true class."""

from dataclasses import dataclass, field

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.losses.base import Loss
from regbench.losses.ranking import curve_areas

_LEAST_PROBABILITY = np.finfo(float).eps  # stands for another model's 0, as in scikit-learn


@dataclass(frozen=True)
class CrossEntropy(Loss):
    """Targets are positions in `classes`. The dual curvature is the odds against the true one."""

    # The names take no part in equality, so that all tables share one compiled loop.
    classes: tuple[str, ...] = field(default=("0", "1"), compare=False)

    metric = "log_loss"
    multiple = 1.0
    row_metric_names = ("brier", "accuracy")
    fold_metric_names = ("auc", "pr_auc")
    vanishes_at_infinity = True
    why_no_optimum = "The classes are separable"

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        return mean * (1 - mean)

    def null_scores(self, targets: Floats, weights: Floats) -> Floats:
        return self.link(targets @ weights)

    def row_metrics(self, y: Floats, scores: Floats) -> dict[str, Floats]:
        """Of two classes the Brier score counts only the second, as scikit-learn's does."""
        probabilities = self.predictions(scores)
        errors = probabilities.T[-self.outputs :] - self.targets(y)
        is_right = probabilities.argmax(axis=1) == y
        return {"brier": np.square(errors).sum(axis=0), "accuracy": is_right.astype(float)}

    @np.errstate(all="ignore")  # no row may be predicted to be of the second class
    def metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        found = self._row_means(y, scores, weights)
        if self.outputs == 1:
            predicted = weights * (scores[0] > 0)
            found["recall"] = predicted @ y / (weights @ y)
            found["precision"] = predicted @ y / predicted.sum()
        return found

    def fold_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        """These are never pooled: scores from different fits are not on one scale."""
        if self.lacking(y):
            return dict.fromkeys(self.fold_metric_names, np.nan)
        # One score ranks two classes exactly, where their probabilities would round to 0 and 1.
        pairs = zip(self.targets(y), self.means(scores) if len(scores) > 1 else scores, strict=True)
        areas = np.mean([curve_areas(*pair, weights) for pair in pairs], axis=0)
        return dict(zip(self.fold_metric_names, areas.tolist(), strict=True))

    @property
    def prediction_shape(self) -> tuple[int, ...]:
        return (len(self.classes),)

    def scores_of(self, predictions: Floats) -> Floats:
        are_probabilities = predictions.min() >= 0 and np.allclose(predictions.sum(1), 1, atol=1e-4)
        logs = np.log(predictions.T.clip(min=_LEAST_PROBABILITY))
        logs += 0 if are_probabilities else np.nan
        return logs if self.outputs > 1 else logs[1:] - logs[:1]

    def scales(self, null_loss: float, curvature: float) -> tuple[float, float]:
        return 1.0, 1.0  # log odds and probabilities have no units

    def strata(self, y: Floats) -> Indices:
        return y.astype(np.intp)

    def lacking(self, y: Floats) -> tuple[int, str] | None:
        counts = np.bincount(self.strata(y), minlength=len(self.classes))
        rarest = int(counts.argmin())
        return None if counts[rarest] else (rarest, self.classes[rarest])

    def separates(self, means: Floats, targets: Floats) -> bool:
        return bool((np.abs(means - targets) < 0.5).all())
