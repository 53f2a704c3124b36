"""The last step of logging a run: its params, its metrics and its final status, as one batch."""

import sqlite3
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from regbench.tracking import local

_METRIC_COLUMNS = ("run_uuid", "key", "value", "timestamp", "step", "is_nan")
_COLUMNS = {
    "params": ("run_uuid", "key", "value"),
    "metrics": _METRIC_COLUMNS,
    "latest_metrics": _METRIC_COLUMNS,
}


@dataclass(frozen=True)
class Batch:
    run_id: str
    params: Sequence[Param]
    metrics: Sequence[Metric]  # finite
    status: str
    end_time: int


BatchWriter = Callable[[Batch], None]


def batch_writer(client: MlflowClient, database: Path | None) -> BatchWriter:
    """A SQLite store is written directly, provided that its tables are the ones we know.

    The client builds an object for each row, which costs more than a small job does.
    """
    if database is not None:
        connection = local.connect(database)
        if all(_columns(connection, table) == set(known) for table, known in _COLUMNS.items()):
            writer = partial(_write_rows, connection)
            weakref.finalize(writer, connection.close)  # at the latest when Python exits
            return writer
        connection.close()
    return partial(_write_through, client)


def _write_through(client: MlflowClient, batch: Batch) -> None:
    client.log_batch(batch.run_id, batch.metrics, batch.params, synchronous=True)
    client.set_terminated(batch.run_id, batch.status, batch.end_time)


def _write_rows(connection: sqlite3.Connection, batch: Batch) -> None:
    run_id = batch.run_id
    by_step = sorted(batch.metrics, key=lambda metric: metric.step)
    metrics = [(run_id, each.key, each.value, each.timestamp, each.step, 0) for each in by_step]
    rows: dict[str, Sequence[tuple[object, ...]]] = {
        "params": [(run_id, param.key, param.value) for param in batch.params],
        "metrics": metrics,
        "latest_metrics": list({row[1]: row for row in metrics}.values()),
    }
    with connection:
        for table, columns in _COLUMNS.items():
            names, marks = ", ".join(columns), ", ".join("?" * len(columns))
            connection.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows[table])
        connection.execute(
            "UPDATE runs SET status = ?, end_time = ? WHERE run_uuid = ?",
            (batch.status, batch.end_time, run_id),
        )


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {
        name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table])
    }
