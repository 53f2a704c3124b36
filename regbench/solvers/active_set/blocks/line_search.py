"""The first minimum of the objective along a direction. A later one might lie higher."""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.penalties.norms import norm_slope
from regbench.solvers.active_set.blocks.moves import Blocks, reach

_FLAT = 1e-3  # of the first slope
_JUST = 1e-9  # short of a kink, or past a knot


@routine
def line_search(
    coef: Floats,
    direction: Floats,
    active: Indices,
    blocks: Blocks,
    l1: float,
    l2: float,
    loss_slope: float,
    loss_curvature: float,
) -> tuple[float, int]:
    """The step, and the place of the coordinate that a kink or bound stops there, or else −1.

    `direction` goes with `active`. Newton's method is safeguarded by bisection, and stops at each
    knot of a concave penalty.
    """
    lines, longest, blocking = _lines(coef, direction, active, blocks, l1)
    low, high, step, first_slope = 0.0, np.inf, 0.0, 0.0
    last = longest * (1 - _JUST)
    for turn in range(40 + 2 * len(lines)):
        slope, curvature, knot = _penalty_along(lines, step, l1, l2, blocks.onset, blocks.concavity)
        slope, curvature = slope + loss_slope + step * loss_curvature, curvature + loss_curvature
        first_slope = first_slope if turn else slope
        if slope < 0 and step == last:
            return longest, blocking
        if abs(slope) <= -_FLAT * first_slope or first_slope >= 0 or high - low < _JUST * low:
            break
        low, high = (step, high) if slope < 0 else (low, step)
        ahead = min(step - slope / curvature if curvature > 0 else np.inf, knot * (1 + _JUST), last)
        if not low < ahead < high:
            ahead = (low + high) / 2
        if ahead == np.inf:
            break
        step = ahead
    return step, -1


@routine
def _lines(
    coef: Floats, direction: Floats, active: Indices, blocks: Blocks, l1: float
) -> tuple[Floats, float, int]:
    """For each penalised block: its factor, its speed, and when and how near it passes zero."""
    lines, count, i, longest, blocking = np.empty((len(active), 4)), 0, 0, np.inf, -1
    while i < len(active):
        first = active[i]
        size = blocks.edges[blocks.owners[first] + 1] - first
        squares = overlap = distance = 0.0
        for k in range(size):
            squares += direction[i + k] ** 2
            overlap += direction[i + k] * coef[first + k]
        if squares and size == 1:
            room = (reach(coef[first], direction[i], blocks, first, l1) - coef[first]) / direction[
                i
            ]
            longest, blocking = (room, i) if room < longest else (longest, blocking)
        if squares and blocks.factors[first]:
            when = -overlap / squares
            for k in range(size if size > 1 else 0):
                distance += (coef[first + k] + when * direction[i + k]) ** 2
            lines[count, 0], lines[count, 1] = blocks.factors[first], np.sqrt(squares)
            lines[count, 2], lines[count, 3], count = when, distance, count + 1
        i += size
    return lines[:count], longest, blocking


@routine
def _penalty_along(
    lines: Floats, step: float, l1: float, l2: float, onset: float, concavity: float
) -> tuple[float, float, float]:
    """Its first and second derivatives at this step, and the step of its next knot."""
    slope, curvature, knot = 0.0, 0.0, np.inf
    for i in range(len(lines)):
        factor, speed, along = lines[i, 0], lines[i, 1], lines[i, 1] * (step - lines[i, 2])
        norm = np.sqrt(along * along + lines[i, 3]) + 1e-300
        growth, own = (
            speed * along / norm,
            norm_slope(norm, l1 * factor, l2 * factor, onset, concavity),
        )
        slope += own * growth
        curvature += l2 * factor * speed**2 + own * speed**2 * (lines[i, 3] / norm / norm) / norm
        if concavity:
            start, end = onset * l1 * factor, (onset + 1 / concavity) * l1 * factor
            curvature -= concavity * speed**2 * (start < norm < end)
            for wait in (start - norm) / growth, (end - norm) / growth:
                knot = min(knot, step + wait) if wait > 0 else knot
    return slope, curvature, knot
