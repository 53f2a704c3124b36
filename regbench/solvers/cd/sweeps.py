"""Coordinate descent on a model of the loss that is kept as rows, for eight λ at once.

The intercept follows every move in closed form, which centres the columns without filling them.
"""

from regbench.arrays import Floats
from regbench.compiled import kernel, routine
from regbench.linalg.lanes import (
    LANES,
    Lanes,
    absolute,
    any_above,
    any_nonzero,
    blank,
    blank_single,
    each,
    if_above,
    larger,
    load,
    narrow,
    packed,
    smaller,
    store,
    widen,
)
from regbench.linalg.sparse_products import add_column, column_dot
from regbench.penalties.elastic_net import TIE
from regbench.solvers.cd.anderson import DEPTH, shares_to_undo
from regbench.solvers.cd.row_model import Model, Table, build, curvature_at, write_back


@kernel
def descend(
    table: Table,
    means: Floats,
    points: Floats,
    slopes: Floats,
    rates: Floats,
    shares: Floats,
    max_epochs: int,
) -> int:
    """Move `points` until an epoch's moves are these shares of the first's. Returns the epochs."""
    model = build(table, means, points, slopes, packed(rates))
    outputs, size = points.shape[1], len(model.point)
    moves, gains = blank(DEPTH * size).reshape(DEPTH, size, LANES), blank_single(len(means))
    share, goal, epochs = load(packed(shares), 0), each(0.0), 0
    while epochs < max_epochs:
        latest, total = moves[epochs % DEPTH], each(0.0)
        for k in range(outputs):
            total += _sweep(model, k, latest)
            if outputs > 1:
                _pass_on(model, k, latest, gains)
        if outputs > 1:
            _recentre(model, outputs, latest)
        if epochs == 0:
            goal = share * share * total + each(1e-32)
        epochs += 1
        if not any_above(total, goal):
            break
        if epochs % DEPTH == 0:
            _extrapolate(model, outputs, moves, gains)
    write_back(table, model, points)
    return epochs


@routine
def shrunk(pull: Lanes, threshold: Lanes) -> Lanes:
    threshold = threshold * each(TIE)
    return pull - smaller(threshold, larger(each(0.0) - threshold, pull))


@routine
def _sweep(model: Model, k: int, moves: Floats) -> Lanes:
    """One epoch for one output. Returns the sum of squared moves, weighted by their stiffness."""
    columns, point, base = model.columns, model.point, k * (1 + len(model.features))
    pushes, curvatures = model.pushes[k * columns.n_rows :], model.curvatures[k * columns.n_rows :]
    slope, total, moved = load(model.gradients, base), load(model.stiffness, base), each(0.0)
    for i in range(columns.n_rows):
        slope += widen(load(pushes, i))
    for c in range(len(model.features)):
        place = base + 1 + c
        if not model.may_move[k, c]:
            store(moves, place, each(0.0))
            continue
        old, centre = load(point, place), load(model.centres, place)
        gradient = load(model.gradients, place) + widen(column_dot(columns, c, pushes))
        pull = load(model.stiffness, place) * old - gradient + centre * slope
        threshold = load(model.rates, 0) * each(model.factors[c, 0])
        new = shrunk(pull, threshold) * load(model.yields, place)
        move = new - old
        store(moves, place, move)
        if any_nonzero(move):
            store(point, place, new)
            moved += move * move * load(model.stiffness, place)
            slope += move * (centre * total)
            for entry in range(columns.starts[c], columns.starts[c + 1]):
                i = columns.rows[entry]
                weight = each(columns.values[entry]) * curvature_at(curvatures, i)
                store(pushes, i, load(pushes, i) + weight * narrow(move))
    shift = each(0.0) - slope / total
    store(moves, base, shift)
    store(point, base, load(point, base) + shift)
    for i in range(columns.n_rows):
        store(pushes, i, load(pushes, i) + curvature_at(curvatures, i) * narrow(shift))
    return moved


