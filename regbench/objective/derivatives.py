"""The mean loss at several fits, and its first derivatives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.linalg.lane_math import LANES
from regbench.losses.base import Loss
from regbench.objective.design import Design
from regbench.objective.path import Path
from regbench.objective.row_loss import Response, row_loss
from regbench.objective.row_pass import PassOutput, dense_pass, sparse_pass


class Derivatives(NamedTuple):
    """Fits are on the first axis."""

    sums: Floats  # two columns: the means of the loss and of its dual curvature (see `Terms`)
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
    loss: Loss,
    design: Design,
    targets: Floats,
    offsets: Floats | None,
    path: Path,
    gradients: bool = True,
) -> Derivatives:
    fits, outputs = path.intercepts.shape
    n_features = len(design.column_means) * gradients
    out = PassOutput(
        np.empty((fits, 2)), np.empty((fits, outputs, n_features)), np.empty((fits, outputs))
    )
    offsets = np.empty(0) if offsets is None else offsets
    response = Response(
        np.ascontiguousarray(targets, float), design.weights, offsets, row_loss(loss)
    )
    coefs, intercepts = np.ascontiguousarray(path.coefs), np.ascontiguousarray(path.intercepts)
    if design.compressed:
        intercepts = intercepts - coefs @ design.column_means[path.support]
    run: Callable[..., Floats] = sparse_pass if design.compressed else dense_pass
    X = design.compressed or design.matrix
    for first in range(0, fits, LANES):
        some = slice(first, first + LANES)
        part = PassOutput(out.sums[some], out.gradients[some], out.intercept_gradients[some])
        means = run(X, response, path.support, coefs[some], intercepts[some], part)
    kept = means.reshape(outputs, -1, LANES) if fits <= LANES else None
    return Derivatives(*out, kept)
