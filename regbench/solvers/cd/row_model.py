"""Newton's quadratic model, kept as the rows of X and a curvature a row, for eight λ at once.

It covers the working set, rescaled so that columns and scores have unit size. What it holds for
each row is then a change from an exact gradient, and of moderate size. Single precision is enough
for that, and halves the memory that every sweep waits on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg.lane_math import LANES, Lanes
from regbench.linalg.lanes import blank, blank_single, each, load, narrow, packed, store, widen
from regbench.linalg.sparse_products import Columns
from regbench.solvers.pathwise.coordinate import TINY, inverse_curvature
from regbench.solvers.pathwise.working_set import kkt_ratios

_CANDIDATE_RATIO = 0.55  # of the KKT bound. Lower makes longer sweeps; higher, more Newton steps
_LEAST_CURVATURE = 1e-12  # of a row, so that single precision meets no subnormal numbers


class FixedInputs(NamedTuple):
    """What stays the same from one Newton step to the next."""

    columns: Columns
    order: Indices  # of the features that vary
    column_means: Floats
    column_sds: Floats
    factors: Floats  # the intercept's 0, then the features'
    weights: Floats
    score_scale: float


class RowModel(NamedTuple):
    """Arrays of lanes run output by output: over the rows, or the intercept and the features."""

    columns: Columns
    features: Indices  # in the working set of any output
    is_working: NDArray[np.bool_]
    factors: Floats  # two plain numbers a feature: for L1, and for L2
    rates: Floats  # two rows: L1 and L2
    point: Floats
    gradients: Floats  # at the start
    centres: Floats  # each column's mean, weighted by curvature
    hessian_diagonal: Floats  # along each centred column, or the intercept
    inverses: Floats  # one over that, with the ridge term
    weights: Floats  # plain numbers
    means: Floats  # for softmax alone
    curvatures: Floats  # a single row if all are alike
    residual_change: Floats  # how far the derivative by each score has moved


@routine
def curvature_at(curvatures: Floats, i: int) -> Lanes:
    return load(curvatures, min(np.intp(i), len(curvatures) - 1))


@routine
def build(
    inputs: FixedInputs,
    means: Floats,
    hessians: Floats,
    points: Floats,
    gradients: Floats,
    rates: Floats,
) -> RowModel:
    """The arguments are those of `NewtonState`. `hessians` has a row for each mean, or just one."""
    outputs, n_rows = points.shape[1], len(inputs.weights)
    features, is_working = _working_set(inputs, points, gradients, rates)
    size, factors = outputs * (1 + len(features)), np.empty((len(features), 2))
    for c, j in enumerate(features):
        factors[c, 0] = inputs.factors[1 + j] / (inputs.column_sds[j] * inputs.score_scale)
        factors[c, 1] = inputs.factors[1 + j] / inputs.column_sds[j] ** 2
    are_alike = len(hessians) == 1
    for weight in inputs.weights:
        are_alike &= weight == inputs.weights[0]
    model = RowModel(
        _rescaled_columns(inputs, features),
        features,
        is_working,
        factors,
        packed(rates),
        blank(size),
        blank(size),
        blank(size),
        blank(size),
        blank(size),
        inputs.weights,
        blank_single(len(means) * (outputs > 1)),
        blank_single(1 if are_alike else outputs * n_rows),
        blank_single(outputs * n_rows),
    )
    for i in range(len(model.means)):
        store(model.means, i, narrow(np.maximum(load(means, i), _LEAST_CURVATURE)))
    for k in range(outputs):
        _read(inputs, model, k, points, gradients)
        _set_curvatures(model, k, hessians)
    return model


@routine
def write_back(inputs: FixedInputs, model: RowModel, points: Floats) -> None:
    """The model's intercept is for X as it is, and a point's for X centred."""
    scale = inputs.score_scale
    for lane in range(len(points)):
        for k in range(points.shape[1]):
            own, base = points[lane, k], k * (1 + len(model.features))
            own[0] += model.point[base, lane] * scale
            for c, j in enumerate(model.features):
                new = model.point[base + 1 + c, lane] * (scale / inputs.column_sds[j])
                own[0] += (new - own[1 + j]) * inputs.column_means[j]
                own[1 + j] = new


@routine
def _working_set(
    inputs: FixedInputs, points: Floats, gradients: Floats, rates: Floats
) -> tuple[Indices, NDArray[np.bool_]]:
    ratios = kkt_ratios(points, gradients, rates, inputs.factors)
    features, is_working = np.empty(ratios.shape[1], np.intp), np.empty(ratios.shape, np.bool_)
    count = 0
    for j in inputs.order:
        features[count], is_wanted = j, False
        for k in range(len(ratios)):
            is_working[k, count] = ratios[k, 1 + j] >= _CANDIDATE_RATIO
            is_wanted |= is_working[k, count]
        count += is_wanted
    return features[:count], is_working


@routine
def _rescaled_columns(inputs: FixedInputs, features: Indices) -> Columns:
    source, starts = inputs.columns, np.zeros(len(features) + 1, np.uint64)
    for c, j in enumerate(features):
        starts[c + 1] = starts[c] + source.starts[j + 1] - source.starts[j]
    rows, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    for c, j in enumerate(features):
        unit = 1 / inputs.column_sds[j]
        for entry in range(starts[c + 1] - starts[c]):
            rows[starts[c] + entry] = source.rows[source.starts[j] + entry]
            values[starts[c] + entry] = source.values[source.starts[j] + entry] * unit
    return Columns(starts, rows, values, source.n_rows)


@routine
def _read(inputs: FixedInputs, model: RowModel, k: int, points: Floats, gradients: Floats) -> None:
    base, scale = k * (1 + len(model.features)), inputs.score_scale
    for lane in range(LANES):
        fit = min(lane, len(points) - 1)  # spare lanes repeat the last
        point, gradient = points[fit, k], gradients[fit, k]
        model.gradients[base, lane] = gradient[0] / scale
        for c, j in enumerate(model.features):
            uncentred = gradient[1 + j] + inputs.column_means[j] * gradient[0]
            model.gradients[base + 1 + c, lane] = uncentred / (inputs.column_sds[j] * scale)
            model.point[base + 1 + c, lane] = point[1 + j] * (inputs.column_sds[j] / scale)


@routine
def _set_curvatures(model: RowModel, k: int, hessians: Floats) -> None:
    columns, base, total = model.columns, k * (1 + len(model.features)), each(TINY)
    own = model.curvatures[k * columns.n_rows :]
    for i in range(columns.n_rows):
        hessian = curvature_at(hessians, k * columns.n_rows + i)
        curvature = model.weights[i] * np.maximum(hessian, _LEAST_CURVATURE)
        store(own, min(i, len(own) - 1), narrow(curvature))
        total += curvature
    store(model.hessian_diagonal, base, total)
    for c in range(len(model.features)):
        first = second = narrow(0.0)
        for entry in range(columns.starts[c], columns.starts[c + 1]):
            value = each(columns.values[entry])
            first += value * curvature_at(own, columns.rows[entry])
            second += value * value * curvature_at(own, columns.rows[entry])
        centre = widen(first) / total
        diagonal = np.maximum(widen(second) - widen(first) * centre, 1e-5 * widen(second))
        store(model.centres, base + 1 + c, centre)
        store(model.hessian_diagonal, base + 1 + c, diagonal)
        l2 = load(model.rates, 1) * model.factors[c, 1]
        store(model.inverses, base + 1 + c, inverse_curvature(diagonal, l2))
