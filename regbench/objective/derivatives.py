"""The loss at several fits, and its derivatives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.linalg.lanes import LANES
from regbench.losses.base import Loss
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.row_pass import Outcome, Response, dense_pass, sparse_pass


class Evaluation(NamedTuple):
    """Fits are on the first axis."""

    # Two columns: the loss, and its bend. Shrinking the residuals by a share s costs the dual
    # objective at most s² times the bend: the loss itself if it is squared, and for classes the
    # mean odds against the true one.
    sums: Floats
    gradients: Floats  # (fits, outputs, features)
    intercept_gradients: Floats
    means: Floats | None = None  # (outputs, rows, LANES): the predictions of up to LANES fits

    @property
    def losses(self) -> Floats:
        return self.sums[:, 0]

    @property
    def predictions(self) -> Floats:
        assert self.means is not None
        return self.means


def evaluate_rows(
    loss: Loss, design: Design, targets: Floats, path: Path, gradients: bool = True
) -> Evaluation:
    fits, outputs = path.intercepts.shape
    n_features = len(design.offsets) * gradients
    out = Outcome(
        np.empty((fits, 2)), np.empty((fits, outputs, n_features)), np.empty((fits, outputs))
    )
    response = Response(targets, design.weights, loss.is_quadratic)
    coefs, intercepts = np.ascontiguousarray(path.coefs), np.ascontiguousarray(path.intercepts)
    if design.compressed:
        intercepts = intercepts - coefs @ design.offsets[path.support]
    run: Callable[..., Floats] = sparse_pass if design.compressed else dense_pass
    X = design.compressed or design.matrix
    for first in range(0, fits, LANES):
        some = slice(first, first + LANES)
        part = Outcome(out.sums[some], out.gradients[some], out.intercept_gradients[some])
        means = run(X, response, path.support, coefs[some], intercepts[some], part)
    kept = means.reshape(outputs, -1, LANES) if fits <= LANES else None
    return Evaluation(*out, kept)
