"""Ridge's closed form (XᵀX + nλA)⁻¹Xᵀy, one factorisation for each λ.

A is the identity with a zero for the intercept. Centring the columns spares the intercept in the
same way, and dividing by n leaves (covariance + λ diag(factors))⁻¹ × the covariance with y.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from regbench.objective.path import Path
from regbench.objective.spectrum import MAX_CONDITION
from regbench.solvers.base import Needs, Solver, Task, closed_form_refusal
from regbench.solvers.svd import Svd


@dataclass(frozen=True)
class Cholesky(Solver):
    name = "cholesky"
    finds_minimum_norm = True

    def refusal(self, needs: Needs) -> str | None:
        return closed_form_refusal(needs)

    def solve(self, task: Task) -> Path:
        varying = np.flatnonzero(task.problem.column_sds)
        task = task.on(varying)
        gram, cross = task.problem.gram, -task.problem.at_null.gradients[0, 0]
        coefs = np.zeros((len(task.lambdas), 1, len(varying)))
        for fit, ridge in enumerate(task.ridges if len(varying) else ()):
            matrix = gram + np.diag(ridge * task.penalty.factors)
            units = np.sqrt(matrix.diagonal())
            matrix /= np.outer(units, units)
            upper, failed = linalg.lapack.dpotrf(matrix)
            # Cholesky can succeed on a singular matrix, so its condition is estimated as well.
            if failed or linalg.lapack.dpocon(upper, len(units) ** 0.5)[0] * MAX_CONDITION < 1:
                coefs[fit:] = Svd().solve(task.at(task.lambdas[fit:])).dense(len(varying))
                break
            coefs[fit, 0] = linalg.lapack.dpotrs(upper, cross / units)[0] / units
        return Path.of(coefs).within(varying)


SOLVER = Cholesky
