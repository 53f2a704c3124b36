"""How work under way is reported to whoever asked for it: the command line, or Python."""

from __future__ import annotations  # or defining a class would resolve the lazy imports

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

lazy from regbench.config.job_config import PlannedJob
lazy from regbench.execution.conclusion import Conclusion
lazy from regbench.report.leaderboard import Leaderboard
lazy from regbench.result import Result
lazy from regbench.runner import Progress
lazy from regbench.tracking.resume import EarlierRun

Notify = Callable[[str], None]


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Listener:
    progress: Callable[[], AbstractContextManager[Progress]]
    notify: Notify  # a sentence that is no result, such as the reason for a wait

    # A sweep's results as they come, since it may be long and may be stopped.
    on_resumed: Callable[[EarlierRun], None] = _ignore
    on_finished: Callable[[str, PlannedJob, Result], None] = _ignore  # with the run's id
    on_ranked: Callable[[Sequence[Leaderboard]], None] = _ignore  # before a study can refuse them
    on_concluded: Callable[[Conclusion], None] = _ignore
