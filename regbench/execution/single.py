"""One job, from its plan to its run in the store."""

import operator
import time
from collections.abc import Callable
from typing import Any

from regbench.config.plan import Plan
from regbench.data.loading import load_dataset
from regbench.execution.cores import cores_to_use
from regbench.execution.files import writable, write_file
from regbench.execution.listener import Listener
from regbench.execution.notices import compilation_announced
from regbench.execution.run_logger import RunLogger
from regbench.job import Job
from regbench.report.predictions import PREDICTIONS_OPENING, held_out_csv
from regbench.result import Result
from regbench.runner import check_job, run_job
lazy from regbench.report.run_figures import run_figures


def run_single(
    plan: Plan, listener: Listener, perform: Callable[[Callable[[], Any]], Any] = operator.call
) -> tuple[Result, str]:
    """The job's result, and the id of its run. `perform` calls the long steps.

    Whatever can be refused is refused first: the cheapest checks, then the store, then work.
    """
    (planned,), settings = plan.jobs, plan.settings
    job = planned.job
    check_job(job)
    name = settings.predictions_file
    out = writable("predictions", name, PREDICTIONS_OPENING, _inputs(job)) if name else None
    cores = cores_to_use(settings.workers)
    with listener.progress() as progress:
        progress("Reading the data", 0, 0)
        dataset = perform(lambda: load_dataset(job.dataset, job.seed, job.cv.column, plan.frames))
        progress("Opening the store", 0, 0)
        logger = RunLogger(plan, listener.notify)
        logger.open()
        progress("Fitting", 0, 0)
        start = time.perf_counter()
        with compilation_announced(listener.notify):
            result = perform(lambda: run_job(job, dataset, cores, progress, in_detail=True))
        seconds = time.perf_counter() - start

        if out:
            write_file(out, held_out_csv(result))
            listener.notify(f"Wrote the held-out predictions to {out}.")

        progress("Logging the run", 0, 0)

        figures = run_figures(result)
        with logger.deferring_interrupts():
            run_id = logger.log_fit(planned, result, seconds, figures)
        if result.model:
            logger.log_model(run_id)
    return result, run_id


def _inputs(job: Job) -> list[str]:
    return [path for key in ("path", "test") if (path := getattr(job.dataset, key, None))]
