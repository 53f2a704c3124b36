"""The end of a sweep: its leaderboards, its study's finding, and the run that sums it up."""

from __future__ import annotations  # or defining a class would resolve the lazy imports

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from regbench.job import Job
from regbench.tracking import names
lazy from regbench.report.leaderboard import Leaderboard, leaderboards
lazy from regbench.report.studies.base import Finding, Study
lazy from regbench.tracking.dashboard.publish import publish_sweep
lazy from regbench.tracking.faults import STORE_FAULTS, describe_fault
lazy from regbench.tracking.history import sweep_runs
lazy from regbench.tracking.store import Store
lazy from regbench.tracking.summary import Summary, figure_location, winning_runs, write_summary


@dataclass(frozen=True)
class Conclusion:
    sweep: str  # the id that its summary is stored under: an earlier one, if nothing has changed
    boards: Sequence[Leaderboard]
    winners: Sequence[str]  # the id of a run of each dataset's best method
    finding: Finding | None
    figure: str | None  # where the finding's figure is stored


def conclude_sweep(
    store: Store,
    sweep: str,
    finished: Mapping[str, Job],
    study: Study | None,
    on_ranked: Callable[[Sequence[Leaderboard]], None],
    notify: Callable[[str], None],
) -> Conclusion | None:
    """Rank the jobs that finished, which come by run id, and log the summary."""
    runs = [run for run in sweep_runs(store, sweep, finished) if run.run_id in finished]
    if not runs:
        return None
    boards = leaderboards(runs)
    on_ranked(boards)
    finding = study.conclude(runs, [finished[run.run_id] for run in runs]) if study else None
    summary = write_summary(store, Summary(sweep, finished, finding), boards)
    try:
        publish_sweep(store, summary, boards, finding)
    except STORE_FAULTS as error:  # as where a server lets this user log runs, and no more
        notify(f"The runs are logged, but the dashboard is not up to date: {describe_fault(error)}")
    figure = figure_location(summary) if finding else None
    return Conclusion(summary.data.tags[names.SWEEP], boards, winning_runs(boards), finding, figure)
