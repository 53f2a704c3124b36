"""Coordinate descent on a weighted least-squares model of the loss, for eight λ at once.

`slopes` holds the model's derivative by each row's score, and `curvatures` the second derivative.
The intercept follows every move in closed form, which centres the columns without filling them.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel, routine
from regbench.lanes import (
    LANES,
    Lanes,
    absolute,
    aligned,
    any_above,
    blank,
    each,
    if_above,
    larger,
    load,
    packed,
    store,
    unpack,
)
from regbench.objective.sparse_products import Columns, add_column, column_dot

DEPTH = 6  # epochs between extrapolations
_TINY = 1e-300


class Model(NamedTuple):
    """Arrays of lanes, a row for each row of the data or for each column."""

    slopes: Floats
    curvatures: Floats  # a single row if all are alike
    centres: Floats  # each column's mean, weighted by curvature
    stiffness: Floats  # the second derivative along each centred column
    totals: Floats  # two rows: the sum of the slopes, and of the curvatures
    rates: Floats  # two rows: L1 and L2
    factors: Floats  # plain numbers


@kernel
def descend(
    columns: Columns,
    slopes: Floats,
    curvatures: Floats,
    coefs: Floats,
    rates: Floats,
    factors: Floats,
    units: Floats,
    goals: Floats,
    max_epochs: int,
) -> tuple[Floats, int]:
    """Move `coefs`, one row a λ. Returns the intercepts' moves, and the epochs taken.

    It stops once no move, times the column's unit, is above the goal. `goals` has three columns:
    the least and the greatest share of the first epoch's largest move, and within them, a size.
    """
    model = _model(columns, aligned(slopes), aligned(curvatures), packed(rates), factors)
    current, limits, goal = packed(coefs), packed(goals), each(0.0)
    moves = blank(DEPTH * len(factors)).reshape(DEPTH, len(factors), LANES)
    epochs = 0
    while epochs < max_epochs:
        worst = _sweep(columns, model, units, current, moves[epochs % DEPTH])
        if epochs == 0:
            goal = larger(load(limits, 0) * worst, load(limits, 2))
            goal = if_above(goal, load(limits, 1) * worst, load(limits, 1) * worst, goal)
            goal = larger(goal, load(limits, 2) * each(0.1))
        epochs += 1
        if not any_above(worst, goal):
            break
        if epochs % DEPTH == 0:
            _extrapolate(columns, model, current, moves)
    unpack(current, coefs)
    shifts = np.empty(len(coefs))
    for lane in range(len(coefs)):
        shifts[lane] = -model.totals[0, lane] / model.totals[1, lane]
    return shifts, epochs


@routine
def _curvature(curvatures: Floats, i: int) -> Lanes:
    return load(curvatures, min(np.intp(i), len(curvatures) - 1))


@routine
def _model(
    columns: Columns, slopes: Floats, curvatures: Floats, rates: Floats, factors: Floats
) -> Model:
    centres, stiffness, totals = blank(len(factors)), blank(len(factors)), blank(2)
    slope, total = each(0.0), each(_TINY)
    for i in range(columns.n_rows):
        slope += load(slopes, i)
        total += _curvature(curvatures, i)
    store(totals, 0, slope)
    store(totals, 1, total)
    for j in range(len(factors)):
        first, second = each(0.0), each(0.0)
        for entry in range(columns.starts[j], columns.starts[j + 1]):
            value = each(columns.values[entry])
            first += value * _curvature(curvatures, columns.rows[entry])
            second += value * value * _curvature(curvatures, columns.rows[entry])
        store(centres, j, first / total)
        store(stiffness, j, larger(second - first * first / total, each(1e-12) * second))
    return Model(slopes, curvatures, centres, stiffness, totals, rates, factors)


@routine
def _sweep(columns: Columns, model: Model, units: Floats, coefs: Floats, moves: Floats) -> Lanes:
    """One epoch. Returns the largest move, measured as the gradient that it removed."""
    slopes, zero, worst = model.slopes, each(0.0), each(0.0)
    slope, total = load(model.totals, 0), load(model.totals, 1)
    for j in range(len(coefs)):
        old, centre, stiffness = load(coefs, j), load(model.centres, j), load(model.stiffness, j)
        l1, l2 = load(model.rates, 0), load(model.rates, 1)
        threshold, scale = l1 * each(model.factors[j]), stiffness + l2 * each(model.factors[j])
        pull = stiffness * old - (column_dot(columns, j, slopes) - centre * slope)
        shrunk = larger(pull - threshold, zero) - larger(zero - pull - threshold, zero)
        new = shrunk * (each(1.0) / (scale + each(_TINY)))
        move = new - old
        store(moves, j, move)
        if any_above(absolute(move), zero):
            store(coefs, j, new)
            worst = larger(worst, absolute(move) * scale * each(units[j]))
            slope += move * (centre * total)
            for entry in range(columns.starts[j], columns.starts[j + 1]):
                i = columns.rows[entry]
                weight = each(columns.values[entry]) * _curvature(model.curvatures, i)
                store(slopes, i, load(slopes, i) + weight * move)
    store(model.totals, 0, slope)
    return worst


@routine
def _extrapolate(columns: Columns, model: Model, coefs: Floats, moves: Floats) -> None:
    """Anderson's step: jump to the mix of recent epochs whose moves cancel best, if it helps."""
    undone, jump, changes = _shares_to_undo(moves), blank(len(coefs)), blank(columns.n_rows)
    zero, half, l1, l2 = each(0.0), each(0.5), load(model.rates, 0), load(model.rates, 1)
    rise, drift = zero, zero  # of the objective, and of the sum of the slopes
    for j in range(len(coefs)):
        old = new = load(coefs, j)
        for epoch in range(1, DEPTH):
            new -= load(undone, epoch) * load(moves[epoch], j)
        new = if_above(new * old, zero, new, zero)  # zeros stay zeros, and signs do not change
        store(jump, j, new - old)
        add_column(columns, j, new - old, changes)
        penalty = l1 * (absolute(new) - absolute(old)) + l2 * half * (new - old) * (new + old)
        rise += each(model.factors[j]) * penalty
    for i in range(columns.n_rows):
        pushed = _curvature(model.curvatures, i) * load(changes, i)
        rise += load(changes, i) * (load(model.slopes, i) + half * pushed)
        drift += pushed
        store(changes, i, pushed)
    slope = load(model.totals, 0)
    rise -= drift * (slope + half * drift) / load(model.totals, 1)
    for i in range(columns.n_rows):
        store(model.slopes, i, load(model.slopes, i) + if_above(zero, rise, load(changes, i), zero))
    for j in range(len(coefs)):
        store(coefs, j, load(coefs, j) + if_above(zero, rise, load(jump, j), zero))
    store(model.totals, 0, slope + if_above(zero, rise, drift, zero))


