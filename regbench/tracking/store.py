"""An open MLflow store, and the experiment in it that regbench uses."""

import atexit
import getpass
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Experiment, Metric, Param, Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository
from mlflow.utils.validation import MAX_PARAM_VAL_LENGTH, MAX_TAG_VAL_LENGTH

from regbench import __version__
from regbench.errors import InputError, nearest_hint
from regbench.tracking import local, names
from regbench.tracking.address import Tracking, without_credentials
from regbench.tracking.dashboard.views import Views
from regbench.tracking.faults import STORE_FAULTS, describe_fault, with_retries
from regbench.tracking.readers import ClientReader, RunReader, SqliteReader
from regbench.tracking.record import RunRecord
from regbench.tracking.writers import ClientWriter, RunEnd, RunWriter, SqliteWriter


@dataclass(frozen=True, repr=False)
class Store:
    client: MlflowClient
    uri: str  # may hold credentials: print `shown_uri`
    tracking: Tracking
    experiment_id: str
    experiment_name: str
    reader: RunReader
    writer: RunWriter
    notes: tuple[str, ...]  # what opening it repaired, for the user

    @property
    def shown_uri(self) -> str:
        return self.tracking.shown

    @property
    def words(self) -> str:
        return self.tracking.words

    @property
    def is_server(self) -> bool:
        return self.uri.startswith("http")

    def search(self, filter_string: str = "", status: str = "FINISHED") -> Iterator[Run]:
        """The experiment's runs, newest first. Only those that finished are whole."""
        return ClientReader(self.client, self.experiment_id).search(filter_string, status)

    def newest(self, filter_string: str) -> Run | None:
        """Of the finished runs that this filter finds."""
        query = f"attributes.status = 'FINISHED' AND {filter_string}"
        runs = self.client.search_runs([self.experiment_id], query, max_results=1)
        return runs[0] if runs else None

    def read_artifact(self, run: Run, name: str) -> bytes:
        files = self._files(run.info.artifact_uri)
        try:
            if isinstance(files, LocalArtifactRepository):
                return Path(files.artifact_dir, name).read_bytes()
            with TemporaryDirectory() as folder:
                return Path(files.download_artifacts(name, folder)).read_bytes()
        except STORE_FAULTS as error:
            raise InputError(
                f"Cannot read {name} of run {run.info.run_id}. Its files should be in "
                f"{without_credentials(run.info.artifact_uri)}: restore them, or delete the run."
            ) from error

    def write_run(self, record: RunRecord) -> str:
        """Log one run. Its status is set last, so a run cut short never counts as finished."""
        now = record.ended or int(time.time() * 1000)
        tags = {**_COMMON_TAGS, **record.tags}
        run_id, artifact_uri = self._retrying(self.writer.begin)(
            record.name[:250],
            {key: value[:MAX_TAG_VAL_LENGTH] for key, value in tags.items()},
            now - int(record.seconds * 1000),
        )
        self._write_files(self._files(artifact_uri), record.artifacts)
        params = [Param(key, value[:MAX_PARAM_VAL_LENGTH]) for key, value in record.params.items()]
        run_end = RunEnd(params, _metrics(record, now), record.inputs, record.status, now)
        self._retrying(self.writer.end)(run_id, run_end)
        return run_id

    def add_artifacts(self, run: Run, contents: Mapping[str, bytes]) -> None:
        self._write_files(self._files(run.info.artifact_uri), contents)

    def delete_runs(self, run_ids: Iterable[str]) -> None:
        for run_id in list(run_ids):  # before any deletion shifts the pages of a search
            self.client.delete_run(run_id)

    def _write_files(self, files: ArtifactRepository, contents: Mapping[str, bytes]) -> None:
        if isinstance(files, LocalArtifactRepository):
            _fill(files.artifact_dir, contents)
        else:
            with TemporaryDirectory() as folder:
                _fill(folder, contents)
                self._retrying(files.log_artifacts)(folder)

    def _retrying[Step: Callable[..., Any]](self, step: Step) -> Step:
        return step if self.tracking.scheme == "sqlite" else with_retries(step)

    def _files(self, artifact_uri: str) -> ArtifactRepository:
        # The client's own artifact calls would first fetch the whole run again.
        return get_artifact_repository(artifact_uri, tracking_uri=self.uri)


