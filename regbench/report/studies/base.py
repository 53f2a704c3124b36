"""What a study is, and what it ends in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from regbench.job import Job
from regbench.report.runs import FinishedRun


@dataclass(frozen=True)
class Finding:
    title: str
    sentences: tuple[str, ...]
    figure: bytes  # PNG


class Study(Protocol):
    """The `study` node of a file in conf/study/: a way to read the runs of its sweep.

    One that sets `needs_true_model` is refused with a user's own loss, features or model. One that
    sets `shows_leaderboards` has them printed too, and an `includes(job)` can leave jobs out.
    """

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        """`jobs[i]` is the job of `runs[i]`. Raises `InputError` if the runs do not suit it."""
        ...
