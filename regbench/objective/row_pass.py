"""Scores, losses and gradients of eight fits, from one pass over the rows.

Arrays of lanes that hold something for each output are laid end to end: row `k * size + i`.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import inlined, kernel, kernel_on_demand, routine, whole_number
from regbench.linalg.lanes import IN_REGISTERS, blank, each, load, packed, registers, store, unpack
from regbench.linalg.sparse_products import Columns, add_column, correlate_lanes
from regbench.objective.row_loss import Response, apply_loss, bind

_TILE = IN_REGISTERS  # rows that are worked on together


class PassOutput(NamedTuple):
    """Arrays for a pass to fill."""

    sums: Floats  # (fits, 2): the loss, and its dual curvature
    gradients: Floats  # (fits, outputs, features), or with no features if they are not wanted
    intercept_gradients: Floats  # (fits, outputs)


@kernel
def dense_pass(
    X: Floats,
    response: Response,
    support: Indices,
    coefs: Floats,
    intercepts: Floats,
    out: PassOutput,
) -> Floats:
    """Returns the predicted means. Each tile of X is used twice while it is in the cache."""
    (outputs, n_rows), n_features = response.targets.shape, out.gradients.shape[2]
    by_lane, constants = packed(coefs.reshape(len(coefs), -1)), packed(intercepts)
    used, edges = _drop_zeros(by_lane, support, outputs)
    means, residuals = blank(outputs * n_rows), blank(outputs * _TILE)
    sums, gradients = blank(2 + outputs), blank(outputs * n_features)
    tile, last, bound = registers(), n_rows - 1, bind(response, means, residuals, sums)
    for first in range(0, n_rows, _TILE):
        count = min(_TILE, n_rows - first)
        for k in range(outputs):
            for r in range(_TILE):
                store(tile, r, load(constants, k) + _offset(response, min(first + r, last)))
            for place in range(edges[k], edges[k + 1]):
                coef, feature = load(by_lane, place), used[place]
                for r in range(_TILE):
                    value = X[np.uint64(min(first + r, last)), feature]
                    store(tile, r, load(tile, r) + value * coef)
            for r in range(_TILE):
                store(means, k * n_rows + min(first + r, last), load(tile, r))
        apply_loss(bound, first, count)
        for k in range(outputs):
            for r in range(_TILE):
                store(tile, r, load(residuals, k * count + r) if r < count else each(0.0))
            _add_tile(gradients, k * n_features, n_features, X, first, tile)
    unpack(sums[:2], out.sums)
    unpack(sums[2:], out.intercept_gradients)
    unpack(gradients, out.gradients.reshape(len(coefs), -1))
    return means


@kernel_on_demand
def dense_correlations(X: Floats, residuals: Floats) -> Floats:
    """Xᵀr, in lanes. BLAS is slow on so few vectors."""
    products, tile = blank(X.shape[1]), registers()
    for first in range(0, len(X), _TILE):
        for r in range(_TILE):
            store(tile, r, load(residuals, first + r) if first + r < len(X) else each(0.0))
        _add_tile(products, whole_number(0), X.shape[1], X, first, tile)
    return products


@inlined
def _add_tile(totals: Floats, start: int, count: int, X: Floats, first: int, tile: Floats) -> None:
    last = len(X) - 1
    for j in range(count):
        total = load(totals, start + j)
        for r in range(_TILE):
            total += X[np.uint64(min(first + r, last)), j] * load(tile, r)
        store(totals, start + j, total)


@kernel
def sparse_pass(
    X: Columns,
    response: Response,
    support: Indices,
    coefs: Floats,
    intercepts: Floats,
    out: PassOutput,
) -> Floats:
    """As `dense_pass`. The intercepts are for X as it is, and the gradients for X centred."""
    (outputs, n_rows), n_features = response.targets.shape, out.gradients.shape[2]
    by_lane, constants = packed(coefs.reshape(len(coefs), -1)), packed(intercepts)
    means, residuals, sums = blank(outputs * n_rows), blank(outputs * n_rows), blank(2 + outputs)
    for k in range(outputs):
        scores = means[k * n_rows : (k + 1) * n_rows]
        for i in range(n_rows):
            store(scores, i, load(constants, k) + _offset(response, i))
        for position, j in enumerate(support):
            coef = load(by_lane, k * len(support) + position)
            if np.any(coef != 0):
                add_column(X, j, coef, scores)
    apply_loss(bind(response, means, residuals, sums), 0, n_rows)
    unpack(sums[:2], out.sums)
    unpack(sums[2:], out.intercept_gradients)
    gradients = out.gradients.reshape(len(coefs), -1)
    for k in range(outputs if n_features else 0):
        own = residuals[k * n_rows : (k + 1) * n_rows]
        correlate_lanes(X, own, response.weights, gradients, k * n_features)
    return means


@routine
def _offset(response: Response, row: int) -> float:
    return response.offsets[row] if len(response.offsets) else 0.0


@routine
def _drop_zeros(by_lane: Floats, support: Indices, outputs: int) -> tuple[np.ndarray, Indices]:
    """Move the coefficients that any fit uses to the front. Returns their features and edges."""
    used, edges, count = np.empty(len(by_lane), np.uint64), np.zeros(outputs + 1, np.intp), 0
    for k in range(outputs):
        for position, feature in enumerate(support):
            coef = load(by_lane, k * len(support) + position)
            store(by_lane, count, coef)
            used[count] = feature
            count += bool(np.any(coef != 0))
        edges[k + 1] = count
    return used, edges
