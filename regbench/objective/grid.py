"""The automatic values of λ, largest first."""

import numpy as np

from regbench.arrays import Floats
from regbench.objective.problem import Problem
from regbench.objective.spectrum import MAX_DESCRIBED, eigenvalues, is_wide
from regbench.penalties.elastic_net import Penalty

GRID_SIZE = 100
RIDGE_MARGIN = 100  # λ this far outside the eigenvalues changes a ridge fit by 1%


def log_grid(top: float, bottom: float, size: int = GRID_SIZE) -> Floats:
    return top * (bottom / top) ** np.linspace(0, 1, size)


def lasso_grid(problem: Problem, penalty: Penalty, gradients: Floats) -> Floats:
    """From λmax down, given the gradients of the fit that has no penalised feature."""
    entries = penalty.entry_lambdas(gradients)
    top = entries.max(initial=0, where=np.isfinite(entries))
    # No feature could correlate more than this. If none correlates at all, any range will do.
    ceilings = penalty.entry_lambdas(problem.scale * problem.spreads[np.newaxis])
    if not (entries > 1e-12 * ceilings).any():
        top = ceilings.max(initial=0, where=np.isfinite(ceilings)) or 1.0
    return log_grid(top, top * (1e-2 if is_wide(problem) else 1e-3))


def ridge_grid(problem: Problem, penalty: Penalty) -> Floats:
    """Across the eigenvalues, which is where λ acts."""
    penalised = np.flatnonzero((penalty.factors > 0) & (problem.spreads > 0))
    if not len(penalised):
        return log_grid(1, 1e-3)
    problem, factors = problem.on(penalised), penalty.factors[penalised]
    size = min(problem.n_samples, problem.n_features)
    if size <= MAX_DESCRIBED:
        values = eigenvalues(problem)
        # Smaller eigenvalues come from columns that differ by little more than rounding.
        high, low = (
            values[-1],
            max(values[0], 1e-12 * values[-1], 1e-8 * problem.spreads.min() ** 2),
        )
    else:  # their sum bounds the largest, and their mean stands in for the smallest
        high = np.square(problem.spreads).sum()
        low = high / size
    curvature = problem.loss.max_curvature
    return log_grid(
        curvature * high * RIDGE_MARGIN / factors.min(),
        curvature * low / RIDGE_MARGIN / factors.max(),
    )


def next_decade(lambdas: Floats) -> Floats:
    """A grid's continuation, at its own spacing, down to a tenth of its end."""
    step = np.log10(lambdas[-2] / lambdas[-1])
    return log_grid(lambdas[-1], lambdas[-1] / 10, max(round(1 / step), 1) + 1)[1:]
