"""A sweep: skip what is done, compute the rest elsewhere, write here, and end in a verdict."""

import secrets
import time
from collections.abc import Container
from functools import partial
from typing import NamedTuple

from regbench.cli.executors import executor
from regbench.cli.interrupts import interruptibly
from regbench.cli.job_config import PlannedJob
from regbench.cli.logbook import Logbook
from regbench.cli.output import print_earlier_json, print_result_json
from regbench.cli.plan import Plan
from regbench.data.dataset import Dataset, DatasetSpec
from regbench.data.loading import is_fixed, load_dataset
from regbench.errors import InputError, UnsupportedError
from regbench.report.console import say, warn
from regbench.report.progress import progress_display
from regbench.report.text import counted
from regbench.runner import Progress, check_job
from regbench.sweep.fingerprint import current_draw, fingerprint, generator_digest
from regbench.sweep.tally import Tally
from regbench.sweep.task import Executor, Failure, Outcome, Skip, Success, Task

SOME_FAILED = 1


class _Entry(NamedTuple):
    planned: PlannedJob
    task: Task


def run_sweep(plan: Plan) -> int:
    """Returns the exit status."""
    sweep = _Sweep(plan)
    try:
        with progress_display() as progress:
            progress("Reading the data", 0, 0)
            if waiting := interruptibly(sweep.runnable):
                with executor(plan, progress) as execute:
                    sweep.run(waiting, execute, progress)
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
        self.unlogged: list[tuple[_Entry, Failure]] = []
        self.only_bad_input = True
        self.as_json = plan.settings.output == "json"

    @property
    def is_refused(self) -> bool:
        return self.only_bad_input and not self.tally.finished

    def runnable(self) -> dict[str, _Entry]:
        """The jobs whose parts work together, by fingerprint. Bad data ends the sweep here."""
        read: dict[tuple[DatasetSpec, str | None], Dataset] = {}
        entries = {}
        for planned in self.plan.jobs:
            job = planned.job
            try:
                check_job(job)
            except UnsupportedError as error:
                self.tally.skipped[str(error)].append(self.logbook.name(planned))
                continue
            fixed = None
            if is_fixed(job.dataset):
                if (source := (job.dataset, job.cv.column)) not in read:
                    read[source] = load_dataset(job.dataset, job.seed, job.cv.column)
                fixed = read[source]
            task = Task(job, planned.identity, fixed)
            entries[fingerprint(task.config, job, task.schema)] = _Entry(planned, task)
        return entries

    def run(self, waiting: dict[str, _Entry], execute: Executor, progress: Progress) -> None:
        progress("Opening the store", 0, 0)
        fingerprints = set(waiting)
        with self.logbook.explaining_faults():
            leftovers = {run.run_id for run in self.logbook.half_written(fingerprints)}
            self._resume(waiting)
        if entries := list(waiting.values()):
            done = len(self.tally.finished)
            progress("Jobs", done, len(fingerprints))
            for position, outcome in execute([entry.task for entry in entries]):
                self._record(entries[position], outcome)
                progress("Jobs", done := done + 1, len(fingerprints))
        self._clear_up(fingerprints, leftovers)

    def conclude(self) -> None:
        if self.is_refused:
            causes, self.tally = [*self.tally.failed, *self.tally.skipped], Tally()
            raise InputError("\n".join(causes[:2]))
        if not self.tally.finished:
            return
        from regbench.cli.compare import conclude_sweep

        with self.logbook.explaining_faults():
            winners = conclude_sweep(
                self.logbook.store, self.id, self.tally.finished, self.plan.study, self.as_json
            )
        for run_id in winners:
            self.logbook.log_model(run_id)
        if not self.as_json:
            say(f"Browse: regbench ui{self.plan.settings.tracking.words}")

    def _resume(self, waiting: dict[str, _Entry]) -> None:
        """Take the jobs that have finished before out of `waiting`."""
        total = len(waiting)
        draws: dict[str, str | None] = {}
        for run in self.logbook.finished_before(waiting):
            planned, task = waiting[run.fingerprint]
            # A user's generator may lean on code or files that no fingerprint covers.
            if task.dataset is None and generator_digest(task.job):
                key = repr((planned.config["dataset"], task.job.seed, task.job.cv.column))
                if key not in draws:
                    draws[key] = interruptibly(partial(current_draw, task.job))
                if draws[key] != run.content:
                    continue
            self.tally.finished[run.run_id] = waiting.pop(run.fingerprint).task.job
            if self.as_json:
                print_earlier_json(run)
        if skipped := total - len(waiting):
            warn(
                f"Skipping {skipped:,} of {counted(total, 'job')}, finished before with the same "
                "config, data and code."
            )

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
                self.unlogged.append((entry, outcome))
                self.only_bad_input &= outcome.is_bad_input
        # Failures wait for as long as the whole sweep may be bad input, which leaves no run.
        while self.unlogged and not self.is_refused:
            (planned, task), failure = self.unlogged.pop()
            with self.logbook.undisturbed():
                self.logbook.log_failure(planned, task.schema, failure)

    def _clear_up(self, fingerprints: Container[str], leftovers: Container[str]) -> None:
        """What was half written before we began, and still is, has lost its writer. So has a run
        of our own whose creation a server never confirmed."""
        with self.logbook.explaining_faults():
            self.logbook.store.delete_runs(
                run.run_id
                for run in self.logbook.half_written(fingerprints)
                if run.run_id in leftovers or run.sweep == self.id
            )
