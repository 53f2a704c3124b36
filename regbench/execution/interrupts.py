"""Ctrl-C takes effect at once, unless that would cut a write short."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager


def interruptibly[Value](work: Callable[[], Value]) -> Value:
    """Python handles Ctrl-C only between calls into compiled code, which can take minutes each.

    So another thread does the work. On Ctrl-C it is abandoned, and the process should end.
    """
    outcome: Future[Value] = Future()

    def do_work() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=do_work, daemon=True).start()
    while not outcome.done():
        wait([outcome], timeout=0.2)  # on Windows, a wait with no timeout ignores Ctrl-C too
    return outcome.result()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let the block end before Ctrl-C takes effect."""
    if threading.current_thread() is not threading.main_thread():  # the only one that gets signals
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)
