"""A sweep: skip what is done, compute the rest elsewhere, write here, and end in a verdict."""

from __future__ import annotations

import secrets
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from regbench.cli.job_config import PlannedJob
from regbench.cli.launchers import through_launcher, uses_launcher
from regbench.cli.logbook import Logbook
from regbench.cli.output import print_result_json, print_run_json
from regbench.cli.plan import Plan
from regbench.cli.preparation import available_cores, compilation_announced
from regbench.data.dataset import Dataset, DatasetSpec
from regbench.errors import InputError, UnsupportedError
from regbench.report.console import say, warn
from regbench.report.progress import progress_display
from regbench.report.text import counted
from regbench.solvers import compile_kernels
from regbench.sweep.cluster import cluster_client, on_cluster
from regbench.sweep.fingerprint import fingerprint
from regbench.sweep.processes import in_processes
from regbench.sweep.resume import earlier_runs, half_written
from regbench.sweep.tally import Tally
from regbench.sweep.task import Failure, Outcome, Outcomes, Skip, Success, Task, in_this_process
from regbench.tracking import names

if TYPE_CHECKING:
    from distributed import Client

    from regbench.runner import Progress

SOME_FAILED = 1


@dataclass(frozen=True)
class _Entry:
    planned: PlannedJob
    dataset: Dataset | None  # if it is fixed

    @property
    def digest(self) -> str | None:
        return self.dataset.schema.digest if self.dataset else None


def run_sweep(plan: Plan) -> int:
    """Returns the exit status."""
    settings = plan.settings
    if settings.cluster and uses_launcher(plan):
        raise InputError("cluster and hydra/launcher both say where jobs run. Give one of them.")
    settings.tracking.require_reachable()
    sweep = _Sweep(plan)
    try:
        with (
            cluster_client(settings.cluster) if settings.cluster else nullcontext() as client,
            progress_display() as progress,
        ):
            sweep.run(client, progress)
        sweep.conclude()
    except KeyboardInterrupt:
        done = f"{len(sweep.tally.finished):,} of {counted(len(plan.jobs), 'job')}"
        warn(f"Stopped with {done} finished and kept. The same command does the rest.")
        raise
    finally:
        for line in sweep.tally.problems():
            warn(line)
    return SOME_FAILED if sweep.tally.failed else 0


class _Sweep:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.logbook = Logbook(plan, self.id)
        self.tally = Tally()
        self.as_json = plan.settings.output == "json"

    def run(self, client: Client | None, progress: Progress) -> None:
        progress("Reading the data", 0, 0)
        waiting = self._runnable()
        progress("Opening the store", 0, 0)
        store = self.logbook.open()
        fingerprints = set(waiting)
        with self.logbook.explaining_faults():
            leftovers = {run.info.run_id for run in half_written(store, fingerprints)}
            self._resume(waiting)
        if entries := list(waiting.values()):
            with closing(self._start(entries, client, progress)) as outcomes:
                total = len(self.tally.finished) + len(entries)
                progress("Jobs", len(self.tally.finished), total)
                for done, (position, outcome) in enumerate(outcomes, len(self.tally.finished) + 1):
                    self._record(entries[position], outcome)
                    progress("Jobs", done, total)
        # What was half written before we began, and still is, has lost its writer. So has a run
        # of our own whose creation the server never confirmed.
        self.logbook.delete(
            run.info.run_id
            for run in half_written(store, fingerprints)
            if run.info.run_id in leftovers or run.data.tags.get(names.SWEEP) == self.id
        )

    def conclude(self) -> None:
        from regbench.cli.compare import conclude_sweep

        if not self.tally.finished:
            if self.tally.failed:
                return
            raise InputError("None of the sweep's jobs can run.")
        with self.logbook.explaining_faults():
            winners = conclude_sweep(
                self.logbook.store, self.id, self.tally.finished, self.plan.study, self.as_json
            )
        for run_id in winners:
            self.logbook.log_model(run_id)
        if not self.as_json:
            say(f"Browse: regbench ui{self.plan.settings.tracking.words}")

    def _runnable(self) -> dict[str, _Entry]:
        """The jobs whose parts work together, by fingerprint. Bad data ends the sweep here."""
        from regbench.runner import check_job

        read: dict[tuple[DatasetSpec, str | None], Dataset] = {}
        entries = {}
        for planned in self.plan.jobs:
            job = planned.job
            try:
                check_job(job)
            except UnsupportedError as error:
                self.tally.skipped[str(error)].append(self.logbook.name(planned))
                continue
            source = job.dataset, job.cv.column
            if job.dataset.is_fixed and source not in read:
                read[source] = job.dataset.load(job.seed, job.cv.column)
            entry = _Entry(planned, read.get(source))
            entries[fingerprint(planned.identity, job, entry.digest)] = entry
        if not entries:
            raise InputError("None of the sweep's jobs can run.")
        return entries

    def _resume(self, waiting: dict[str, _Entry]) -> None:
        """Take the jobs that have finished before out of `waiting`."""
        total = len(waiting)
        for key, run in earlier_runs(self.logbook.store, waiting):
            self.tally.finished[run.info.run_id] = waiting.pop(key).planned.job
            if self.as_json:
                print_run_json(self.logbook.store, run)
        if skipped := total - len(waiting):
            warn(
                f"Skipping {skipped:,} of {counted(total, 'job')}, finished before with the same "
                "config, data and code."
            )

    def _start(
        self, entries: Sequence[_Entry], client: Client | None, progress: Progress
    ) -> Outcomes:
        tasks = [Task(entry.planned.job, entry.dataset) for entry in entries]
        if client is not None:
            if not client.nthreads():
                warn("The cluster has no workers yet. Waiting for them.")
            return on_cluster(client, tasks)
        with compilation_announced() as lies_ahead:
            if lies_ahead:  # here, or every worker would do it
                progress("Compiling", 0, 0)
                compile_kernels()
        if uses_launcher(self.plan):
            return through_launcher(self.plan, [entry.planned for entry in entries])
        cores = self.plan.settings.workers or available_cores()
        return in_processes(tasks, cores) if cores > 1 else in_this_process(tasks)

    def _record(self, entry: _Entry, outcome: Outcome) -> None:
        planned = entry.planned
        match outcome:
            case Success(result, seconds):
                with self.logbook.undisturbed():
                    run_id = self.logbook.log_fit(planned, result, seconds)
                    self.tally.finished[run_id] = planned.job
                if self.as_json:
                    print_result_json(run_id, planned.params, result)
            case Skip(reason):
                self.tally.skipped[reason].append(self.logbook.name(planned))
            case Failure(cause):
                self.tally.failed[cause].append(self.logbook.name(planned))
                with self.logbook.undisturbed():
                    self.logbook.log_failure(planned, entry.digest, outcome)
