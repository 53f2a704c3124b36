"""Cox's partial likelihood and its gradient, for eight fits at once.

Under Efron's rule, the k-th of d tied events has lost k/d of each of them from its risk set.
"""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel_on_demand
from regbench.linalg.lane_math import LANES
from regbench.linalg.lanes import blank, each, load, store
from regbench.losses.risk_sets import RiskSets


class Likelihood(NamedTuple):
    """Fits are in lanes, on the last axis."""

    sums: Floats  # two rows: the loss, less that of a perfect fit, and its dual curvature
    risks: Floats  # of each row, over the highest
    expected: Floats  # each row's expected events. Less those seen, they are the gradient
    hazards: Floats  # each time's step in the cumulative hazard of a risk of 1


def likelihood(sets: RiskSets, scores: Floats) -> Likelihood:
    """From scores of shape (rows, LANES), or from those of one fit."""
    scores = scores if scores.ndim > 1 else scores[:, np.newaxis].repeat(LANES, axis=1)
    sizes = 2, len(scores), len(scores), len(sets.starts)
    found = Likelihood(*(np.empty((size, LANES)) for size in sizes))
    _fill(sets, np.ascontiguousarray(scores), found)
    found.sums[0] = np.nan_to_num(found.sums[0] - sets.saturated, nan=np.inf, posinf=np.inf)
    return found


@kernel_on_demand
def _fill(sets: RiskSets, scores: Floats, out: Likelihood) -> None:
    """The dual curvature sums each event's χ² distance from its shares of the risk to the truth."""
    order, weights, starts, ends = sets.order, sets.weights, sets.starts, sets.ends
    risks, expected, hazards, missed = out.risks, out.expected, out.hazards, blank(len(starts))
    top = load(scores, 0)
    for i in range(len(order)):
        top = np.maximum(top, load(scores, i))
    for i in range(len(order)):
        store(risks, i, np.exp(load(scores, i) - top))

    survivors = loss = dual_curvature = each(0.0)
    for time in range(len(starts)):
        for place in range(ends[time - 1] if time else 0, starts[time]):
            survivors += weights[place] * load(risks, order[place])
        tied = inverses = hazard = lost = each(0.0)
        for place in range(starts[time], ends[time]):
            tied += weights[place] * load(risks, order[place])
            inverses += weights[place] / load(risks, order[place])
            loss -= weights[place] * (load(scores, order[place]) - top)
        size, total = ends[time] - starts[time], sets.totals[time]
        for k in range(size):
            at_risk = survivors + tied * (1 - k / size)
            loss += total / size * np.log(at_risk)
            hazard += total / size / at_risk
            lost += total * k / size**2 / at_risk
            dual_curvature += at_risk * inverses * (1 / ((size - k) * total))
        store(hazards, time, hazard)
        store(missed, time, lost)
        survivors += tied
    store(out.sums, 0, loss)
    store(out.sums, 1, dual_curvature)

    cumulative, time = each(0.0), len(starts) - 1
    for place in range(len(order) - 1, -1, -1):
        if time >= 0 and place < ends[time]:
            cumulative, time = cumulative + load(hazards, time), time - 1
        is_event = time + 1 < len(starts) and place >= starts[time + 1]
        own = cumulative - load(missed, time + 1) if is_event else cumulative
        store(expected, order[place], load(risks, order[place]) * own)
