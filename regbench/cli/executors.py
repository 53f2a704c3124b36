"""Where the jobs of a sweep run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from regbench.cli.interrupts import interruptibly
from regbench.cli.launchers import through_launcher, uses_launcher
from regbench.cli.plan import Plan
from regbench.cli.preparation import compilation_announced, cores_to_use
from regbench.errors import InputError
from regbench.report.console import warn
from regbench.solvers import compile_kernels, kernels_are_cached
from regbench.sweep.cluster import cluster_client, on_cluster
from regbench.sweep.processes import Pool
from regbench.sweep.task import Executor, Outcomes, Task, attempt, use_one_blas_thread

if TYPE_CHECKING:
    from regbench.runner import Progress


@contextmanager
def executor(plan: Plan, progress: Progress) -> Iterator[Executor]:
    """Leaving the block stops whatever is still running."""
    settings = plan.settings
    if settings.cluster:
        if uses_launcher(plan):
            raise InputError("cluster and hydra/launcher both say where jobs run. Give one.")
        with cluster_client(settings.cluster) as client:
            if not client.nthreads():
                warn("The cluster has no workers yet. The jobs will wait for them.")
            yield partial(on_cluster, client)
        return

    cores = cores_to_use(settings.workers)
    if not kernels_are_cached():  # compile here, or every worker would
        progress("Compiling", 0, 0)
        with compilation_announced():
            interruptibly(compile_kernels)
    if uses_launcher(plan):
        yield partial(through_launcher, plan)
    elif cores == 1:
        with use_one_blas_thread():
            yield _in_this_process
    else:
        with closing(Pool(cores, len(plan.jobs))) as pool:
            yield pool.run


def _in_this_process(tasks: Sequence[Task]) -> Outcomes:
    for position, task in enumerate(tasks):
        yield position, interruptibly(partial(attempt, task.job, task.dataset, threads=1))
