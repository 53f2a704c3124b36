"""Finished fits, read back from the store."""

from collections.abc import Collection, Iterable
from functools import cache, partial

from mlflow.entities import Run

from regbench.errors import InputError
from regbench.report.runs import FinishedRun
from regbench.tracking import names
from regbench.tracking.artifacts import read_folds, read_history, read_path
from regbench.tracking.direct import read_directly
from regbench.tracking.model import read_predictor
from regbench.tracking.store import Store
from regbench.tracking.writers import SqliteWriter

_IDS_IN_A_FILTER = 200


def experiment_runs(store: Store) -> list[FinishedRun]:
    """Every fit, newest first."""
    if isinstance(store.writer, SqliteWriter):
        return _finished(store, read_directly(store.writer, (names.KIND, "fit")))
    return _finished(store, store.search(names.FITS))


def sweep_runs(store: Store, sweep: str, members: Collection[str] = ()) -> list[FinishedRun]:
    """The fits that a sweep logged, and those of its `members` that it resumed from others."""
    ids = set(members)
    if isinstance(store.writer, SqliteWriter):
        found = read_directly(
            store.writer,
            (names.KIND, "fit"),
            lambda run_id, tags: tags.get(names.SWEEP) == sweep or run_id in ids,
        )
        return _finished(store, found)
    runs = list(store.search(f"{names.FITS} AND {in_sweep(sweep)}"))
    resumed = sorted(ids - {run.info.run_id for run in runs})
    for start in range(0, len(resumed), _IDS_IN_A_FILTER):
        some = ", ".join(map(_quoted, resumed[start : start + _IDS_IN_A_FILTER]))
        runs += store.search(f"attributes.run_id IN ({some})")
    return _finished(store, runs)


def in_sweep(sweep: str) -> str:
    return f"tags.`{names.SWEEP}` = {_quoted(sweep)}"


def _quoted(identifier: str) -> str:
    """MLflow's filters cannot escape a quote, so only the characters of ids are let in."""
    if not identifier.replace("-", "").replace("_", "").isalnum():
        raise InputError(f"{identifier!r} is not the id of a sweep. Try sweep=last.")
    return f"'{identifier}'"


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
        )
        for run in runs
    ]
