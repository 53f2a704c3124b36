"""The second derivatives of the mean loss."""

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats
from regbench.objective.problem import RowProblem


def loss_hessian(problem: RowProblem, means: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """At one fit's predicted means. `chosen` marks, for each output, its intercept and features."""
    designs = [problem.design.columns(np.flatnonzero(mask[1:])) for mask in chosen]
    edges = np.append(0, chosen.sum(axis=1).cumsum())
    curvatures = problem.loss.curvature(means)
    hessian = np.empty((edges[-1], edges[-1]))
    for k, design in enumerate(designs):
        for other in range(k + 1):
            weights = problem.weights * (curvatures[k] if other == k else -means[k] * means[other])
            own, theirs = slice(*edges[k : k + 2]), slice(*edges[other : other + 2])
            block = hessian[own, theirs]
            block[0, 0] = weights.sum()
            block[0, 1:], block[1:, 0] = (
                designs[other].correlate(weights),
                design.correlate(weights),
            )
            block[1:, 1:] = design.gram(weights, None if other == k else designs[other])
            hessian[theirs, own] = block.T
    # Softmax scores can all shift together at no cost. A little damping keeps steps out of there.
    hessian[np.diag_indices_from(hessian)] *= 1 + 1e-10
    return hessian
