"""Jobs on this machine's cores, in worker processes that are replaced if they die.

The standard pools give up on every job when one worker dies, and cannot stop a running job.
"""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from threading import Thread

from regbench.data.dataset import Dataset
from regbench.execution.work import (
    WORKER_DIED,
    JobOutcome,
    JobOutcomes,
    WorkItem,
    attempt,
    use_one_blas_thread,
)
from regbench.solvers.warmup import compile_kernels

# A worker may be killed for the memory that another uses, so its job is tried again. Each further
# try would cost a new process for a job that always dies.
ATTEMPTS = 2
_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


class Pool:
    """The workers start at once, so that they are ready by the time the store is open."""

    def __init__(self, cores: int, most_jobs: int) -> None:
        self.cores = cores
        self.workers = [_Worker() for _ in range(min(cores, most_jobs))]

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()

    def run(self, items: Sequence[WorkItem]) -> JobOutcomes:
        """Each worker holds one job at a time, so a crash is put down to the right one."""
        waiting = deque(range(len(items)))
        deaths = [0] * len(items)
        threads = max(self.cores // len(items), 1)
        busy: dict[_Worker, int] = {}

        def assign(worker: _Worker) -> None:
            if waiting:
                busy[worker] = waiting.popleft()
                worker.begin(items[busy[worker]], threads)

        for worker in self.workers:
            assign(worker)
        while busy:
            ready = wait([worker.pipe for worker in busy])
            for worker in [worker for worker in busy if worker.pipe in ready]:
                position, outcome = busy.pop(worker), worker.outcome()
                if outcome is None:
                    worker = self._replace(worker)
                    deaths[position] += 1
                    if deaths[position] < ATTEMPTS:
                        waiting.appendleft(position)
                    else:
                        outcome = WORKER_DIED
                assign(worker)  # before yielding, so that it computes while the caller writes
                if outcome is not None:
                    yield position, outcome

    def _replace(self, dead: _Worker) -> _Worker:
        dead.stop()
        self.workers.remove(dead)
        self.workers.append(_Worker())
        return self.workers[-1]


class _Worker:
    def __init__(self) -> None:
        # Not forked: this process has threads and an open database.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.dataset: Dataset | None = None
        with _inherited_by_workers():
            self.process.start()
        theirs.close()

    def begin(self, item: WorkItem, threads: int) -> None:
        already_has_data = item.dataset is self.dataset
        self.dataset = item.dataset
        data = None if already_has_data else item.dataset
        with suppress(OSError):  # it has died, as `outcome` will tell
            self.pipe.send((item.job, threads, already_has_data, data))

    def outcome(self) -> JobOutcome | None:
        """None if the worker died."""
        try:
            return self.pipe.recv()
        except EOFError, OSError:
            return None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    # Ctrl-C reaches the whole process group. A child that starts with it ignored stays silent.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    # OpenBLAS starts a thread for each core as it loads: thousands, over a large machine's workers.
    threads_were_set = _BLAS_THREADS in os.environ
    os.environ.setdefault(_BLAS_THREADS, "1")
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if not threads_were_set:
            del os.environ[_BLAS_THREADS]


def _serve(pipe: Connection) -> None:
    Thread(target=_exit_with_parent, daemon=True).start()
    use_one_blas_thread()
    compile_kernels()  # loads them
    dataset = None
    with suppress(EOFError, OSError):
        while True:
            job, threads, same_data, new_dataset = pipe.recv()
            dataset = dataset if same_data else new_dataset
            pipe.send(attempt(job, dataset, threads))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
