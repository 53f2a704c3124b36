"""Moves of single blocks, into the active set and out of it."""

from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg.dense import add_multiple, dot
from regbench.penalties.norms import least_subgradient, norm_slope
from regbench.solvers.pathwise.warm_start import extrapolated


class Blocks(NamedTuple):
    """Only a block of one coordinate has bounds, a ridge term or a concave penalty."""

    edges: Indices
    # For each coordinate.
    owners: Indices
    factors: Floats
    lower: Floats
    upper: Floats
    units: Floats  # which make its KKT violation that of a column of unit variance
    onset: float
    concavity: float


@routine
def block_norm(values: Floats, first: int, end: int) -> float:
    return np.sqrt(dot(values[first:end], values[first:end]))


@routine
def set_subgradients(
    out: Floats,
    violations: Floats,
    coef: Floats,
    gradient: Floats,
    blocks: Blocks,
    l1: float,
    l2: float,
) -> None:
    """The objective's least subgradient, and each block's KKT violation."""
    edges, factors, lower, upper, units = (
        blocks.edges,
        blocks.factors,
        blocks.lower,
        blocks.upper,
        blocks.units,
    )
    for block in range(len(violations)):
        first, end = edges[block], edges[block + 1]
        own_l1, own_l2 = l1 * factors[first], l2 * factors[first]
        if end == first + 1:
            slope = norm_slope(abs(coef[first]), own_l1, own_l2, blocks.onset, blocks.concavity)
            out[first] = least_subgradient(
                coef[first], gradient[first], slope, lower[first], upper[first]
            )
            violations[block] = abs(out[first]) * units[first]
            continue
        squares = pull = worst = 0.0
        for j in range(first, end):
            squares, pull = squares + coef[j] ** 2, pull + gradient[j] ** 2
        share = 1.0 if squares else max(1 - own_l1 / (np.sqrt(pull) + 1e-300), 0.0)
        rate = own_l1 / np.sqrt(squares) if squares else 0.0
        for j in range(first, end):
            out[j] = share * gradient[j] + rate * coef[j]
            worst = max(worst, abs(out[j]) * units[j])
        violations[block] = worst


@routine
def is_free(coef: Floats, blocks: Blocks, block: int, l1: float) -> bool:
    """Whether the objective is smooth in the block: it is at no kink and on no bound."""
    first, end = blocks.edges[block], blocks.edges[block + 1]
    if end > first + 1:
        return block_norm(coef, first, end) > 0
    is_at_kink = coef[first] == 0 and l1 * blocks.factors[first] > 0
    is_inside = blocks.lower[first] < coef[first] < blocks.upper[first]
    return is_inside and not is_at_kink and blocks.units[first] > 0


@routine
def reach(value: float, direction: float, blocks: Blocks, j: int, l1: float) -> float:
    """The bound or kink that a single coordinate meets first."""
    if value * direction < 0 and l1 * blocks.factors[j] > 0:
        return min(blocks.upper[j], 0.0) if direction > 0 else max(blocks.lower[j], 0.0)
    return blocks.upper[j] if direction > 0 else blocks.lower[j]


@routine
def _quadratic_form(hessian: Floats, values: Floats, first: int, end: int) -> float:
    total = 0.0
    for j in range(first, end):
        total += values[j] * dot(hessian[j, first:end], values[first:end])
    return total


@routine
def enter(
    hessian: Floats,
    coef: Floats,
    gradient: Floats,
    subgradient: Floats,
    blocks: Blocks,
    block: int,
    l1: float,
    l2: float,
) -> None:
    """A steepest descent step, of the length that would be exact with no concavity."""
    first, end = blocks.edges[block], blocks.edges[block + 1]
    length = block_norm(subgradient, first, end) ** 2
    step = length / (
        _quadratic_form(hessian, subgradient, first, end)
        + l2 * blocks.factors[first] * length
        + 1e-300
    )
    for j in range(first, end):
        new = coef[j] - step * subgradient[j]
        stop = reach(coef[j], -subgradient[j], blocks, j, l1)
        new = min(new, stop) if subgradient[j] < 0 else max(new, stop)
        add_multiple(gradient, new - coef[j], hessian[j])
        coef[j] = new


@routine
def leave_if_no_worse(
    hessian: Floats, coef: Floats, gradient: Floats, blocks: Blocks, block: int, l1: float
) -> bool:
    """Set a group to zero. A line search passes close by that kink, but never meets it."""
    first, end = blocks.edges[block], blocks.edges[block + 1]
    if end == first + 1:
        return False
    gain = l1 * blocks.factors[first] * block_norm(coef, first, end)
    gain += dot(gradient[first:end], coef[first:end])
    if gain < 0 or gain < _quadratic_form(hessian, coef, first, end) / 2:
        return False
    for j in range(first, end):
        add_multiple(gradient, -coef[j], hessian[j])
        coef[j] = 0.0
    return True


@routine
def extrapolate(coef: Floats, before: Floats, blocks: Blocks, step: float) -> None:
    """A warm start for groups, whose path is curved. One that would turn about stays put."""
    for block in range(len(blocks.edges) - 1):
        first, end = blocks.edges[block], blocks.edges[block + 1]
        squares = dot(coef[first:end], coef[first:end])
        if extrapolated(dot(before[first:end], coef[first:end]), squares, step) > 0:
            for j in range(first, end):
                coef[j] = extrapolated(before[j], coef[j], step)


@routine
def add_curvature(
    metric: Floats, hessian: Floats, coef: Floats, blocks: Blocks, block: int, l1: float, l2: float
) -> None:
    """Set the block of `metric` to the Hessian of the loss and of the penalty's convex part."""
    first, end = blocks.edges[block], blocks.edges[block + 1]
    norm, factor = block_norm(coef, first, end), blocks.factors[first]
    across = l1 * factor / norm if end > first + 1 else 0.0
    for i in range(first, end):
        for j in range(first, end):
            turning = across * ((i == j) - coef[i] / norm * coef[j] / norm) if across else 0.0
            metric[i, j] = hessian[i, j] + turning + (i == j) * l2 * factor
