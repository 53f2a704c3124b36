"""One job, from its plan to its run in the store."""

import operator
import time
from collections.abc import Callable
from typing import Any

from regbench.cli.interrupts import interruptibly
from regbench.cli.logbook import Logbook
from regbench.cli.output import print_result_json
from regbench.cli.plan import Plan
from regbench.cli.preparation import compilation_announced, cores_to_use
from regbench.data.loading import load_dataset
from regbench.report.console import warn
from regbench.report.progress import progress_display
from regbench.result import Result
from regbench.runner import check_job, run_job


def run_and_report(plan: Plan) -> None:
    result, run_id = run_single(plan, interruptibly)
    if plan.settings.output == "json":
        print_result_json(run_id, plan.jobs[0].params, result)
        for note in (*result.schema.notes, *result.notes, *result.cautions):
            warn(note)
        return
    from regbench.report.run_summary import print_run_summary

    footer = [f"Run: {run_id}", f"Browse: regbench ui{plan.settings.tracking.words}"]
    print_run_summary(result, plan.jobs[0].data_name, footer)


def run_single(
    plan: Plan, perform: Callable[[Callable[[], Any]], Any] = operator.call
) -> tuple[Result, str]:
    """Whatever can be refused is refused first: the cheapest checks, then the store, then work.

    `perform` calls the long steps.
    """
    (planned,), settings = plan.jobs, plan.settings
    job = planned.job
    check_job(job)
    cores = cores_to_use(settings.workers)
    with progress_display() as progress:
        progress("Reading the data", 0, 0)
        dataset = perform(lambda: load_dataset(job.dataset, job.seed, job.cv.column))
        progress("Opening the store", 0, 0)
        logbook = Logbook(plan)
        logbook.open()
        progress("Fitting", 0, 0)
        start = time.perf_counter()
        with compilation_announced():
            result = perform(lambda: run_job(job, dataset, cores, progress))
        seconds = time.perf_counter() - start

        progress("Logging the run", 0, 0)
        from regbench.report.run_figures import run_figures

        figures = run_figures(result)
        with logbook.undisturbed():
            run_id = logbook.log_fit(planned, result, seconds, figures)
        logbook.log_model(run_id)
    return result, run_id
