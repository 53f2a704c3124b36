"""Cyclic coordinate descent with residual updates, for eight λ at once.

The intercept follows every move in closed form, which centres the columns without filling them in.
Every few epochs, Anderson acceleration proposes a jump, which is kept if it lowers the objective.
"""

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel, routine
from regbench.linalg.lane_math import LANES, Lanes
from regbench.linalg.lanes import blank, blank_single, each, load, narrow, packed, store, widen
from regbench.linalg.sparse_products import add_column, column_dot
from regbench.solvers.cd.anderson import DEPTH, shares_to_undo
from regbench.solvers.cd.row_model import FixedInputs, RowModel, build, curvature_at, write_back
from regbench.solvers.pathwise.coordinate import coordinate_update, has_converged


@kernel
def descend(
    inputs: FixedInputs,
    means: Floats,
    hessians: Floats,
    points: Floats,
    gradients: Floats,
    rates: Floats,
    shares: Floats,
    max_epochs: int,
) -> int:
    """Move `points` until an epoch's moves are these shares of the first's. Returns the epochs."""
    model = build(inputs, means, hessians, points, gradients, rates)
    outputs, size = points.shape[1], len(model.point)
    moves = blank(DEPTH * size).reshape(DEPTH, size, LANES)
    score_change = blank_single(len(means))
    share, first_change, epochs = load(packed(shares), 0), each(0.0), 0
    while epochs < max_epochs:
        latest, change = moves[epochs % DEPTH], each(0.0)
        for k in range(outputs):
            change += _sweep(model, k, latest)
            if outputs > 1:
                _update_other_classes(model, k, latest, score_change)
        if outputs > 1:
            _recentre(model, outputs, latest)
        first_change = first_change if epochs else change
        epochs += 1
        if has_converged(change, first_change, share):
            break
        if epochs % DEPTH == 0:
            _anderson_step(model, outputs, moves, score_change)
    write_back(inputs, model, points)
    return epochs


@routine
def _sweep(model: RowModel, k: int, moves: Floats) -> Lanes:
    """One epoch for one output. Returns its squared moves, weighted by the Hessian's diagonal."""
    columns, point, base = model.columns, model.point, k * (1 + len(model.features))
    residual_change = model.residual_change[k * columns.n_rows :]
    curvatures = model.curvatures[k * columns.n_rows :]
    intercept_gradient, total = load(model.gradients, base), load(model.hessian_diagonal, base)
    change = each(0.0)
    for i in range(columns.n_rows):
        intercept_gradient += widen(load(residual_change, i))
    for c in range(len(model.features)):
        place = base + 1 + c
        if not model.is_working[k, c]:
            store(moves, place, 0.0)
            continue
        old, centre = load(point, place), load(model.centres, place)
        gradient = load(model.gradients, place) + widen(column_dot(columns, c, residual_change))
        diagonal, inverse = load(model.hessian_diagonal, place), load(model.inverses, place)
        l1 = load(model.rates, 0) * model.factors[c, 0]
        new = coordinate_update(old, gradient - centre * intercept_gradient, diagonal, l1, inverse)
        move = new - old
        store(moves, place, move)
        if np.any(move != 0):
            store(point, place, new)
            change += move * move * diagonal
            intercept_gradient += move * (centre * total)
            for entry in range(columns.starts[c], columns.starts[c + 1]):
                i = columns.rows[entry]
                weight = columns.values[entry] * curvature_at(curvatures, i)
                store(residual_change, i, load(residual_change, i) + weight * narrow(move))
    shift = -intercept_gradient / total
    store(moves, base, shift)
    store(point, base, load(point, base) + shift)
    for i in range(columns.n_rows):
        shifted = load(residual_change, i) + curvature_at(curvatures, i) * narrow(shift)
        store(residual_change, i, shifted)
    return change


@routine
def _set_score_change(model: RowModel, k: int, moves: Floats, score_change: Floats) -> None:
    """What these moves add to one output's scores."""
    base, own = k * (1 + len(model.features)), score_change[k * model.columns.n_rows :]
    for i in range(model.columns.n_rows):
        store(own, i, narrow(load(moves, base)))
    for c in range(len(model.features)):
        if np.any(load(moves, base + 1 + c) != 0):
            add_column(model.columns, c, narrow(load(moves, base + 1 + c)), own)


