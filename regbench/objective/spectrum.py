"""Eigenvalues and principal axes of a training set, from a Gram matrix where that is accurate."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from regbench.arrays import Floats
from regbench.objective.path import Path
from regbench.objective.problem import Problem

# A solve through a Gram matrix with this condition number keeps about ten digits.
MAX_CONDITION = 1e6
# The largest matrix that is decomposed only to describe a fit or to place a grid.
MAX_DESCRIBED = 2000
_NULL = 2e-12  # a combination of unit columns that is this short is rounding error


@dataclass(frozen=True)
class Axes:
    """XᵀWX = directions · diag(variances) · directionsᵀ, without its null space."""

    variances: Floats
    directions: Floats  # (features, rank)
    cross: Floats  # directionsᵀ XᵀWy


def is_wide(problem: Problem) -> bool:
    return problem.n_features > problem.n_samples


def smaller_gram(problem: Problem) -> Floats:
    return problem.rows.design.row_gram() if is_wide(problem) else problem.gram


def eigenvalues(problem: Problem) -> Floats:
    """Those of XᵀWX that are not zero, ascending."""
    problem = problem.on(np.flatnonzero(problem.column_sds))
    values = np.linalg.eigvalsh(smaller_gram(problem))
    if problem.n_features >= problem.n_samples:
        values = values[1:]  # centring takes one dimension
    if not len(values) or values[0] * MAX_CONDITION > values[-1]:
        return values
    if problem.is_sparse:
        return values[values > len(values) * np.finfo(float).eps * values[-1]]
    return np.sort(principal_axes(problem).variances)


def gram_product(problem: Problem, vector: Floats) -> Floats:
    """`smaller_gram(problem) @ vector`, without that matrix."""
    design = problem.rows.design
    if is_wide(problem):
        roots = np.sqrt(design.weights)
        return roots * design.times(design.correlate(roots * vector))
    return design.correlate(design.weights * design.times(vector))


def largest_eigenvalue(problem: Problem) -> float:
    size = min(problem.n_samples, problem.n_features)
    if size <= 500 or not problem.column_sds.any():
        return float(np.linalg.eigvalsh(smaller_gram(problem))[-1])
    operator = LinearOperator((size, size), partial(gram_product, problem), dtype=float)
    return float(eigsh(operator, 1, tol=1e-4, rng=0, return_eigenvectors=False)[0])


def principal_axes(problem: Problem, ridge: float = 0.0) -> Axes:
    """Accurate enough for solves to which at least `ridge` is added."""
    values, vectors = np.linalg.eigh(smaller_gram(problem))
    is_doubtful = (values + ridge) * MAX_CONDITION <= values[-1]
    if is_doubtful.any() and not _are_null(problem, vectors[:, is_doubtful]):
        return _axes_of_rows(problem)
    kept = ~is_doubtful & (values > len(values) * np.finfo(float).eps * values[-1])
    values, vectors = values[kept], vectors[:, kept]
    if is_wide(problem):
        rows = problem.rows
        vectors = rows.design.correlate((vectors / np.sqrt(values)).T * np.sqrt(rows.weights)).T
    return Axes(values, vectors, -problem.at_null.gradients[0, 0] @ vectors)


def _are_null(problem: Problem, vectors: Floats) -> bool:
    """Whether X itself sends these eigenvectors to zero, as it does for redundant columns."""
    design, roots, column_sds = (
        problem.rows.design,
        np.sqrt(problem.rows.weights),
        problem.column_sds,
    )
    images: Floats
    if is_wide(problem):
        images = design.correlate(vectors.T * roots)[:, column_sds > 0] / column_sds[column_sds > 0]
    else:  # at unit scale, or a column in small units would pass for rounding error
        basis = np.linalg.qr(vectors * _units(problem)[:, np.newaxis]).Q.T / _units(problem)
        images = design.scores(Path.of(basis[:, np.newaxis]))[:, 0] * roots
    return bool(np.linalg.norm(images, axis=1).max() <= _NULL)


def _units(problem: Problem) -> Floats:
    return np.where(problem.column_sds > 0, problem.column_sds, 1.0)


def _axes_of_rows(problem: Problem) -> Axes:
    """Decompose X itself, which loses half as many digits as its Gram matrix does."""
    rows = problem.rows
    # A triangle with the same singular values as X, built from a few rows at a time.
    step = max(4 * problem.n_features, 4096)
    reduced = np.empty((0, problem.n_features + 1))
    for start in range(0, problem.n_samples, step):
        some = slice(start, start + step)
        block = np.column_stack([rows.design.dense(some), rows.targets[0, some]])
        reduced = np.vstack([reduced, block * np.sqrt(rows.weights[some, np.newaxis])])
        if len(reduced) > reduced.shape[1]:
            reduced = np.asarray(np.linalg.qr(reduced, mode="r"))
    X, y = reduced[:, :-1], reduced[:, -1]
    # The rank is judged at unit scale, or a column in small units would pass for rounding error.
    units = _units(problem)
    left, singular, right = np.linalg.svd(X / units, full_matrices=False)
    kept = singular > 8 * max(X.shape) * np.finfo(float).eps * singular.max(initial=0)
    left, singular, right = left[:, kept], singular[kept], right[kept]
    if not np.allclose(units, 1):
        # Largest columns first: the decomposition of a graded matrix is accurate in that order.
        order = np.argsort(-units)
        scaled = (singular[:, np.newaxis] * right * units)[:, order]
        turn, triangle, pivots = linalg.qr(scaled.T, mode="economic", pivoting=True)
        inner, singular, outer = linalg.svd(triangle, lapack_driver="gesvd")
        left, right = left[:, pivots] @ outer.T, (turn @ inner).T[:, np.argsort(order)]
    return Axes(np.square(singular), right.T, singular * (y @ left))
