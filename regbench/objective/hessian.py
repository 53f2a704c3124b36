"""The second derivatives of the mean loss."""

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel
from regbench.linalg.sparse_products import scaled_gram
from regbench.objective.cox_problem import CoxProblem
from regbench.objective.problem import RowProblem

_CHUNK_ROWS = 512  # weighted rows are built a few at a time, and multiplied while in the cache


def loss_hessian(
    problem: RowProblem, means: Floats, chosen: NDArray[np.bool_], single: bool = False
) -> Floats:
    """At one fit's predicted means. `chosen` marks, for each output, its intercept and features.

    `single` asks for single precision.
    """
    outputs, columns = np.nonzero(chosen)
    edges = np.searchsorted(outputs, np.arange(len(chosen) + 1))
    hessian = np.zeros((len(columns), len(columns)))
    if len(chosen) > 1:
        hessian -= _gram(problem, means * np.sqrt(problem.weights), edges, columns, single)
    roots = np.sqrt(problem.curvatures(means) * problem.weights)
    for k in range(len(chosen)):
        own = slice(edges[k], edges[k + 1])
        ends = edges[k : k + 2] - edges[k]
        hessian[own, own] = _gram(problem, roots[k : k + 1], ends, columns[own], single)
    if isinstance(problem, CoxProblem):
        hessian[1:, 1:] -= problem.risk_set_term(means, chosen[0, 1:], roughly=single)
        hessian[0, 1:] = hessian[1:, 0] = 0  # which keeps the idle intercept where it is
    # Softmax scores can all shift together at no cost. Damping keeps that direction regular.
    hessian.flat[:: len(hessian) + 1] *= 1 + (3e-5 if single else 1e-11)
    return hessian


def _gram(
    problem: RowProblem, scales: Floats, edges: Indices, columns: Indices, single: bool
) -> Floats:
    """ZᵀZ, where Z has these columns of [1, X], those from each edge on times a row of `scales`."""
    X = problem.design.matrix
    if not isinstance(X, np.ndarray):
        return _sparse_gram(problem, scales, edges, columns)
    scales, gram = np.ascontiguousarray(scales), np.zeros((len(columns), len(columns)))
    size = max(_CHUNK_ROWS, 2 * len(columns), 2**16 // len(columns))
    buffer = np.empty((min(size, len(X)), len(columns)), np.float32 if single else float)
    for first in range(0, len(X), size):
        Z = buffer[: len(X) - first]
        _fill(Z, X, first, scales, edges, columns - 1)
        gram += Z.T @ Z
    return gram


def _sparse_gram(problem: RowProblem, scales: Floats, edges: Indices, columns: Indices) -> Floats:
    design, outputs = problem.design, np.arange(len(scales)).repeat(np.diff(edges))
    places = np.full((len(scales), 1 + problem.n_features), -1)
    places[outputs, columns] = np.arange(len(columns))
    gram = scaled_gram(design.by_rows, np.ascontiguousarray(scales), places, len(columns))
    # Centre each column, by taking off its mean times the column of ones that leads its piece.
    means, ones = np.append(0, design.column_means)[columns], edges[outputs]
    gram -= means[:, np.newaxis] * gram[ones]
    gram -= means * gram[:, ones]
    return gram


@kernel
def _fill(
    Z: Floats, X: Floats, first: int, scales: Floats, edges: Indices, features: Indices
) -> None:
    for i in range(len(Z)):
        for k in range(len(scales)):
            scale = scales[k, first + i]
            scale = scale if scale > 1e-15 else 0.0  # subnormal products are slow
            Z[i, edges[k]] = scale
            for place in range(np.uint64(edges[k] + 1), np.uint64(edges[k + 1])):
                Z[i, place] = scale * X[first + i, np.uint64(features[place])]
