"""A quadratic model of the loss that is kept as the rows of X, for eight λ at once.

It covers the features that may move, rescaled so that they and the residuals have unit size.
What it holds for each row is then a change from an exact gradient, and of moderate size. Single
precision is enough for that, and halves the memory that every sweep waits on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg.lanes import (
    LANES,
    Lanes,
    blank,
    blank_single,
    each,
    larger,
    load,
    narrow,
    store,
    widen,
)
from regbench.linalg.sparse_products import Columns

_NEAR = 0.55  # a zero coefficient may move if its gradient is this share of its penalty
_TINY = 1e-300


class Table(NamedTuple):
    """What stays the same from one step to the next."""

    columns: Columns
    order: Indices  # of the features that vary
    offsets: Floats
    spreads: Floats
    factors: Floats
    weights: Floats
    scale: float
    is_quadratic: bool


class Model(NamedTuple):
    """Arrays of lanes run output by output: over the rows, or the intercept and the features."""

    columns: Columns
    features: Indices
    may_move: NDArray[np.bool_]
    factors: Floats  # two plain numbers a feature: for L1, and for L2
    rates: Floats  # two rows: L1 and L2
    point: Floats
    gradients: Floats  # at the start
    centres: Floats  # each column's mean, weighted by curvature
    stiffness: Floats  # the second derivative along each centred column, or the intercept
    yields: Floats  # one over that, with the ridge term
    weights: Floats  # plain numbers
    means: Floats
    curvatures: Floats  # a single row if all are alike
    pushes: Floats  # how far the derivative by each score has changed


@routine
def curvature_at(curvatures: Floats, i: int) -> Lanes:
    return load(curvatures, min(np.intp(i), len(curvatures) - 1))


@routine
def yield_of(stiffness: Lanes, ridge: Lanes) -> Lanes:
    return each(1.0) / (stiffness + ridge + each(_TINY))


@routine
def build(table: Table, means: Floats, points: Floats, slopes: Floats, rates: Floats) -> Model:
    """`points` and `slopes` are of shape (fits, outputs, 1 + features), and `rates` in lanes."""
    outputs, n_rows = points.shape[1], len(table.weights)
    features, may_move = _candidates(table, points, slopes, rates)
    size, factors = outputs * (1 + len(features)), np.empty((len(features), 2))
    for c, j in enumerate(features):
        factors[c, 0] = table.factors[j] / (table.spreads[j] * table.scale)
        factors[c, 1] = table.factors[j] / table.spreads[j] ** 2
    are_alike = table.is_quadratic
    for weight in table.weights:
        are_alike &= weight == table.weights[0]
    model = Model(
        _rescaled_columns(table, features),
        features,
        may_move,
        factors,
        rates,
        blank(size),
        blank(size),
        blank(size),
        blank(size),
        blank(size),
        table.weights,
        blank_single(len(means) * (outputs > 1)),
        blank_single(1 if are_alike else outputs * n_rows),
        blank_single(outputs * n_rows),
    )
    for k in range(outputs):
        _read(table, model, k, points, slopes)
        _set_curvatures(table, model, k, means)
    return model


@routine
def write_back(table: Table, model: Model, points: Floats) -> None:
    """The model's intercept is for X as it is, and a point's for X centred."""
    for lane in range(len(points)):
        for k in range(points.shape[1]):
            own, base = points[lane, k], k * (1 + len(model.features))
            own[0] += model.point[base, lane] * table.scale
            for c, j in enumerate(model.features):
                new = model.point[base + 1 + c, lane] * (table.scale / table.spreads[j])
                own[0] += (new - own[1 + j]) * table.offsets[j]
                own[1 + j] = new


@routine
def _candidates(
    table: Table, points: Floats, slopes: Floats, rates: Floats
) -> tuple[Indices, NDArray[np.bool_]]:
    outputs, factors = points.shape[1], table.factors
    is_near = np.zeros((outputs, len(factors)), np.bool_)
    for lane in range(len(points)):
        for k in range(outputs):
            coefs, pulls, bar = points[lane, k, 1:], slopes[lane, k, 1:], _NEAR * rates[0, lane]
            for j in range(len(factors)):
                is_near[k, j] |= (coefs[j] != 0) | (abs(pulls[j]) >= bar * factors[j])
    features, count = np.empty(len(factors), np.intp), 0
    may_move = np.empty((outputs, len(factors)), np.bool_)
    for j in table.order:
        features[count], is_wanted = j, False
        for k in range(outputs):
            may_move[k, count] = is_near[k, j]
            is_wanted |= is_near[k, j]
        count += is_wanted
    return features[:count], may_move


@routine
def _rescaled_columns(table: Table, features: Indices) -> Columns:
    source, starts = table.columns, np.zeros(len(features) + 1, np.uint64)
    for c, j in enumerate(features):
        starts[c + 1] = starts[c] + source.starts[j + 1] - source.starts[j]
    rows, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    for c, j in enumerate(features):
        unit = 1 / table.spreads[j]
        for entry in range(starts[c + 1] - starts[c]):
            rows[starts[c] + entry] = source.rows[source.starts[j] + entry]
            values[starts[c] + entry] = source.values[source.starts[j] + entry] * unit
    return Columns(starts, rows, values, source.n_rows)


@routine
def _read(table: Table, model: Model, k: int, points: Floats, slopes: Floats) -> None:
    base = k * (1 + len(model.features))
    for lane in range(LANES):  # spare lanes repeat the last
        point, slope = points[min(lane, len(points) - 1), k], slopes[min(lane, len(points) - 1), k]
        model.gradients[base, lane] = slope[0] / table.scale
        for c, j in enumerate(model.features):
            uncentred = slope[1 + j] + table.offsets[j] * slope[0]
            model.gradients[base + 1 + c, lane] = uncentred / (table.spreads[j] * table.scale)
            model.point[base + 1 + c, lane] = point[1 + j] * (table.spreads[j] / table.scale)


@routine
def _set_curvatures(table: Table, model: Model, k: int, means: Floats) -> None:
    columns, base, total = model.columns, k * (1 + len(model.features)), each(_TINY)
    own = model.curvatures[k * columns.n_rows :]
    for i in range(columns.n_rows):
        mean, curvature = load(means, k * columns.n_rows + i), each(table.weights[i])
        if not table.is_quadratic:
            curvature = curvature * larger(mean * (each(1.0) - mean), each(1e-12))
        if len(model.means):
            store(model.means, k * columns.n_rows + i, narrow(larger(mean, each(1e-12))))
        store(own, min(i, len(own) - 1), narrow(curvature))
        total += curvature
    store(model.stiffness, base, total)
    for c in range(len(model.features)):
        first = second = narrow(each(0.0))
        for entry in range(columns.starts[c], columns.starts[c + 1]):
            value = each(columns.values[entry])
            first += value * curvature_at(own, columns.rows[entry])
            second += value * value * curvature_at(own, columns.rows[entry])
        centre = widen(first) / total
        stiffness = larger(widen(second) - widen(first) * centre, each(1e-5) * widen(second))
        store(model.centres, base + 1 + c, centre)
        store(model.stiffness, base + 1 + c, stiffness)
        ridge = load(model.rates, 1) * each(model.factors[c, 1])
        store(model.yields, base + 1 + c, yield_of(stiffness, ridge))
