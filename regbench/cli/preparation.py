"""The cores to compute on, and word of any wait that lies ahead."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Timer

from numba.core import event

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


class _CompilationNotice(event.Listener):
    given = False

    def on_start(self, _: event.Event) -> None:
        if not self.given:
            self.given = True
            warn(_NOTICE)

    def on_end(self, _: event.Event) -> None:
        pass


def compilation_announced() -> AbstractContextManager[object]:
    """Say so if numba starts to compile. Loading from its cache is no such event."""
    return event.install_listener("numba:compile", _CompilationNotice())


@contextmanager
def notice_after(seconds: float, text: str) -> Iterator[None]:
    """Tell the user why they wait, if the block takes that long."""
    timer = Timer(seconds, warn, [text])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
