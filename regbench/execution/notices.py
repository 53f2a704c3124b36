"""Telling the user why they wait."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Timer

from numba.core import event

from regbench.compiled import is_kernel
from regbench.execution.listener import Notify

_NOTICE = "Compiling the solvers for this machine. It takes up to half a minute, this once."


class _CompilationNotice(event.Listener):
    def __init__(self, notify: Notify) -> None:
        self._tell = notify
        self.given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and is_kernel(started.data["dispatcher"]):
            self.given = True
            self._tell(_NOTICE)

    def on_end(self, _: event.Event) -> None:
        pass


def compilation_announced(notify: Notify) -> AbstractContextManager[object]:
    """Say so if numba starts to compile. Loading from its cache, or compiling a user's loss, is
    soon over."""
    return event.install_listener("numba:compile", _CompilationNotice(notify))


@contextmanager
def notice_after(seconds: float, notify: Notify, text: str) -> Iterator[None]:
    """Give the notice if the block takes that long."""
    timer = Timer(seconds, notify, [text])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
