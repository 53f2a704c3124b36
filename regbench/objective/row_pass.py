"""Scores, losses and gradients of eight fits, from one pass over the rows.

Arrays of lanes that hold something for each output are laid end to end: row `k * size + i`.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine, whole_number
from regbench.linalg.lanes import (
    IN_REGISTERS,
    absolute,
    any_nonzero,
    blank,
    each,
    exp_of_negative,
    if_above,
    larger,
    load,
    log1p,
    packed,
    registers,
    store,
    unpack,
)
from regbench.linalg.sparse_products import Columns, add_column, correlate_lanes

_TILE = IN_REGISTERS  # rows that are worked on together


class Response(NamedTuple):
    targets: Floats  # (outputs, rows)
    weights: Floats
    is_quadratic: bool


class Outcome(NamedTuple):
    """Arrays for a pass to fill."""

    sums: Floats  # (fits, 2): the loss, and its bend (see `Evaluation`)
    gradients: Floats  # (fits, outputs, features), or with no features if they are not wanted
    intercept_gradients: Floats  # (fits, outputs)


@kernel
def dense_pass(
    X: Floats, response: Response, support: Indices, coefs: Floats, intercepts: Floats, out: Outcome
) -> Floats:
    """Returns the predicted means. Each tile of X is used twice while it is in the cache."""
    (outputs, n_rows), n_features = response.targets.shape, out.gradients.shape[2]
    slopes, bases = packed(coefs.reshape(len(coefs), -1)), packed(intercepts)
    used, edges = _drop_zeros(slopes, support, outputs)
    means, residuals = blank(outputs * n_rows), blank(outputs * _TILE)
    sums, gradients = blank(2 + outputs), blank(outputs * n_features)
    tile, last = registers(), n_rows - 1
    for first in range(0, n_rows, _TILE):
        count = min(_TILE, n_rows - first)
        for k in range(outputs):
            for r in range(_TILE):
                store(tile, r, load(bases, k))
            for place in range(edges[k], edges[k + 1]):
                slope, feature = load(slopes, place), used[place]
                for r in range(_TILE):
                    value = each(X[np.uint64(min(first + r, last)), feature])
                    store(tile, r, load(tile, r) + value * slope)
            for r in range(_TILE):
                store(means, k * n_rows + min(first + r, last), load(tile, r))
        _score_rows(response, first, count, means, residuals, sums)
        for k in range(outputs):
            for r in range(_TILE):
                store(tile, r, load(residuals, k * count + r) if r < count else each(0.0))
            for j in range(n_features):
                total = load(gradients, k * n_features + j)
                for r in range(_TILE):
                    total += each(X[np.uint64(min(first + r, last)), j]) * load(tile, r)
                store(gradients, k * n_features + j, total)
    unpack(sums[:2], out.sums)
    unpack(sums[2:], out.intercept_gradients)
    unpack(gradients, out.gradients.reshape(len(coefs), -1))
    return means


@kernel
def sparse_pass(
    X: Columns,
    response: Response,
    support: Indices,
    coefs: Floats,
    intercepts: Floats,
    out: Outcome,
) -> Floats:
    """As `dense_pass`. The intercepts are for X as it is, and the gradients for X centred."""
    (outputs, n_rows), n_features = response.targets.shape, out.gradients.shape[2]
    slopes, bases = packed(coefs.reshape(len(coefs), -1)), packed(intercepts)
    means, residuals, sums = blank(outputs * n_rows), blank(outputs * n_rows), blank(2 + outputs)
    for k in range(outputs):
        scores = means[k * n_rows : (k + 1) * n_rows]
        for i in range(n_rows):
            store(scores, i, load(bases, k))
        for position, j in enumerate(support):
            slope = load(slopes, k * len(support) + position)
            if any_nonzero(slope):
                add_column(X, j, slope, scores)
    _score_rows(response, whole_number(0), n_rows, means, residuals, sums)
    unpack(sums[:2], out.sums)
    unpack(sums[2:], out.intercept_gradients)
    gradients = out.gradients.reshape(len(coefs), -1)
    for k in range(outputs if n_features else 0):
        own = residuals[k * n_rows : (k + 1) * n_rows]
        correlate_lanes(X, own, response.weights, gradients, k * n_features)
    return means


@routine
def _drop_zeros(slopes: Floats, support: Indices, outputs: int) -> tuple[np.ndarray, Indices]:
    """Move the slopes that any fit uses to the front. Returns their features and edges."""
    used, edges, count = np.empty(len(slopes), np.uint64), np.zeros(outputs + 1, np.intp), 0
    for k in range(outputs):
        for position, feature in enumerate(support):
            slope = load(slopes, k * len(support) + position)
            store(slopes, count, slope)
            used[count] = feature
            count += any_nonzero(slope)
        edges[k + 1] = count
    return used, edges


@routine
def _score_rows(
    response: Response, first: int, count: int, scores: Floats, residuals: Floats, sums: Floats
) -> None:
    """Turn some rows' scores into means, write their weighted residuals, and add to the sums."""
    targets, (outputs, n_rows) = response.targets, response.targets.shape
    zero, one = each(0.0), each(1.0)
    losses, bends = load(sums, 0), load(sums, 1)
    for i in range(first, first + count):
        # For classes, 1 − p of the true one. A subtraction would lose its digits near separation.
        wrong = zero
        if response.is_quadratic:
            error = load(scores, i) - each(targets[0, i])
            loss = bend = each(0.5) * error * error
        elif outputs == 1:
            score = load(scores, i)
            against = score * each(1 - 2 * targets[0, i])  # the log odds against the true class
            small = exp_of_negative(zero - absolute(score))
            loss = larger(against, zero) + log1p(small)
            bend = if_above(against, zero, one / small, small)
            share = one / (one + small)
            wrong = if_above(against, zero, one, small) * share
            store(scores, i, if_above(score, zero, one, small) * share)
        else:
            top, own, total = load(scores, i), zero, zero
            for k in range(outputs):
                top = larger(top, load(scores, k * n_rows + i))
                own += each(targets[k, i]) * load(scores, k * n_rows + i)
            for k in range(outputs):
                store(scores, k * n_rows + i, exp_of_negative(load(scores, k * n_rows + i) - top))
                total += load(scores, k * n_rows + i)
            share, right = one / total, zero
            for k in range(outputs):
                store(scores, k * n_rows + i, load(scores, k * n_rows + i) * share)
                right += each(targets[k, i]) * load(scores, k * n_rows + i)
                wrong += each(1 - targets[k, i]) * load(scores, k * n_rows + i)
            loss, bend = log1p(total - one) + (top - own), wrong / right
        weight = each(response.weights[i])
        losses += weight * loss
        bends += weight * bend
        for k in range(outputs):
            mean, target = load(scores, k * n_rows + i), each(targets[k, i])
            if response.is_quadratic:
                residual = weight * (mean - target)
            else:
                residual = weight * if_above(target, zero, zero - wrong, mean)
            store(residuals, k * count + i - first, residual)
            store(sums, 2 + k, load(sums, 2 + k) + residual)
    store(sums, 0, losses)
    store(sums, 1, bends)
