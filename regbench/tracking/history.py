"""Finished fits, read back from the store."""

from collections.abc import Collection
from functools import cache, partial

from mlflow.entities import Run
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NAME

from regbench.report.runs import FinishedRun
from regbench.tracking import names
from regbench.tracking.artifacts import (
    read_coefficients,
    read_effects,
    read_folds,
    read_history,
    read_path,
)
from regbench.tracking.model import read_predictor
from regbench.tracking.store import Store


def experiment_runs(store: Store) -> list[FinishedRun]:
    """Every fit, newest first."""
    return [finished_run(store, run) for run in store.reader.tagged(names.KIND, "fit")]


def sweep_runs(store: Store, sweep: str, members: Collection[str] = ()) -> list[FinishedRun]:
    """The fits that a sweep logged, and those of its `members` that it resumed from others."""
    return [finished_run(store, run) for run in store.reader.sweep_fits(sweep, members)]


def finished_run(store: Store, run: Run) -> FinishedRun:
    return FinishedRun(
        run_id=run.info.run_id,
        params=run.data.params,
        metrics=run.data.metrics,
        converged=run.data.tags[names.CONVERGED] == "true",
        digest=run.data.tags.get(names.DATA),
        folds=cache(partial(read_folds, store, run)),
        path=partial(read_path, store, run),
        history=partial(read_history, store, run),
        predictor=partial(read_predictor, store, run),
        content=run.data.tags.get(names.CONTENT),
        generator=run.data.tags.get(names.GENERATOR),
        name=run.data.tags.get(MLFLOW_RUN_NAME, ""),
        notes=run.data.tags.get(names.NOTES, "").splitlines(),
        solver=run.data.tags.get(names.SOLVER),
        tuned=run.data.tags.get(names.TUNED) == "true",
        started=run.info.start_time,
        sweep=run.data.tags.get(names.SWEEP),
        cautions=run.data.tags.get(names.CAUTIONS, "").splitlines(),
        coefficients=cache(partial(read_coefficients, store, run)),
        effects=cache(partial(read_effects, store, run)),
        scored=run.data.tags.get(names.SCORED),
        columns=run.data.tags.get(names.COLUMNS),
        test=run.data.tags.get(names.TEST),
    )