@routine
def _update_other_classes(model: RowModel, k: int, moves: Floats, score_change: Floats) -> None:
    """Apply the softmax Hessian's off-diagonal, −w pₖ pₗ, to the other classes' residuals."""
    n_rows, means, residuals = model.columns.n_rows, model.means, model.residual_change
    _set_score_change(model, k, moves, score_change)
    for i in range(n_rows):
        own = k * n_rows + i
        weighted = load(score_change, own) * load(means, own) * model.weights[i]
        for other in range(i, len(score_change), n_rows):
            if other != own:
                store(residuals, other, load(residuals, other) - load(means, other) * weighted)


@routine
def _recentre(model: RowModel, outputs: int, moves: Floats) -> None:
    """Softmax ignores a shift common to a feature's coefficients: take that of least penalty.

    Between two coefficients, the penalty is least at their mean, moved towards the side that has
    more of them. The best shift is the largest that is not past that point.
    """
    point, width = model.point, 1 + len(model.features)
    for j in range(1, width):
        l1, l2 = _rates(model, j - 1)
        offset, mean = l1 / np.maximum(l2 * outputs, 1e-200), each(0.0)
        for place in range(j, len(point), width):  # without a ridge term, ties go to the least move
            mean += np.where(l2 > 0, load(point, place), 0) * (1 / outputs)
        shift = mean - offset * outputs
        for place in range(j, len(point), width):
            coef, surplus = load(point, place), each(0.0)
            for other in range(j, len(point), width):
                surplus += np.where(coef > load(point, other), -1, 1)
            shift = np.maximum(shift, np.minimum(coef, mean + offset * surplus))
        for place in range(j, len(point), width):
            store(point, place, load(point, place) - shift)
            store(moves, place, load(moves, place) - shift)


@routine
def _anderson_step(model: RowModel, outputs: int, moves: Floats, score_change: Floats) -> None:
    undone, jump = shares_to_undo(moves), moves[0]  # the oldest move is not needed again
    point, residuals, means = model.point, model.residual_change, model.means
    n_rows, width, rise = model.columns.n_rows, 1 + len(model.features), each(0.0)
    for k in range(outputs):
        for j in range(width):
            place = k * width + j
            old = new = load(point, place)
            for epoch in range(1, DEPTH):
                new -= load(undone, epoch) * load(moves[epoch], place)
            if j:
                l1, l2 = _rates(model, j - 1)
                # Under L1, zeros stay zeros and signs do not change.
                new = np.where(l1 > 0, np.where(new * old > 0, new, 0), new)
                # A difference of the penalty's two values would lose the digits of a small move.
                rise += l1 * (abs(new) - abs(old)) + l2 * 0.5 * (new - old) * (new + old)
            rise += (new - old) * load(model.gradients, place)
            store(jump, place, new - old)
        _set_score_change(model, k, jump, score_change)
    for i in range(n_rows):
        mean_change = narrow(0.0)
        for place in range(i, len(means), n_rows):
            mean_change += load(means, place) * load(score_change, place)
        for place in range(i, len(score_change), n_rows):
            change = load(score_change, place)
            product = curvature_at(model.curvatures, place) * change  # with the Hessian
            if outputs > 1:
                product = model.weights[i] * load(means, place) * (change - mean_change)
            rise += widen(change * (load(residuals, place) + 0.5 * product))
            store(score_change, place, product)
    for i in range(len(score_change)):
        store(residuals, i, load(residuals, i) + np.where(rise < 0, load(score_change, i), 0))
    for place in range(len(point)):
        store(point, place, load(point, place) + np.where(rise < 0, load(jump, place), 0))


@routine
def _rates(model: RowModel, c: int) -> tuple[Lanes, Lanes]:
    return load(model.rates, 0) * model.factors[c, 0], load(model.rates, 1) * model.factors[c, 1]