@routine
def _shares_to_undo(moves: Floats) -> Floats:
    """The best mix is the last epoch's point, less these shares of each epoch's move."""
    system, mix = blank(DEPTH * DEPTH), blank(DEPTH)
    for a in range(DEPTH):
        store(mix, a, each(1.0))
        for b in range(a, DEPTH):
            left, right, total = moves[a], moves[b], each(0.0)
            for j in range(len(left)):
                total += load(left, j) * load(right, j)
            store(system, a * DEPTH + b, total * each(1 + 1e-12 * (a == b)))
    for a in range(DEPTH):  # eliminate within the upper triangle, then substitute back
        for b in range(a + 1, DEPTH):
            ratio = load(system, a * DEPTH + b) / load(system, a * DEPTH + a)
            store(mix, b, load(mix, b) - ratio * load(mix, a))
            for c in range(b, DEPTH):
                reduced = load(system, b * DEPTH + c) - ratio * load(system, a * DEPTH + c)
                store(system, b * DEPTH + c, reduced)
    total = each(0.0)
    for a in range(DEPTH - 1, -1, -1):
        rest = load(mix, a)
        for b in range(a + 1, DEPTH):
            rest -= load(system, a * DEPTH + b) * load(mix, b)
        store(mix, a, rest / load(system, a * DEPTH + a))
        total += load(mix, a)
    undone = blank(DEPTH)
    for a in range(1, DEPTH):
        store(undone, a, load(undone, a - 1) + load(mix, a - 1) / total)
    return undone
