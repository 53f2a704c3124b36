"""The automatic values of λ, largest first."""

from collections.abc import Callable

import numpy as np

from regbench.arrays import Floats
from regbench.objective.problem import Problem
from regbench.objective.spectrum import MAX_DESCRIBED, eigenvalues, is_wide
from regbench.penalties.base import Penalty

GRID_SIZE = 100
RIDGE_MARGIN = 100  # λ this far outside the eigenvalues changes a ridge fit by 1%


def log_grid(top: float, bottom: float, size: int = GRID_SIZE) -> Floats:
    return top * (bottom / top) ** np.linspace(0, 1, size)


@np.errstate(divide="ignore", invalid="ignore")  # a factor of 0
def lambda_grid(
    problem: Problem, penalty: Penalty, gradient: Callable[[], Floats], is_redundant: bool = False
) -> Floats:
    """From λmax down. `gradient` gives that of the fit with no penalised feature, if need be.

    Features that a recipe makes redundant on purpose have small eigenvalues that mean nothing.
    """
    # No gradient could be larger than this, of either sign.
    bounds = np.tile(problem.gradient_scale * problem.column_sds, (problem.loss.outputs, 1))
    ceilings = np.fmax(penalty.lambda_max(bounds), penalty.lambda_max(-bounds))
    if not np.isfinite(ceilings).any():
        return _short_ridge_grid(problem) if is_redundant else _ridge_grid(problem, penalty)
    entries = np.asarray(penalty.lambda_max(gradient()), float)
    top = entries.max(initial=0, where=np.isfinite(entries))
    if not (entries > 1e-12 * ceilings).any():  # no feature correlates at all: any range will do
        top = ceilings.max(initial=0, where=np.isfinite(ceilings)) or 1.0
    return log_grid(top, top * (1e-2 if is_wide(problem) else 1e-3))


def _short_ridge_grid(problem: Problem) -> Floats:
    """From the eigenvalues' sum to far below their mean."""
    trace = problem.curvature * np.square(problem.column_sds).sum() or 1.0
    return log_grid(trace, trace / problem.n_features / RIDGE_MARGIN, GRID_SIZE // 2)


def _ridge_grid(problem: Problem, penalty: Penalty) -> Floats:
    """Across the eigenvalues, which is where λ acts."""
    penalised = np.flatnonzero((penalty.factors > 0) & (problem.column_sds > 0))
    if not len(penalised):
        return log_grid(1, 1e-3)
    curvature, factors = problem.curvature, penalty.factors[penalised]
    problem = problem.on(penalised)
    size = min(problem.n_samples, problem.n_features)
    if size <= MAX_DESCRIBED:
        values = eigenvalues(problem)
        # Smaller eigenvalues come from columns that differ by little more than rounding.
        high, low = (
            values[-1],
            max(values[0], 1e-12 * values[-1], 1e-8 * problem.column_sds.min() ** 2),
        )
    else:  # their sum bounds the largest, and their mean stands in for the smallest
        high = np.square(problem.column_sds).sum()
        low = high / size
    return log_grid(
        curvature * high * RIDGE_MARGIN / factors.min(),
        curvature * low / RIDGE_MARGIN / factors.max(),
    )


def next_decade(lambdas: Floats) -> Floats:
    """A grid's continuation, at its own spacing, down to a tenth of its end."""
    step = np.log10(lambdas[-2] / lambdas[-1])
    return log_grid(lambdas[-1], lambdas[-1] / 10, max(round(1 / step), 1) + 1)[1:]
