"""Compile every kernel at one go, so that the wait can be announced and never comes again."""

import gc
from functools import cache
from importlib import import_module

import numpy as np
from scipy import sparse

from regbench.compiled import all_cached
from regbench.objective.hessian import loss_hessian
from regbench.objective.losses import Logistic, Squared
from regbench.objective.penalty import Penalty
from regbench.objective.sample import Sample
from regbench.solvers.base import Solver, Task
from regbench.solvers.parts.screening import follow_path


def _compiled_solvers() -> list[Solver]:
    modules = ("active_set", "cd", "tridiagonal")
    return [import_module(f"regbench.solvers.{module}").SOLVER() for module in modules]


def kernels_are_cached() -> bool:
    _compiled_solvers()
    return all_cached()


@cache
def compile_kernels() -> None:
    """Solve a tiny problem with each solver that has a kernel. A warm cache is only loaded."""
    gc.disable()  # the compiler's many objects would be searched over and over
    try:
        _solve_tiny_problems()
    finally:
        gc.enable()


def _solve_tiny_problems() -> None:
    X, rows = np.vander(np.arange(6.0), 3), np.arange(6)
    for matrix in X, sparse.csr_array(X):
        for loss in Squared(), Logistic():
            sample = Sample(matrix, rows % 2.0, np.ones(6), loss, True, rows[:0])
            problem = sample.pooled_by(rows % 2).training_set(rows).problem
            task = Task(problem, Penalty(0.0, 1.0, np.ones(3)), np.ones(1), tol=1e-3)
            for solver in _compiled_solvers():
                if not solver.refusal(task.needs):
                    task.ledger.certify(task.lambdas, solver.solve(task))
    # What so small a problem does not call for: screening, and a Hessian in double precision.
    problem = (
        Sample(X, rows % 2.0, np.ones(6), Logistic(), True, rows[:0]).training_set(rows).problem
    )
    task = Task(problem, Penalty(1.0, 0.0, np.ones(3)), np.ones(1), tol=1e-3)
    follow_path(task, Task.starts, width=1, few=0)
    loss_hessian(problem.rows, np.full((1, 6), 0.5), np.ones((1, 4), bool))
