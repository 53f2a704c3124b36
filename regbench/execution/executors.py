"""Where the jobs of a sweep run."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from regbench.config.launchers import Launcher, uses_launcher
from regbench.config.plan import Plan
from regbench.errors import InputError
from regbench.execution.cluster import cluster_client, on_cluster
from regbench.execution.cores import cores_to_use
from regbench.execution.interrupts import interruptibly
from regbench.execution.listener import Notify
from regbench.execution.notices import compilation_announced
from regbench.execution.processes import Pool
from regbench.execution.work import (
    Executor,
    Failure,
    JobOutcomes,
    WorkItem,
    attempt,
    attempt_on_one_core,
    use_one_blas_thread,
)
from regbench.solvers.warmup import compile_kernels, kernels_are_cached
lazy from regbench.runner import Progress


@contextmanager
def executor(plan: Plan, progress: Progress, notify: Notify, may_spawn: bool) -> Iterator[Executor]:
    """Leaving the block stops whatever is still running.

    A spawned worker imports the main module, and so would run a user's script again.
    """
    settings = plan.settings
    if settings.cluster:
        if uses_launcher(plan):
            raise InputError("cluster and hydra/launcher both say where jobs run. Give one.")
        with cluster_client(settings.cluster) as client:
            if not client.nthreads():
                notify("The cluster has no workers yet. The jobs will wait for them.")
            yield partial(on_cluster, client)
        return

    cores = cores_to_use(settings.workers)
    if not kernels_are_cached():  # compile here, or every worker would
        progress("Compiling", 0, 0)
        with compilation_announced(notify):
            interruptibly(compile_kernels)
    if uses_launcher(plan):
        if plan.frames:
            raise InputError("A launcher's jobs cannot be sent a frame. Use a file, or cluster.")
        yield partial(_through_launcher, plan)
    elif cores == 1 or not may_spawn:
        with use_one_blas_thread():
            yield partial(_in_this_process, cores)
    else:
        with closing(Pool(cores, len(plan.jobs))) as pool:
            yield pool.run


def _in_this_process(threads: int, items: Sequence[WorkItem]) -> JobOutcomes:
    for position, item in enumerate(items):
        yield position, interruptibly(partial(attempt, item.job, item.dataset, threads))


def _through_launcher(plan: Plan, items: Sequence[WorkItem]) -> JobOutcomes:
    """The launcher only computes. Outcomes come back through it, and this process logs them."""
    launcher = Launcher(plan, attempt_on_one_core)
    size = launcher.batch_size or len(items)
    for first in range(0, len(items), size):
        batch = [item.config for item in items[first : first + size]]
        try:
            outcomes = launcher.launch(batch, first)
        except Exception as error:  # a launcher that loses one job returns none of its batch
            cause = str(error).strip().partition("\n")[0]
            outcomes = [Failure(f"The launcher failed: {cause}", str(error))] * len(batch)
        yield from enumerate(outcomes, first)
