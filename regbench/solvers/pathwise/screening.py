"""Follow a path in blocks of λ, each solved on a working set of features.

The working set is the active set, plus the features whose gradients, extrapolated along the path,
come near their KKT bound (a variant of the strong rules). One matrix product then checks a whole
block against all the features, and any that violate the KKT conditions join the set.
"""

from collections.abc import Callable

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.linalg.lane_math import LANES
from regbench.objective.grid import log_grid
from regbench.objective.path import Path
from regbench.penalties.elastic_net import ElasticNet
from regbench.solvers.base import Task
from regbench.solvers.pathwise.warm_start import extrapolated, extrapolated_to_zero, secant_step
from regbench.solvers.pathwise.working_set import NO_FITS, kkt_ratios

_CANDIDATE_RATIO = 0.88  # of the KKT bound. Lower makes larger sets; higher, more blocks redone
_FEWEST_CANDIDATES = 150  # that one round may add; solving for fewer is no quicker
_LONGEST_STEP = 0.7  # the least ratio of one λ to the last. Longer steps spoil the warm starts
_LONGEST_CONCAVE_STEP = 0.9  # longer ones end in poorer local minima
_VIOLATING = 1 + 1e-12


def follow_path(task: Task, solve_block: Callable[[Task], Path], width: int, few: int) -> Path:
    """In blocks of `width`. `solve_block` returns every feature's coefficients.

    Screening up to `few` features would cost more than it saves, and they make one block.
    """
    problem, everything = task.problem, np.arange(task.problem.n_features)
    penalty, last = task.norm_penalty, task.start or problem.null
    at_start = problem.evaluate(last[-1:]) if task.start else problem.at_null
    entries = penalty.lambda_max(at_start.gradients)  # the λ at which each feature would enter
    lambdas = _with_intermediate_lambdas(task, entries[0])
    # Where a ridge term may come to keep more coefficients than rows, a solver may change method.
    size = problem.n_features * problem.loss.outputs
    may_outgrow_rows = penalty.l1 * penalty.l2 > 0 and size > max(2 * few, problem.n_samples)
    blocks: list[Path] = []
    first, working = 0, everything if len(everything) <= few else everything[:0]
    while first < len(lambdas):
        wanted, behind = lambdas[first : first + width], lambdas[max(first - 2, 0) : first]
        if len(working) < len(everything):
            expected = _expected_entries(entries, behind, wanted[-1])
            active = last[-1:].trimmed().support
            working = _enlarged(active, expected, _CANDIDATE_RATIO * wanted[-1])
        if len(working) == len(everything) and not may_outgrow_rows:
            wanted = lambdas[first:]
        first += len(wanted)
        # Under a concave penalty the path jumps, so that its past is no guide.
        block = task.at(
            wanted, _warm_starts(last, behind if penalty.is_convex else behind[:0], wanted[:LANES])
        )
        solved = []
        while True:
            last = solve_block(block.on(working)).within(working)
            if len(working) == len(everything):
                break
            last = last.trimmed()
            gradients = task.certificates.score(block.lambdas, last)[0].gradients
            ratios = _feature_ratios(block, gradients)
            ratios[working] = 0
            if not len(violators := np.flatnonzero(ratios > _VIOLATING)):
                entries = penalty.lambda_max(gradients[-2:])
                break
            # Redo the fits from the first with a violation, but keep two to extrapolate from.
            missed = penalty.on(violators).lambda_max(gradients[:, :, violators]).max(axis=1)
            sound = min(int(np.argmax(missed > block.lambdas)), max(len(last) - 2, 0))
            solved.append(last[:sound])
            working = _enlarged(working, ratios, (1 + _CANDIDATE_RATIO) / 2)
            block = task.at(block.lambdas[sound:], last[sound:])
        blocks += [*solved, last]
    path = Path.joined(blocks)
    return path if len(lambdas) == len(task.lambdas) else path[np.isin(lambdas, task.lambdas)]


def _feature_ratios(task: Task, gradients: Floats) -> Floats:
    """Each feature's largest gradient over its KKT bound, among these fits."""
    if isinstance(penalty := task.penalty, ElasticNet):
        return kkt_ratios(NO_FITS, gradients, penalty.rates(task.lambdas), penalty.factors).max(
            axis=0
        )
    return (penalty.lambda_max(gradients) / (task.lambdas[:, np.newaxis] + 1e-100)).max(axis=0)


def _with_intermediate_lambdas(task: Task, entries: Floats) -> Floats:
    """The task's λ, with more between any that lie far apart or far below the start."""
    top = entries.max(initial=0, where=np.isfinite(entries))
    if not task.has_l1 or top == 0:
        return task.lambdas
    ends = np.append(top, task.lambdas.clip(top * 1e-8, top))
    longest = _LONGEST_STEP if task.penalty.is_convex else _LONGEST_CONCAVE_STEP
    steps = np.ceil(np.log(ends[1:] / ends[:-1]) / np.log(longest)).astype(int)
    more = [log_grid(ends[i], ends[i + 1], steps[i] + 1)[1:-1] for i in np.flatnonzero(steps > 1)]
    return np.sort(np.concatenate([task.lambdas, *more]))[::-1].copy()


def _enlarged(features: Indices, scores: Floats, bar: float) -> Indices:
    """These features, the unpenalised ones, and the best of those that score above the bar."""
    chosen = np.isinf(scores)
    chosen[features] = True
    candidates = np.flatnonzero((scores > bar) & ~chosen)
    room = max(len(features) * 3 // 4, _FEWEST_CANDIDATES)
    if len(candidates) > room:
        least = np.partition(scores[candidates], -room)[-room]
        candidates = candidates[scores[candidates] >= least]  # the features of a group tie
    chosen[candidates] = True
    if np.count_nonzero(chosen) > 0.75 * len(chosen):  # leaving out a few saves less than it costs
        chosen[:] = True
    return np.flatnonzero(chosen)


def _expected_entries(entries: Floats, behind: Floats, lam: float) -> Floats:
    if len(behind) < 2:
        return entries[-1]
    with np.errstate(invalid="ignore"):  # an unpenalised feature's entry is infinite
        expected = extrapolated(entries[-2], entries[-1], secant_step(behind[0], behind[1], lam))
    return np.fmax(np.abs(expected), entries[-1] * lam / behind[1])


def _warm_starts(last: Path, behind: Floats, wanted: Floats) -> Path:
    """Secant extrapolation in λ, from the last two fits."""
    if len(behind) < 2:
        return last[-1:].trimmed()
    steps = secant_step(behind[0], behind[1], wanted[:, np.newaxis])
    coefs = extrapolated_to_zero(last.coefs[-2], last.coefs[-1], steps[:, np.newaxis])
    intercepts = extrapolated(last.intercepts[-2], last.intercepts[-1], steps)
    return Path(last.support, coefs, intercepts).trimmed()
