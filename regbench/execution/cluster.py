"""Jobs on a Dask cluster. Its workers need regbench, but neither the store nor the user's files."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache

lazy from distributed import Client, KilledWorker, as_completed

from regbench.data.dataset import Dataset
from regbench.errors import InputError
from regbench.execution.fingerprint import code_digest
from regbench.execution.work import (
    WORKER_DIED,
    Failure,
    JobOutcome,
    JobOutcomes,
    WorkItem,
    attempt,
    use_one_blas_thread,
)
from regbench.job import Job

SECONDS_TO_CONNECT = 4  # longer suits a slow network, but delays the refusal of a wrong address
_OTHER_CODE = (
    "A worker has another version of regbench, NumPy, SciPy or scikit-learn. "
    "Install the same ones on the scheduler and on every worker."
)


@contextmanager
def cluster_client(address: str) -> Iterator[Client]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'cluster= needs Dask. Install regbench with its extra: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except OSError, ValueError, TypeError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints, as in cluster=tcp://10.0.0.5:8786."
        ) from None
    with client:
        if set(client.run(code_digest, on_error="return").values()) - {code_digest()}:
            raise InputError(_OTHER_CODE)
        yield client


def on_cluster(client: Client, items: Sequence[WorkItem]) -> JobOutcomes:
    datasets = {id(item.dataset): item.dataset for item in items}
    with warnings.catch_warnings():
        # Dask would rather have data scattered, but what is scattered dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = {key: client.submit(_Opaque(data), pure=False) for key, data in datasets.items()}
    futures = client.map(
        _attempt_there,
        [_Opaque(item.job) for item in items],
        [sent[id(item.dataset)] for item in items],
        code=code_digest(),
        pure=False,
    )
    positions = {future.key: position for position, future in enumerate(futures)}
    for future in as_completed(futures, loop=client.loop):
        try:
            outcome = future.result()
        except KilledWorker:
            outcome = WORKER_DIED
        except CancelledError, OSError:
            raise InputError(
                "The Dask scheduler was lost. Run the command again to do the jobs that are left."
            ) from None
        except Exception as error:  # a worker could not unpack the job
            outcome = Failure(f"{type(error).__name__}: {error}")
        future.release()
        yield positions[future.key], outcome


class _Opaque:
    """Dask takes dataclasses apart to look for tasks in them. This wrapper hides one from it."""

    def __init__(self, content: Job | Dataset | None) -> None:
        self.content = content

    def __call__(self) -> Job | Dataset | None:
        return self.content


_limit_blas_once = cache(use_one_blas_thread)


def _attempt_there(job: _Opaque, dataset: Dataset | None, code: str) -> JobOutcome:
    if code != code_digest():  # it joined after the sweep began
        return Failure(_OTHER_CODE)
    _limit_blas_once()
    assert isinstance(job.content, Job)
    return attempt(job.content, dataset, threads=1)
