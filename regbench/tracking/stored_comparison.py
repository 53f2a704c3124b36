"""The leaderboards and findings of runs that are already in the store."""

from collections.abc import Callable
from dataclasses import dataclass

from regbench.errors import InputError
from regbench.report.leaderboard import Leaderboard, leaderboards
from regbench.report.page import comparison_page
from regbench.report.studies.base import Finding
from regbench.tracking.history import experiment_runs, sweep_runs
from regbench.tracking.store import Store
from regbench.tracking.summary import read_summary, study_summaries
lazy from regbench.report.figures.boards import board_charts


@dataclass(frozen=True)
class StoredComparison:
    source: str  # whose runs these are
    boards: list[Leaderboard]
    findings: list[Finding]  # of the studies among the runs
    is_study: bool  # whether they are all one study's

    def report(self) -> str:
        return comparison_page(self.boards, self.source, board_charts, self.findings, self.is_study)


def read_comparison(
    store: Store, sweep: str | None, notify: Callable[[str], None]
) -> StoredComparison:
    """Of one sweep, which may be `last`, or else of the whole experiment."""
    if sweep is None:
        source = f"experiment {store.experiment_name}"
        summaries, runs = study_summaries(store, notify), experiment_runs(store)
    else:
        summary = read_summary(store, sweep)
        source, summaries = f"sweep {summary.sweep}", [summary]
        runs = sweep_runs(store, summary.sweep, summary.members)
    if not runs:
        raise InputError(
            f"{store.shown_uri} has no finished runs of {source}. "
            "Run a sweep, as in `regbench -m penalty=ridge,lasso`, and give sweep=last."
        )
    ids = {run.run_id for run in runs}
    studies = [one for one in summaries if one.finding and ids & {*one.members}]
    findings = [study.finding for study in studies if study.finding]
    is_study = len(studies) == 1 and ids <= {*studies[0].members}
    return StoredComparison(source, leaderboards(runs), findings, is_study)
