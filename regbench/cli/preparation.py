"""The cores to compute on, and word of any wait that lies ahead."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Timer

from regbench.errors import InputError
from regbench.report.console import warn

_NOTICE = "Compiling the solvers for this machine. It takes up to half a minute, this once."


def cores_to_use(workers: int | None) -> int:
    """By default, all that the affinity mask and a container's quota allow."""
    from joblib import cpu_count

    cores = int(cpu_count())
    if workers is not None and workers > 4 * cores:  # a slip that would exhaust the memory
        raise InputError(f"workers={workers} is far more than the {cores} cores here. Give fewer.")
    return workers or cores


@contextmanager
def compilation_announced() -> Iterator[bool]:
    """Yield whether the kernels have yet to be compiled.

    The notice waits a moment, so that input which the runner refuses gets its message alone.
    """
    from regbench.solvers import kernels_are_cached

    lies_ahead = not kernels_are_cached()
    with notice_after(0.5, _NOTICE) if lies_ahead else nullcontext():
        yield lies_ahead


@contextmanager
def notice_after(seconds: float, text: str) -> Iterator[None]:
    """Tell the user why they wait, if the block takes that long."""
    timer = Timer(seconds, warn, [text])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
