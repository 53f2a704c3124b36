"""A job as a worker gets it, and what the worker sends back."""

import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from regbench.data.dataset import Dataset, Schema
from regbench.data.loading import load_dataset
from regbench.errors import InputError, UnsupportedError
from regbench.job import Job
from regbench.result import Result
from regbench.runner import run_job


@dataclass(frozen=True)
class WorkItem:
    job: Job
    config: str  # the same job as JSON, for an executor that carries only text
    dataset: Dataset | None  # fixed data, read once. A worker draws synthetic data itself

    @property
    def schema(self) -> Schema | None:
        return self.dataset.schema if self.dataset else None


@dataclass(frozen=True)
class Success:
    result: Result
    seconds: float


@dataclass(frozen=True)
class Skip:
    """The job's parts cannot work together."""

    reason: str


@dataclass(frozen=True)
class Failure:
    cause: str
    traceback: str = ""
    is_bad_input: bool = False


JobOutcome = Success | Skip | Failure
# Each item's position and outcome, in the order of completion.
JobOutcomes = Iterator[tuple[int, JobOutcome]]
Executor = Callable[[Sequence[WorkItem]], JobOutcomes]

WORKER_DIED = Failure("Its worker process died each time it ran. It may have run out of memory.")


def attempt(job: Job, dataset: Dataset | None, threads: int) -> JobOutcome:
    """Run one job on so many cores. A fault becomes the outcome, so that the sweep goes on."""
    try:
        start = time.perf_counter()
        dataset = dataset or load_dataset(job.dataset, job.seed, job.cv.column)
        result = run_job(job, dataset, threads)
        return Success(result, time.perf_counter() - start)
    except UnsupportedError as error:
        return Skip(str(error))
    except InputError as error:
        return Failure(str(error), is_bad_input=True)
    except (Exception, SystemExit) as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def attempt_on_one_core(job: Job) -> JobOutcome:
    """For a worker that is not ours, and so has neither the data nor a limit on its threads."""
    with use_one_blas_thread():
        return attempt(job, None, threads=1)


def use_one_blas_thread() -> threadpool_limits:
    """From now on, or to the end of a `with` block. A worker's share of the cores is its own."""
    return threadpool_limits(1, user_api="blas")
