"""Compile every kernel at one go, so that the wait can be announced and never comes again."""

from functools import cache
from importlib import import_module

import numpy as np
from scipy import sparse

from regbench.compiled import all_cached
from regbench.objective.certificate import certify
from regbench.objective.losses import Logistic, Squared
from regbench.objective.penalty import Penalty
from regbench.objective.sample import Sample
from regbench.solvers.base import Solver, Task


def _compiled_solvers() -> list[Solver]:
    modules = ("active_set", "cd", "tridiagonal")
    return [import_module(f"regbench.solvers.{module}").SOLVER() for module in modules]


def kernels_are_cached() -> bool:
    _compiled_solvers()
    return all_cached()


@cache
def compile_kernels() -> None:
    """Solve a tiny problem with each solver that has a kernel. A warm cache is only loaded."""
    X, rows = np.vander(np.arange(6.0), 3), np.arange(6)
    for matrix in X, sparse.csr_array(X):
        for loss in Squared(), Logistic():
            sample = Sample(matrix, rows % 2.0, np.ones(6), loss, True, rows[:0])
            problem = sample.pooled_by(rows % 2).training_set(rows).problem
            task = Task(problem, Penalty(0.0, 1.0, np.ones(3)), np.ones(1), tol=1e-3)
            for solver in _compiled_solvers():
                if not solver.refusal(task.needs):
                    certify(problem, task.penalty, task.lambdas, solver.solve(task))
