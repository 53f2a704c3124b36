"""A sweep: skip what is done, compute the rest elsewhere, log it here, and end in a verdict."""

import secrets
import time
from collections.abc import Container
from functools import partial
from typing import NamedTuple

from regbench.config.job_config import PlannedJob
from regbench.config.plan import Plan
from regbench.data.dataset import Dataset
from regbench.data.loading import is_fixed, load_dataset
from regbench.errors import InputError, UnsupportedError
from regbench.execution.conclusion import Conclusion, conclude_sweep
from regbench.execution.executors import executor
from regbench.execution.fingerprint import current_draw, fingerprint, generator_digest
from regbench.execution.interrupts import interruptibly
from regbench.execution.listener import Listener
from regbench.execution.run_logger import RunLogger
from regbench.execution.tally import Tally
from regbench.execution.work import Executor, Failure, JobOutcome, Skip, Success, WorkItem
from regbench.job import DatasetSpec
from regbench.report.text import counted
from regbench.runner import Progress, check_job


class _Pending(NamedTuple):
    planned: PlannedJob
    item: WorkItem


class Sweep:
    """`tally` says how the jobs have ended, even after `run` has been interrupted."""

    def __init__(self, plan: Plan, listener: Listener, may_spawn: bool = True) -> None:
        self.plan, self.may_spawn = plan, may_spawn
        self.listener = listener
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.logger = RunLogger(plan, listener.notify, self.id)
        self.tally = Tally()
        self.unlogged: list[tuple[_Pending, Failure]] = []
        self.only_bad_input = True

    def run(self) -> Conclusion | None:
        """None if there is no finished run to draw one from."""
        with self.listener.progress() as progress:
            progress("Reading the data", 0, 0)
            if waiting := interruptibly(self._runnable):
                with executor(self.plan, progress, self.listener.notify, self.may_spawn) as execute:
                    self._run_jobs(waiting, execute, progress)
        return self._conclude()

    @property
    def _is_refused(self) -> bool:
        return self.only_bad_input and not self.tally.finished

    def _runnable(self) -> dict[str, _Pending]:
        """The jobs whose parts work together, by fingerprint. Bad data ends the sweep here."""
        read: dict[tuple[DatasetSpec, str | None], Dataset] = {}
        to_run = {}
        for planned in self.plan.jobs:
            job = planned.job
            try:
                check_job(job)
            except UnsupportedError as error:
                self.tally.skipped[str(error)].append(self.logger.name(planned))
                continue
            fixed = None
            if is_fixed(job.dataset):
                if (source := (job.dataset, job.cv.column)) not in read:
                    read[source] = load_dataset(
                        job.dataset, job.seed, job.cv.column, self.plan.frames
                    )
                fixed = read[source]
            item = WorkItem(job, planned.identity, fixed)
            to_run[fingerprint(item.config, job, item.schema)] = _Pending(planned, item)
        return to_run

    def _run_jobs(
        self, waiting: dict[str, _Pending], execute: Executor, progress: Progress
    ) -> None:
        progress("Opening the store", 0, 0)
        fingerprints = set(waiting)
        with self.logger.explaining_faults():
            earlier_unfinished = {run.run_id for run in self.logger.unfinished(fingerprints)}
            self._resume(waiting)
        if to_run := list(waiting.values()):
            done = len(self.tally.finished)
            progress("Jobs", done, len(fingerprints))
            for position, outcome in execute([pending.item for pending in to_run]):
                self._record(to_run[position], outcome)
                progress("Jobs", done := done + 1, len(fingerprints))
        self._delete_orphans(fingerprints, earlier_unfinished)

    def _conclude(self) -> Conclusion | None:
        if self._is_refused:
            causes, self.tally = [*self.tally.failed, *self.tally.skipped], Tally()
            raise InputError("\n".join(causes[:2]))
        if not self.tally.finished:
            return None
        with self.logger.explaining_faults():
            conclusion = conclude_sweep(
                self.logger.store,
                self.id,
                self.tally.finished,
                self.plan.study,
                self.listener.on_ranked,
                self.listener.notify,
            )
        if conclusion is None:
            return None
        self.listener.on_concluded(conclusion)
        for run_id in conclusion.winners:
            self.logger.log_model(run_id)
        return conclusion

    def _resume(self, waiting: dict[str, _Pending]) -> None:
        """Take the jobs that have finished before out of `waiting`."""
        total = len(waiting)
        draws: dict[str, str | None] = {}
        for run in self.logger.finished_before(waiting):
            planned, item = waiting[run.fingerprint]
            # A user's generator may lean on code or files that no fingerprint covers.
            if item.dataset is None and generator_digest(item.job):
                key = repr((planned.config["dataset"], item.job.seed, item.job.cv.column))
                if key not in draws:
                    draws[key] = interruptibly(partial(current_draw, item.job))
                if draws[key] != run.content:
                    continue
            self.tally.finished[run.run_id] = waiting.pop(run.fingerprint).item.job
            self.listener.on_resumed(run)
        if skipped := total - len(waiting):
            self.listener.notify(
                f"Skipping {skipped:,} of {counted(total, 'job')}, finished before with the same "
                "config, data and code."
            )

    def _record(self, pending: _Pending, outcome: JobOutcome) -> None:
        planned = pending.planned
        match outcome:
            case Success(result, seconds):
                with self.logger.deferring_interrupts():
                    run_id = self.logger.log_fit(planned, result, seconds)
                    self.tally.finished[run_id] = planned.job
                self.listener.on_finished(run_id, planned, result)
            case Skip(reason):
                self.tally.skipped[reason].append(self.logger.name(planned))
            case Failure(cause):
                self.tally.failed[cause].append(self.logger.name(planned))
                self.unlogged.append((pending, outcome))
                self.only_bad_input &= outcome.is_bad_input
        # Failures wait for as long as the whole sweep may be bad input, which leaves no run.
        while self.unlogged and not self._is_refused:
            (planned, item), failure = self.unlogged.pop()
            with self.logger.deferring_interrupts():
                self.logger.log_failure(planned, item.schema, failure)

    def _delete_orphans(
        self, fingerprints: Container[str], earlier_unfinished: Container[str]
    ) -> None:
        """Delete the unfinished runs that nothing is writing: those that were already unfinished
        when this sweep began, and those of its own whose creation a server never confirmed."""
        with self.logger.explaining_faults():
            self.logger.store.delete_runs(
                run.run_id
                for run in self.logger.unfinished(fingerprints)
                if run.run_id in earlier_unfinished or run.sweep == self.id
            )
