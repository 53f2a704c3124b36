"""A run's rows in the store. Its files are written between the first step and the last."""

import uuid
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from mlflow import MlflowClient
from mlflow.entities import DatasetInput, Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NAME, MLFLOW_USER
from mlflow.utils.uri import append_to_uri_path

from regbench.tracking import local

_METRIC_COLUMNS = ("run_uuid", "key", "value", "timestamp", "step", "is_nan")
_RUN_DEFAULTS = {
    "status": "RUNNING",
    "lifecycle_stage": "active",
    "source_type": "UNKNOWN",
    **dict.fromkeys(("source_name", "source_version", "entry_point_name"), ""),
    **dict.fromkeys(("end_time", "deleted_time")),
}
_RUN_COLUMNS = ("run_uuid", "experiment_id", "name", "user_id", "start_time", "artifact_uri")
_COLUMNS = {
    "runs": (*_RUN_COLUMNS, *_RUN_DEFAULTS),
    "tags": ("run_uuid", "key", "value"),
    "params": ("run_uuid", "key", "value"),
    "metrics": _METRIC_COLUMNS,
    "latest_metrics": _METRIC_COLUMNS,
    "datasets": (
        *("dataset_uuid", "experiment_id", "name", "digest"),
        *("dataset_source_type", "dataset_source", "dataset_schema", "dataset_profile"),
    ),
    "inputs": (
        "input_uuid",
        "source_type",
        "source_id",
        "destination_type",
        "destination_id",
        "step",
    ),
    "input_tags": ("input_uuid", "name", "value"),
}


class NewRun(NamedTuple):
    run_id: str
    artifact_uri: str


class RunEnd(NamedTuple):
    """What is written as a run ends."""

    params: Sequence[Param]
    metrics: Sequence[Metric]  # finite
    inputs: Sequence[DatasetInput]
    status: str
    time: int


class RunWriter(Protocol):
    def begin(self, name: str, tags: Mapping[str, str], time: int) -> NewRun: ...

    def end(self, run_id: str, run_end: RunEnd) -> None: ...


@dataclass(frozen=True)
class ClientWriter:
    client: MlflowClient
    experiment_id: str

    def begin(self, name: str, tags: Mapping[str, str], time: int) -> NewRun:
        info = self.client.create_run(self.experiment_id, time, dict(tags), name).info
        return NewRun(info.run_id, info.artifact_uri)

    def end(self, run_id: str, run_end: RunEnd) -> None:
        if run_end.inputs:
            self.client.log_inputs(run_id, list(run_end.inputs))
        self.client.log_batch(run_id, run_end.metrics, run_end.params, synchronous=True)
        self.client.set_terminated(run_id, run_end.status, run_end.time)


class SqliteWriter:
    """Writes the same rows as the client, which takes longer over them than a small job takes."""

    def __init__(self, database: Path, experiment_id: str) -> None:
        self.experiment_id = experiment_id
        self.connection = local.connect(database)
        weakref.finalize(self, self.connection.close)  # at the latest when Python exits
        if self.connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]:
            # Waiting for the disk at each commit would take most of a run's time, and in this
            # mode a power cut leaves the database sound without it.
            self.connection.execute("PRAGMA synchronous = NORMAL")

    def knows_tables(self) -> bool:
        query = "SELECT name FROM pragma_table_info(?)"
        return all(
            {name for (name,) in self.connection.execute(query, [table])} == set(columns)
            for table, columns in _COLUMNS.items()
        )

    def begin(self, name: str, tags: Mapping[str, str], time: int) -> NewRun:
        run_id = uuid.uuid4().hex
        artifact_uri = append_to_uri_path(self._artifact_location(), run_id, "artifacts")
        row = (run_id, self.experiment_id, name, tags.get(MLFLOW_USER, "unknown"), time)
        with self.connection:
            self._insert("runs", [(*row, artifact_uri, *_RUN_DEFAULTS.values())])
            self._insert(
                "tags", [(run_id, *tag) for tag in {**tags, MLFLOW_RUN_NAME: name}.items()]
            )
        return NewRun(run_id, artifact_uri)

    def end(self, run_id: str, run_end: RunEnd) -> None:
        by_step = sorted(run_end.metrics, key=lambda metric: metric.step)
        metrics = [(run_id, one.key, one.value, one.timestamp, one.step, 0) for one in by_step]
        with self.connection:
            self._insert("params", [(run_id, param.key, param.value) for param in run_end.params])
            self._insert("metrics", metrics)
            self._insert("latest_metrics", list({row[1]: row for row in metrics}.values()))
            for used in run_end.inputs:
                self._insert_input(run_id, used)
            self.connection.execute(
                "UPDATE runs SET status = ?, end_time = ? WHERE run_uuid = ?",
                (run_end.status, run_end.time, run_id),
            )

    def _artifact_location(self) -> str:
        found = self.connection.execute(
            "SELECT artifact_location FROM experiments "
            "WHERE experiment_id = ? AND lifecycle_stage = 'active'",
            [self.experiment_id],
        ).fetchall()
        if not found:
            raise MlflowException("The experiment has been deleted.")
        return str(found[0][0])

    def _insert_input(self, run_id: str, used: DatasetInput) -> None:
        data, link = used.dataset, uuid.uuid4().hex
        key = (self.experiment_id, data.name, data.digest)
        known = self.connection.execute(
            "SELECT dataset_uuid FROM datasets WHERE (experiment_id, name, digest) = (?, ?, ?)", key
        ).fetchall()
        data_id = known[0][0] if known else uuid.uuid4().hex
        if not known:
            source = (data.source_type, data.source, data.schema, data.profile)
            self._insert("datasets", [(data_id, *key, *source)])
        self._insert("inputs", [(link, "DATASET", data_id, "RUN", run_id, 0)])
        self._insert("input_tags", [(link, tag.key, tag.value) for tag in used.tags])

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        names, marks = ", ".join(_COLUMNS[table]), ", ".join("?" * len(_COLUMNS[table]))
        self.connection.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows)
