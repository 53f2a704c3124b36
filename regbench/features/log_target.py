"""A model of log y that predicts the mean of y, by Duan's smearing estimate.

exp of the mean of log y is below the mean of y. The smearing factor, the mean of exp of the
training residuals, makes up for that under any distribution that is the same for all rows.
"""

import numpy as np

from regbench.arrays import Floats
from regbench.losses.base import LARGEST_EXPONENT, Loss

_OVERSHOOT = 1.1  # times the largest target. Less would name the largest row's own ordinary error


def smearing_factor(loss: Loss, logs: Floats, scores: Floats, weights: Floats) -> float:
    """From the training rows."""
    residuals = np.minimum(logs - loss.predictions(scores), LARGEST_EXPONENT)
    return float(weights @ np.exp(residuals) / weights.sum())


def smeared(loss: Loss, scores: Floats, factor: float | None) -> Floats:
    """From scores for log y to scores for y. With no factor, they are for y already."""
    if factor is None:
        return scores
    logs = loss.predictions(scores) + np.log(factor)
    return loss.scores_of(np.exp(np.minimum(logs, LARGEST_EXPONENT)))


def overshoots(predictions: Floats, largest_target: float) -> np.ndarray:
    """Positions, highest first. exp turns a small extrapolation into a huge one."""
    found = np.flatnonzero(predictions > _OVERSHOOT * largest_target)
    return found[np.argsort(-predictions[found])]
