"""What the logistic and softmax losses share: minus the log probability of the true class."""

from dataclasses import dataclass, field

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.losses.base import Loss

_LEAST_PROBABILITY = np.finfo(float).eps  # stands for another model's 0, as in scikit-learn


@dataclass(frozen=True)
class CrossEntropy(Loss):
    """Targets are positions in `classes`. The dual curvature is the odds against the true one."""

    # The names take no part in equality, so that all tables share one compiled loop.
    classes: tuple[str, ...] = field(default=("0", "1"), compare=False)

    metric = "log_loss"
    multiple = 1.0
    vanishes_at_infinity = True
    why_no_optimum = "The classes are separable"

    def hessian(self, mean: Floats, y: Floats) -> Floats:
        return mean * (1 - mean)

    def null_scores(self, targets: Floats, weights: Floats) -> Floats:
        return self.link(targets @ weights)

    def metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        likeliest = self.predictions(scores).argmax(axis=1)
        return {"accuracy": np.average(likeliest == y, weights=weights)}

    def fold_metrics(self, y: Floats, scores: Floats, weights: Floats) -> dict[str, float]:
        """The AUC is never pooled: scores from different fits are not on one scale."""
        from sklearn.metrics import roc_auc_score

        if self.lacking(y):
            return {"auc": np.nan}
        # One score ranks two classes exactly, where their probabilities would round to 0 and 1.
        pairs = zip(self.targets(y), self.means(scores) if len(scores) > 1 else scores, strict=True)
        return {"auc": np.mean([roc_auc_score(*pair, sample_weight=weights) for pair in pairs])}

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
