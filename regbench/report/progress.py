"""Progress on stderr. Quick work shows nothing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table

from regbench.report.console import plain, warn
lazy from regbench.runner import Progress

QUIET_SECONDS = 1.0  # before anything shows: less would flicker, more would look like a hang
LOG_LINE_SECONDS = 10.0  # between lines, where stderr is a file and cannot be redrawn


@dataclass
class _Stage:
    what: str = "Working"
    done: int = 0
    total: int = 0
    done_before: int = 0  # steps that a resumed stage began with say nothing of its speed
    began: float = field(default_factory=time.monotonic)

    def status(self) -> str:
        if not self.total:
            return "…"
        count = f"{self.done:,}/{self.total:,}"
        if self.done <= self.done_before:
            return count
        pace = (time.monotonic() - self.began) / (self.done - self.done_before)
        return f"{count}, {timedelta(seconds=round(pace * (self.total - self.done)))} left"


class _Display:
    """Callers only note where they are. A thread of its own draws, so that a report costs nothing
    and a single long step still shows."""

    def __init__(self) -> None:
        self.stage = _Stage()
        self.finished = threading.Event()
        self.spinner = Spinner("dots", style="cyan")

    def report(self, what: str, done: int, total: int) -> None:
        if what != self.stage.what:
            self.stage = _Stage(what, done, total, done_before=done)
        self.stage.done, self.stage.total = done, total

    def __rich__(self) -> RenderableType:
        stage = self.stage
        bar = [ProgressBar(stage.total, stage.done, width=28)] if stage.total else []
        line = Table.grid(padding=(0, 1))
        line.add_row(self.spinner, plain(stage.what), *bar, plain(stage.status(), "dim"))
        return line

    def animate(self) -> None:
        if self.finished.wait(QUIET_SECONDS):
            return
        with Live(self, console=Console(stderr=True), transient=True, redirect_stdout=False):
            self.finished.wait()

    def write_lines(self) -> None:
        written = None
        while not self.finished.wait(LOG_LINE_SECONDS):
            stage = self.stage
            if written != (written := (stage.what, stage.done)):  # the same line again says nothing
                warn(f"{stage.what} {stage.status()}")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Yield a function to call with what is under way, the steps done and the steps in all.

    A total of 0 stands for work of unknown length.
    """
    display = _Display()
    draw = display.animate if sys.stderr.isatty() else display.write_lines
    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield display.report
    finally:
        display.finished.set()
        thread.join()