@routine
def _score(model: Model, k: int, moves: Floats, gains: Floats) -> None:
    """Set what these moves add to one output's scores."""
    base, own = k * (1 + len(model.features)), gains[k * model.columns.n_rows :]
    for i in range(model.columns.n_rows):
        store(own, i, narrow(load(moves, base)))
    for c in range(len(model.features)):
        if any_nonzero(load(moves, base + 1 + c)):
            add_column(model.columns, c, narrow(load(moves, base + 1 + c)), own)


@routine
def _pass_on(model: Model, k: int, moves: Floats, gains: Floats) -> None:
    """What one class gains, the others lose."""
    n_rows, means, pushes = model.columns.n_rows, model.means, model.pushes
    _score(model, k, moves, gains)
    for i in range(n_rows):
        own = k * n_rows + i
        gain = load(gains, own) * load(means, own) * narrow(each(model.weights[i]))
        for other in range(i, len(gains), n_rows):
            if other != own:
                store(pushes, other, load(pushes, other) - load(means, other) * gain)


@routine
def _recentre(model: Model, outputs: int, moves: Floats) -> None:
    """Softmax ignores a shift common to a feature's coefficients: take the cheapest.

    Between two coefficients, the penalty is least at their mean, moved towards the side that has
    more of them. The cheapest shift is the largest that is not past that point.
    """
    zero, point, width = each(0.0), model.point, 1 + len(model.features)
    for j in range(1, width):
        l1 = load(model.rates, 0) * each(model.factors[j - 1, 0])
        l2 = load(model.rates, 1) * each(model.factors[j - 1, 1])
        reach, mean = l1 / larger(l2 * each(outputs), each(1e-200)), zero
        for place in range(j, len(point), width):  # without a ridge term, ties go to the least move
            mean += if_above(l2, zero, load(point, place), zero) * each(1 / outputs)
        shift = mean - reach * each(outputs)
        for place in range(j, len(point), width):
            coef, surplus = load(point, place), zero
            for other in range(j, len(point), width):
                surplus += if_above(coef, load(point, other), each(-1.0), each(1.0))
            shift = larger(shift, smaller(coef, mean + reach * surplus))
        for place in range(j, len(point), width):
            store(point, place, load(point, place) - shift)
            store(moves, place, load(moves, place) - shift)


@routine
def _extrapolate(model: Model, outputs: int, moves: Floats, gains: Floats) -> None:
    """Anderson's step: jump to the mix of recent epochs whose moves cancel best, if it helps."""
    undone, jump = shares_to_undo(moves), moves[0]  # the oldest move is not needed again
    zero, half, point, pushes = each(0.0), each(0.5), model.point, model.pushes
    n_rows, width, rise = model.columns.n_rows, 1 + len(model.features), zero
    for k in range(outputs):
        for j in range(width):
            place = k * width + j
            old = new = load(point, place)
            for epoch in range(1, DEPTH):
                new -= load(undone, epoch) * load(moves[epoch], place)
            if j:
                l1 = load(model.rates, 0) * each(model.factors[j - 1, 0])
                l2 = load(model.rates, 1) * each(model.factors[j - 1, 1])
                # Under L1, zeros stay zeros and signs do not change.
                new = if_above(l1, zero, if_above(new * old, zero, new, zero), new)
                rise += l1 * (absolute(new) - absolute(old)) + l2 * half * (new - old) * (new + old)
            rise += (new - old) * load(model.gradients, place)
            store(jump, place, new - old)
        _score(model, k, jump, gains)
    for i in range(n_rows):
        shared = narrow(zero)
        for place in range(i, len(model.means), n_rows):
            shared += load(model.means, place) * load(gains, place)
        for place in range(i, len(gains), n_rows):
            gain = load(gains, place)
            pushed = curvature_at(model.curvatures, place) * gain
            if outputs > 1:
                pushed = narrow(each(model.weights[i])) * load(model.means, place) * (gain - shared)
            rise += widen(gain * (load(pushes, place) + narrow(half) * pushed))
            store(gains, place, pushed)
    for i in range(len(gains)):
        pushed = if_above(zero, rise, load(gains, i), narrow(zero))
        store(pushes, i, load(pushes, i) + pushed)
    for place in range(len(point)):
        store(point, place, load(point, place) + if_above(zero, rise, load(jump, place), zero))
