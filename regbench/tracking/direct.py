"""Runs read straight from SQLite, where the client would make an object of every value."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mlflow.entities import Run, RunData, RunInfo

from regbench.tracking.writers import SqliteWriter

_TAGGED = """
    SELECT run_uuid, user_id, start_time, end_time, artifact_uri FROM runs
    JOIN tags USING (run_uuid)
    WHERE key = ? AND value = ? AND experiment_id = ? AND status = ? AND lifecycle_stage = 'active'
    ORDER BY start_time DESC, run_uuid
"""


def read_directly(
    database: SqliteWriter,
    tag: tuple[str, str],
    is_wanted: Callable[[str, Mapping[str, str]], bool] = lambda run_id, tags: True,
    status: str = "FINISHED",
) -> Iterator[Run]:
    """The runs that the client would find by this tag's key and value, newest first."""
    execute, experiment = database.connection.execute, database.experiment_id

    def values(table: str, run_id: str) -> dict[str, Any]:
        return dict(execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id]))

    for run_id, user, start, end, files in execute(_TAGGED, (*tag, experiment, status)).fetchall():
        if is_wanted(run_id, tags := values("tags", run_id)):
            data = RunData()
            data.tags.update(tags)
            data.params.update(values("params", run_id))
            data.metrics.update(values("latest_metrics", run_id))
            yield Run(RunInfo(run_id, experiment, user, status, start, end, "active", files), data)
