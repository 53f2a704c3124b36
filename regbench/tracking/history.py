"""Finished fits, read back from the store."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any

from mlflow.entities import Run, RunData, RunInfo

from regbench.errors import InputError
from regbench.report.runs import FinishedRun
from regbench.tracking import names
from regbench.tracking.artifacts import read_folds, read_history, read_path
from regbench.tracking.store import Store
from regbench.tracking.writers import SqliteWriter

FITS = f"tags.`{names.KIND}` = 'fit'"
_IDS_IN_A_FILTER = 200
_FITS_IN_SQL = """
    SELECT runs.run_uuid, sweep.value, user_id, start_time, end_time, artifact_uri FROM runs
    JOIN tags AS kind ON kind.run_uuid = runs.run_uuid AND kind.key = ? AND kind.value = 'fit'
    LEFT JOIN tags AS sweep ON sweep.run_uuid = runs.run_uuid AND sweep.key = ?
    WHERE experiment_id = ? AND status = 'FINISHED' AND lifecycle_stage = 'active'
    ORDER BY start_time DESC, runs.run_uuid
"""


def experiment_runs(store: Store) -> list[FinishedRun]:
    """Every fit, newest first."""
    if isinstance(store.writer, SqliteWriter):
        return _finished(store, _read_directly(store.writer, lambda run_id, sweep: True))
    return _finished(store, store.search(FITS))


def sweep_runs(store: Store, sweep: str, members: Collection[str] = ()) -> list[FinishedRun]:
    """The fits that a sweep logged, and those of its `members` that it resumed from others."""
    ids = set(members)
    if isinstance(store.writer, SqliteWriter):
        found = _read_directly(store.writer, lambda run_id, its: its == sweep or run_id in ids)
        return _finished(store, found)
    runs = list(store.search(f"{FITS} AND {in_sweep(sweep)}"))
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


def _read_directly(
    database: SqliteWriter, is_wanted: Callable[[str, str | None], bool]
) -> Iterator[Run]:
    """The fits that the client would find, without its object for every param and metric.

    `is_wanted` gets a run's id and that of its sweep.
    """
    execute, experiment = database.connection.execute, database.experiment_id
    fits = execute(_FITS_IN_SQL, (names.KIND, names.SWEEP, experiment)).fetchall()
    for run_id, sweep, user, start, end, files in fits:
        if is_wanted(run_id, sweep):
            data = RunData()
            tables: dict[str, dict[str, Any]] = {
                "params": data.params,
                "latest_metrics": data.metrics,
                "tags": data.tags,
            }
            for table, values in tables.items():
                values.update(
                    execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id])
                )
            yield Run(
                RunInfo(run_id, experiment, user, "FINISHED", start, end, "active", files), data
            )


def _finished(store: Store, runs: Iterable[Run]) -> list[FinishedRun]:
    return [
        FinishedRun(
            run_id=run.info.run_id,
            params=run.data.params,
            metrics=run.data.metrics,
            converged=run.data.tags[names.CONVERGED] == "true",
            digest=run.data.tags.get(names.DATA),
            folds=partial(read_folds, store, run),
            path=partial(read_path, store, run),
            history=partial(read_history, store, run),
        )
        for run in runs
    ]
