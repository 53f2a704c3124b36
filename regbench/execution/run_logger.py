"""Logging a plan's runs to the store. MLflow is imported on first use."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property

from regbench.errors import InputError
from regbench.execution.fingerprint import code_digest, fingerprint, generator_digest
from regbench.execution.interrupts import uninterrupted
from regbench.execution.listener import Notify
from regbench.execution.notices import notice_after
from regbench.tracking.connection import connect
lazy from regbench.config.job_config import PlannedJob
lazy from regbench.config.plan import Plan
lazy from regbench.data.dataset import Schema
lazy from regbench.execution.work import Failure
lazy from regbench.result import Result
lazy from regbench.tracking.faults import STORE_FAULTS, describe_fault
lazy from regbench.tracking.fits import Provenance, failure_record, fit_record
lazy from regbench.tracking.model import log_model
lazy from regbench.tracking.record import RunRecord
lazy from regbench.tracking.resume import EarlierRun, earlier_runs
lazy from regbench.tracking.store import Store

# Before a slow write is reported. Less would alarm on a busy server; more would look like a hang.
_QUIET_SECONDS = 15
_UNLOGGED_DEFAULTS = {
    "features": "linear",
    **dict.fromkeys(("loss", "cv.metric", "features.log_target", "dataset.drop"), ""),
}


class RunLogger:
    def __init__(self, plan: Plan, notify: Notify, sweep: str | None = None) -> None:
        self.tracking = plan.settings.tracking
        self.is_local = self.tracking.scheme == "sqlite"
        self.notify = notify
        self.sweep = sweep
        self.swept_keys = _swept_keys(plan.jobs)

    @cached_property
    def store(self) -> Store:
        return connect(self.tracking, self.notify, create=True)

    def open(self) -> Store:
        """Open the store now, so that a fault in it is found before any computing."""
        return self.store

    def name(self, planned: PlannedJob) -> str:
        """What tells this job from the others comes early, since the UI cuts a name short."""
        params = planned.params
        keys = dict.fromkeys([*self.swept_keys, "features"])
        rest = [f"{key}={params[key]}" for key in keys if key in params]
        is_named = "dataset.target" in self.swept_keys or "dataset.target" not in params
        target = [] if is_named else [f"target={params['dataset.target']}"]
        return " ".join([planned.method_name, *rest, "on", planned.data_name, *target])

    def log_fit(
        self,
        planned: PlannedJob,
        result: Result,
        seconds: float,
        figures: Mapping[str, bytes] | None = None,
    ) -> str:
        record = fit_record(self._provenance(planned, result.schema), result, seconds, figures)
        return self._write(record)

    def log_failure(self, planned: PlannedJob, schema: Schema | None, failure: Failure) -> None:
        record = failure_record(self._provenance(planned, schema), failure.cause, failure.traceback)
        self._write(record)

    def log_model(self, run_id: str) -> None:
        with self.explaining_faults(), self.deferring_interrupts():
            log_model(self.store.client, run_id)

    def finished_before(self, fingerprints: Container[str]) -> Iterator[EarlierRun]:
        return self._earlier(fingerprints, "FINISHED")

    def unfinished(self, fingerprints: Container[str]) -> list[EarlierRun]:
        """Runs that a kill cut short, or that another command is writing this moment."""
        return list(self._earlier(fingerprints, "RUNNING"))

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:  # of stdout, not of the store
            raise
        except STORE_FAULTS as error:
            raise InputError(
                f"Cannot use the MLflow store at {self.tracking.shown}: "
                f"{describe_fault(error)}\nMend it and run the command again. Logged runs are kept."
            ) from None

    def deferring_interrupts(self) -> AbstractContextManager[None]:
        """Let a local write end before Ctrl-C takes effect. A remote one might never end."""
        return uninterrupted() if self.is_local else nullcontext()

    def _earlier(self, fingerprints: Container[str], status: str) -> Iterator[EarlierRun]:
        return earlier_runs(self.store, code_digest(), fingerprints, status)

    def _write(self, record: RunRecord) -> str:
        waiting = f"{self.tracking.shown} is not answering. Still trying; Ctrl-C gives up."
        with (
            self.explaining_faults(),
            nullcontext() if self.is_local else notice_after(_QUIET_SECONDS, self.notify, waiting),
        ):
            return self.store.write_run(record)

    def _provenance(self, planned: PlannedJob, schema: Schema | None) -> Provenance:
        return Provenance(
            name=self.name(planned),
            params=planned.params,
            config_yaml=planned.config_yaml(),
            fingerprint=fingerprint(planned.identity, planned.job, schema),
            code=code_digest(),
            sweep=self.sweep,
            generator=generator_digest(planned.job),
        )


def _swept_keys(jobs: Sequence[PlannedJob]) -> list[str]:
    """The params that take several values, but for those that follow from a choice of group."""
    seen: dict[tuple[str, str | None], set[str]] = {}
    for planned in jobs:
        params = planned.params
        for key, value in params.items():
            group, dot, _ = key.partition(".")
            seen.setdefault((key, params[group] if dot else None), set()).add(value)
        for key, default in _UNLOGGED_DEFAULTS.items():
            seen.setdefault((key, None), set()).add(params.get(key, default))
    keys = dict.fromkeys(key for (key, _), values in seen.items() if len(values) > 1)
    return [key for key in keys if key not in ("dataset", "dataset.path", "penalty", "model")]
