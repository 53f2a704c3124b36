"""Follow a path in blocks of λ, each solved on the few features that can matter to it.

One matrix product then checks a whole block against all the features, at a fraction of the cost
of checking each λ alone.
"""

from collections.abc import Callable

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel
from regbench.linalg.lanes import LANES
from regbench.objective.grid import log_grid
from regbench.objective.path import Path
from regbench.solvers.base import Task

_NEAR = 0.88  # a feature is a candidate if it seems set to enter at this share of λ
_FEWEST_CANDIDATES = 150
_LONGEST_STRIDE = 0.7  # between one λ and the next, so that warm starts stay warm


def follow_path(task: Task, solve_block: Callable[[Task], Path], width: int, few: int) -> Path:
    """In blocks of `width`. `solve_block` returns every feature's coefficients.

    Screening up to `few` features would cost more than it saves, and they make one block.
    """
    problem, everything = task.problem, np.arange(task.problem.n_features)
    penalty, last = task.penalty, task.start or problem.null
    at_start = problem.evaluate(last[-1:]) if task.start else problem.at_null
    entries = penalty.entry_lambdas(at_start.gradients)
    lambdas = _with_stepping_stones(task, entries[0])
    # Where a ridge term may come to keep more coefficients than rows, a solver may change method.
    size = problem.n_features * problem.loss.outputs
    may_crowd = penalty.l1 * penalty.l2 > 0 and size > max(2 * few, problem.n_samples)
    blocks: list[Path] = []
    first, working = 0, everything if len(everything) <= few else everything[:0]
    while first < len(lambdas):
        wanted, behind = lambdas[first : first + width], lambdas[max(first - 2, 0) : first]
        if len(working) < len(everything):
            expected = _extrapolated_entries(entries, behind, wanted[-1])
            working = _enlarged(last[-1:].trimmed().support, expected, _NEAR * wanted[-1])
        if len(working) == len(everything) and not may_crowd:
            wanted = lambdas[first:]
        first += len(wanted)
        block = task.at(wanted, _extrapolated(last, behind, wanted[:LANES]))
        solved = []
        while True:
            last = solve_block(block.on(working)).within(working)
            if len(working) == len(everything):
                break
            last = last.trimmed()
            gradients = task.ledger.score(block.lambdas, last)[0].gradients
            urges = np.zeros(len(everything))
            failed = _check(gradients, block.lambdas * penalty.l1, penalty.factors, working, urges)
            if failed == len(last):
                entries = penalty.entry_lambdas(gradients[-2:])
                break
            # Redo the fits from the first that left a feature out, but keep two to go on from.
            sound = min(failed, max(len(last) - 2, 0))
            solved.append(last[:sound])
            working = _enlarged(working, urges, (1 + _NEAR) / 2)
            block = task.at(block.lambdas[sound:], last[sound:])
        blocks += [*solved, last]
    path = Path.joined(blocks)
    return path if len(lambdas) == len(task.lambdas) else path[np.isin(lambdas, task.lambdas)]


@kernel
def _check(
    gradients: Floats, l1_rates: Floats, factors: Floats, working: Indices, urges: Floats
) -> int:
    """The first fit where an outsider's gradient passes its penalty. `urges` get the ratios."""
    units, failed = np.empty(len(factors)), len(gradients)
    for j in range(len(factors)):
        units[j] = 1 / max(factors[j], 1e-100)
    for j in working:
        units[j] = 0.0
    for fit in range(len(gradients)):
        unit, count = 1 / max(l1_rates[fit], 1e-100), 0
        for k in range(gradients.shape[1]):
            for j in range(len(factors)):
                urge = abs(gradients[fit, k, j]) * units[j] * unit
                urges[j] = max(urge, urges[j])
                count += urge > 1 + 1e-12
        if count:
            failed = min(failed, fit)
    return failed


def _with_stepping_stones(task: Task, entries: Floats) -> Floats:
    """The task's λ, with more between any that lie far apart or far below the start."""
    top = entries.max(initial=0, where=np.isfinite(entries))
    if task.is_smooth or top == 0:
        return task.lambdas
    ends = np.append(top, task.lambdas.clip(top * 1e-8, top))
    strides = np.ceil(np.log(ends[1:] / ends[:-1]) / np.log(_LONGEST_STRIDE)).astype(int)
    stones = [
        log_grid(ends[i], ends[i + 1], strides[i] + 1)[1:-1] for i in np.flatnonzero(strides > 1)
    ]
    return np.sort(np.concatenate([task.lambdas, *stones]))[::-1].copy()


def _enlarged(features: Indices, scores: Floats, bar: float) -> Indices:
    """These features, the unpenalised ones, and a fair number of those that score above the bar."""
    chosen = np.isinf(scores)
    chosen[features] = True
    candidates = np.flatnonzero((scores > bar) & ~chosen)
    room = max(len(features) * 3 // 4, _FEWEST_CANDIDATES)
    if len(candidates) > room:
        candidates = candidates[np.argpartition(-scores[candidates], room)[:room]]
    chosen[candidates] = True
    if np.count_nonzero(chosen) > 0.75 * len(chosen):  # leaving out a few saves less than it costs
        chosen[:] = True
    return np.flatnonzero(chosen)


def _reach(behind: Floats, ahead: Floats | float) -> Floats | float:
    """How many of the last strides lie between the last λ and those ahead."""
    return (behind[1] - ahead) / (behind[0] - behind[1])


def _extrapolated_entries(entries: Floats, behind: Floats, lam: float) -> Floats:
    if len(behind) < 2:
        return entries[-1]
    with np.errstate(invalid="ignore"):  # an unpenalised feature's entry is infinite
        expected = entries[-1] + _reach(behind, lam) * (entries[-1] - entries[-2])
    return np.fmax(np.abs(expected), entries[-1] * lam / behind[1])


def _extrapolated(last: Path, behind: Floats, wanted: Floats) -> Path:
    """Guesses along the line through the last two fits. No coefficient crosses zero."""
    if len(behind) < 2:
        return last[-1:].trimmed()
    guesses = last[-1:].towards(last[-2:-1], -_reach(behind, wanted))
    guesses.coefs[guesses.coefs * last.coefs[-1] <= 0] = 0
    return guesses.trimmed()
