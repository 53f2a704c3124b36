"""How the jobs of a sweep have ended so far."""

from collections import defaultdict
from collections.abc import Iterator

from regbench.job import Job
from regbench.report.text import counted


class Tally:
    def __init__(self) -> None:
        self.finished: dict[str, Job] = {}  # by run id
        # The names of jobs, by the reason or the cause.
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.failed: dict[str, list[str]] = defaultdict(list)

    def problems(self) -> Iterator[str]:
        """Each reason for a skip, with what its jobs share, and every job that failed."""
        for reason, jobs in self.skipped.items():
            words = [name.split() for name in jobs]
            shared = [word for word in words[0] if all(word in other for other in words)]
            which = f" ({' '.join(shared).removesuffix(' on')})" if shared != ["on"] else ""
            yield f"Skipped {counted(len(jobs), 'job')}{which}: {reason}"
        for cause, jobs in self.failed.items():
            yield f"{counted(len(jobs), 'job')} failed: {cause}"
            yield from (f"  {name}" for name in sorted(jobs))
