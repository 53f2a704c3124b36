"""How the jobs of a sweep have ended so far."""

from collections import defaultdict
from collections.abc import Iterator

from regbench.job import Job
from regbench.report.text import counted, listed


class Tally:
    def __init__(self) -> None:
        self.finished: dict[str, Job] = {}  # by run id
        # The names of jobs, by the reason or the cause.
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.failed: dict[str, list[str]] = defaultdict(list)

    def problems(self) -> Iterator[str]:
        """Lines that give each reason for a skip, and name every job that failed."""
        for reason, jobs in self.skipped.items():
            yield f"Skipped {counted(len(jobs), 'job')} ({listed(sorted(jobs), most=3)}): {reason}"
        for cause, jobs in self.failed.items():
            yield f"{counted(len(jobs), 'job')} failed: {cause}"
            yield from (f"  {name}" for name in sorted(jobs))
