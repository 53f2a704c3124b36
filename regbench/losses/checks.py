"""Checks of a user's loss. The certificate rests on its formulas, so a slip would be certified."""

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.losses.base import Loss

_MOST_ROWS = 200
_STEPS = 10.0 ** np.arange(-13, -2, 2)  # of a score. One of them suits the loss's own scale
_TOLERANCE = 1e-3


@np.errstate(all="ignore")
def require_sound(loss: Loss, y: Floats) -> None:
    """On some of these targets, at their best constant score and at each one's own."""
    name, weights = type(loss).__name__, np.full(len(y), 1 / len(y))
    null = loss.null_scores(loss.targets(y), weights)
    targets = loss.targets(y[:: 1 + len(y) // _MOST_ROWS])
    scores = np.full_like(targets, null[0])
    at_null, at_own = loss.evaluate(scores, targets), loss.evaluate(loss.link(targets), targets)
    if not np.isfinite([at_null.loss, *at_null.gradient]).all():
        raise InputError(f"{name} is not finite on these targets. Mend its formulas or is_valid.")
    if (np.fmin(at_null.loss, at_own.loss) < -_TOLERANCE * np.abs(at_null.loss).mean()).any():
        raise InputError(
            f"{name} is negative on these targets. Subtract the loss of a perfect prediction."
        )

    if loss.metric != Loss.metric or np.shape(loss.hessian(at_null.mean, targets)) != scores.shape:
        raise InputError(
            f"{name} must leave `metric` as it is, and give a `hessian` for each mean."
        )
    grid = np.unique(np.append(loss.link(targets), null))
    grid = grid[np.isfinite(grid), np.newaxis]
    gradients = loss.evaluate(*np.broadcast_arrays(grid, targets)).gradient
    falls = np.maximum.accumulate(gradients) - gradients
    if (falls > _TOLERANCE * np.abs(gradients).mean(axis=0)).any():
        raise InputError(f"{name} is not convex in the score, so no fit could be certified.")

    def error(step: float) -> float:
        above, below = scores + step, scores - step
        rise = loss.evaluate(above, targets).loss - loss.evaluate(below, targets).loss
        return np.abs(rise / (above - below) - at_null.gradient).sum()

    allowed = _TOLERANCE * np.abs(at_null.gradient).sum()
    if not any(error(step) <= allowed for step in _STEPS * max(abs(null[0]), 1)):
        raise InputError(f"{name}'s gradient is not the derivative of its loss. Mend its formulas.")
