"""Compile kernels beforehand, so that the wait can be announced and is no part of a fit's time."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import numpy as np
from numba.core import event
from scipy import sparse

from regbench.arrays import Floats, Matrix
from regbench.compiled import all_cached
from regbench.losses.base import Loss
from regbench.losses.cox import Cox
from regbench.losses.logistic import Logistic
from regbench.losses.softmax import Softmax
from regbench.losses.squared import Squared
from regbench.objective.hessian import loss_hessian
from regbench.objective.row_loss import row_loss
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.mcp import Mcp
from regbench.solvers.base import Task
from regbench.solvers.pathwise.screening import follow_path
from regbench.solvers.registry import load_solver
from regbench.training.sample import Sample
from regbench.training.training_set import TrainingSet

_COMPILED_SOLVERS = ("active-set", "cd", "tridiagonal")


def kernels_are_cached() -> bool:
    for name in _COMPILED_SOLVERS:
        load_solver(name)  # which imports its kernels
    return all_cached()


@cache
def compile_kernels() -> None:
    """Solve a tiny problem with each solver that has a kernel. A warm cache is only loaded."""
    with ExitStack() as stack, event.install_listener("numba:compile", _Sharing(stack)):
        _exercise_direct_solvers()
    exercise_descent()


@cache
def compile_block_kernels() -> None:
    _solve("active-set", replace(_task(np.asarray, Squared()), penalty=Mcp(factors=np.ones(3))))


@cache
def compile_cox_kernels() -> None:
    _solve("active-set", _task(np.asarray, Cox()))


class _Sharing(event.Listener):
    """numba compiles on one thread. Once it starts, a second process caches a share."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._has_started = stack, False

    def on_start(self, _: event.Event) -> None:
        if not self._has_started:
            self._has_started = True
            command = [sys.executable, "-P", "-c", f"import {__name__} as w; w.exercise_descent()"]
            self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))

    def on_end(self, _: event.Event) -> None:
        pass


def exercise_descent() -> None:
    _solve("cd", _task(sparse.csr_array, Squared()))
    _solve("tridiagonal", _task(sparse.csr_array, Squared()))
    row_loss(Softmax())


def _exercise_direct_solvers() -> None:
    _solve("active-set", _task(np.asarray, Squared()))
    task = _task(np.asarray, Logistic())
    _solve("active-set", replace(task, tol=1e-9))
    # What so small a problem does not call for: screening, and a Hessian in double precision.
    lasso = Task(task.problem, ElasticNet(1.0, 0.0, factors=np.ones(3)), task.lambdas, task.tol)
    follow_path(lasso, Task.starts, width=1, few=0)
    loss_hessian(task.problem.rows, np.full((1, 6), 0.5), np.ones((1, 4), bool))


def _task(layout: Callable[[Floats], Matrix], loss: Loss) -> Task:
    X, rows = layout(np.vander(np.arange(6.0), 3)), np.arange(6)
    sample = Sample(X, (rows % 2).astype(float), np.ones(6), loss, True, rows[:0])
    problem = TrainingSet.of(sample.pooled_by(rows % 2), rows).problem
    return Task(problem, ElasticNet.ridge(3), np.ones(1), tol=1e-3)


def _solve(name: str, task: Task) -> None:
    task.certificates.certify(task.lambdas, load_solver(name).solve(task))
