"""Finished fits, read back from the store."""

from collections.abc import Collection, Iterable
from functools import cache, partial

from mlflow.entities import Run

from regbench.report.runs import FinishedRun
from regbench.tracking import names
from regbench.tracking.artifacts import read_coefficients, read_folds, read_history, read_path
from regbench.tracking.model import read_predictor
from regbench.tracking.store import Store


def experiment_runs(store: Store) -> list[FinishedRun]:
    """Every fit, newest first."""
    return _finished(store, store.reader.tagged(names.KIND, "fit"))


def sweep_runs(store: Store, sweep: str, members: Collection[str] = ()) -> list[FinishedRun]:
    """The fits that a sweep logged, and those of its `members` that it resumed from others."""
    return _finished(store, store.reader.sweep_fits(sweep, members))


def _finished(store: Store, runs: Iterable[Run]) -> list[FinishedRun]:
    return [
        FinishedRun(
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
            sweep=run.data.tags.get(names.SWEEP),
            cautions=run.data.tags.get(names.CAUTIONS, "").splitlines(),
            coefficients=cache(partial(read_coefficients, store, run)),
        )
        for run in runs
    ]