def _fill(folder: str, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _metrics(record: RunRecord, now: int) -> list[Metric]:
    curves = {**{key: {0: value} for key, value in record.metrics.items()}, **record.curves}
    return [
        Metric(key, float(value), now, step)
        for key, curve in curves.items()
        for step, value in curve.items()
        if math.isfinite(value)  # MLflow would hand infinity back as a number
    ]


def open_store(tracking: Tracking, create: bool = False) -> Store:
    """Open the store and the experiment. Unless `create` is set, both must exist already."""
    database = tracking.sqlite_file()
    uri = local.sqlite_uri(database) if database else tracking.address
    try:
        notes = _prepare(database, create) if database else []
        client = MlflowClient(uri)
        if database:
            local.release(client)  # in a notebook, it may still hold a file that has been replaced
            atexit.register(local.release, client)
        experiment = _find(client, tracking) or _create(client, tracking, database, create)
        if database and create:
            _mark_if_beside(client, experiment, database)
    except STORE_FAULTS as error:
        raise InputError(
            f"Cannot open the MLflow store at {tracking.shown}: {describe_fault(error)}\n"
            "Mend it, or give another tracking.uri."
        ) from None
    reader, writer = _backend(client, experiment.experiment_id, database)
    store = Store(
        client=client,
        uri=uri,
        tracking=tracking,
        experiment_id=experiment.experiment_id,
        experiment_name=experiment.name,
        reader=reader,
        writer=writer,
        notes=tuple(notes),
    )
    _require_usable(store, experiment)
    return store


def _backend(
    client: MlflowClient, experiment_id: str, database: Path | None
) -> tuple[RunReader, RunWriter]:
    """A SQLite store is used directly, provided that its tables are the ones we know."""
    if database is not None and (direct := SqliteWriter(database, experiment_id)).knows_tables():
        return SqliteReader(direct.connection, experiment_id), direct
    return ClientReader(client, experiment_id), ClientWriter(client, experiment_id)


def _prepare(database: Path, create: bool) -> list[str]:
    if not local.exists(database):
        if not create:
            raise InputError(
                f"There is no store at {database}. Run a job first, as in "
                "`regbench penalty=lasso`, or give tracking.uri."
            )
        local.create(database)
    return local.follow_move(database)


def _find(client: MlflowClient, tracking: Tracking) -> Experiment | None:
    if tracking.experiment_id:
        return client.get_experiment(tracking.experiment_id)
    return client.get_experiment_by_name(tracking.experiment_name)


def _create(
    client: MlflowClient, tracking: Tracking, database: Path | None, allowed: bool
) -> Experiment:
    name = tracking.experiment_name
    if not allowed:
        known = [experiment.name for experiment in client.search_experiments()]
        raise InputError(
            f"{tracking.shown} has no experiment {name!r} (tracking.experiment). "
            + nearest_hint(name, known)
        )
    location = None
    if database:  # MLflow's own choice would be under the working folder, wherever the store is
        home = local.artifact_home(database).as_uri()
        location = f"{home}/experiment-{re.sub('[^A-Za-z0-9]+', '-', name)[:40]}"
    try:
        Views(client, client.create_experiment(name, location)).describe()
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":  # else another command created it first
            raise
    experiment = client.get_experiment_by_name(name)
    assert experiment is not None
    return experiment


def _mark_if_beside(client: MlflowClient, experiment: Experiment, database: Path) -> None:
    unmarked = experiment.lifecycle_stage == "active" and local.KEPT_BESIDE not in experiment.tags
    if unmarked and local.is_beside(database, experiment.artifact_location):
        with suppress(MlflowException):  # another command is setting the same tag
            client.set_experiment_tag(experiment.experiment_id, local.KEPT_BESIDE, "true")


def _require_usable(store: Store, experiment: Experiment) -> None:
    if experiment.lifecycle_stage != "active":
        raise InputError(
            f"The experiment {experiment.name!r} was deleted, and MLflow keeps its name taken. "
            "Give another tracking.experiment, or restore it:\n"
            f'MLFLOW_TRACKING_URI="{store.shown_uri}" mlflow experiments restore '
            f"--experiment-id {experiment.experiment_id}"
        )
    if experiment.artifact_location.startswith("mlflow-artifacts:") and not store.is_server:
        raise InputError(
            f"The experiment {experiment.name!r} keeps its files behind an MLflow server. "
            "Give that server as tracking.uri, or give another tracking.experiment."
        )


def _common_tags() -> dict[str, str]:
    tags = {
        names.FORMAT: names.FORMAT_VERSION,
        names.VERSION: __version__,
        "mlflow.source.name": "regbench",
        "mlflow.source.type": "LOCAL",
    }
    with suppress(KeyError, OSError):  # a container's user may have no name
        tags["mlflow.user"] = getpass.getuser()
    return tags


_COMMON_TAGS = _common_tags()
