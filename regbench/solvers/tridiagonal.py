"""Ridge for every λ from one reduction to tridiagonal form, A = Q T Qᵀ.

Then (A + λ)⁻¹ b = Q (T + λ)⁻¹ Qᵀ b, and a tridiagonal solve costs next to nothing. The reduction is
the first third of an eigendecomposition, and all that ridge needs of it.
"""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.compiled import kernel
from regbench.linalg import lapack
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.objective.spectrum import gram_product, is_wide, smaller_gram
from regbench.solvers.base import Needs, Solver, Task, closed_form_refusal
from regbench.solvers.svd.plain_ridge import solve_as_plain_ridge

_MAX_SPARSE_GRAM = 1000  # past this size, Lanczos steps cost less than a dense reduction
_MAX_LANCZOS_STEPS = 5000


@dataclass(frozen=True)
class Tridiagonal(Solver):
    name = "tridiagonal"
    is_exact = True

    def refusal(self, needs: Needs) -> str | None:
        return closed_form_refusal(needs)

    def solve(self, task: Task) -> Path:
        return solve_as_plain_ridge(task, _solve)


def _solve(task: Task) -> Path:
    """With more features than rows, β = Xᵀ (XXᵀ + λ)⁻¹ y is the smaller system."""
    problem = task.problem
    if is_wide(problem):
        right = problem.rows.targets[0] * np.sqrt(problem.rows.weights)
    else:
        right = -problem.at_null.gradients[0, 0]
    # A singular system has no solution at λ = 0. Just above, it has that of least norm.
    ridges = task.ridges.clip(min=1e-13 * np.square(problem.column_sds).max())
    if problem.is_sparse and len(right) > _MAX_SPARSE_GRAM:
        solutions = _by_lanczos(problem, right, ridges, task.tol)
    else:
        solutions = _by_reflections(smaller_gram(problem), right, ridges)
    if is_wide(problem):
        solutions = problem.rows.design.correlate(solutions * np.sqrt(problem.rows.weights))
    return Path.of(solutions[:, np.newaxis])


def _by_reflections(gram: Floats, right: Floats, ridges: Floats) -> Floats:
    """Reduce the matrix bordered by `right`, which makes Qᵀ right the first unit vector."""
    size = len(right)
    bordered = np.zeros((size + 1, size + 1), order="F")
    bordered[1:, 0], bordered[1:, 1:] = right, gram.T
    order, fits = size + 1, len(ridges)
    (diagonal, off, scales), work = np.zeros((3, order)), np.empty(64 * (order + fits + 65))
    lapack.call("dsytrd", b"L", order, bordered, order, diagonal, off, scales, work, len(work))
    solutions = _shifted_solves(diagonal[1:], off[1:], ridges) * off[0]
    reflections = bordered[1:], order, scales
    lapack.call(
        "dormqr", b"L", b"N", size, fits, size, *reflections, solutions, size, work, len(work)
    )
    return solutions


def _by_lanczos(problem: Problem, right: Floats, ridges: Floats, tol: float) -> Floats:
    """Build only as much of Q as the smallest λ needs, from products with a sparse X."""
    norm = np.linalg.norm(right) or 1.0
    basis, diagonal, off = [right / norm], list[float](), list[float]()
    residual, pivot = 1.0, np.inf
    while residual > tol * 1e-2 and len(basis) <= _MAX_LANCZOS_STEPS:
        last = off[-1] if off else 0.0
        vector = gram_product(problem, basis[-1]) - last * basis[max(len(basis) - 2, 0)]
        diagonal.append(float(vector @ basis[-1]))
        vector -= diagonal[-1] * basis[-1]
        off.append(float(np.linalg.norm(vector)))
        basis.append(vector / (off[-1] or 1.0))
        pivot = diagonal[-1] + ridges[-1] - last**2 / pivot
        residual *= off[-1] / pivot
    reduced = _shifted_solves(np.array(diagonal), np.array(off[:-1]), ridges) * norm
    pieces = range(0, len(diagonal), 64)  # stacking the whole basis would double the memory
    basis.pop()
    return sum(reduced[:, i : i + 64] @ np.array(basis[i : i + 64]) for i in pieces)  # type: ignore[return-value]


@kernel
def _shifted_solves(diagonal: Floats, off: Floats, ridges: Floats) -> Floats:
    """The first column of (T + λ)⁻¹ for each λ, by elimination from the last row up."""
    size = len(diagonal)
    solutions = np.empty((len(ridges), size))
    for fit in range(len(ridges)):
        solution, pivot = solutions[fit], diagonal[-1] + ridges[fit]
        for i in range(size - 1, 0, -1):
            solution[i] = -off[i - 1] / pivot
            pivot = diagonal[i - 1] + ridges[fit] + off[i - 1] * solution[i]
        solution[0] = 1 / pivot
        for i in range(1, size):
            solution[i] *= solution[i - 1]
            if abs(solution[i]) < 1e-100 * solution[0]:  # subnormal numbers are slow
                solution[i] = 0.0
    return solutions


SOLVER = Tridiagonal
