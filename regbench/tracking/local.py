"""A store on this machine: one SQLite file, and the folder mlruns/ beside it for artifacts."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.utils.file_utils import local_file_uri_to_path
from sqlalchemy import URL

# The tag of an experiment whose files are in mlruns/ beside the database, wherever that is.
KEPT_BESIDE = "regbench.files_beside_store"


def sqlite_uri(database: Path) -> str:
    return URL.create("sqlite", database=database.as_posix()).render_as_string()


def artifact_home(database: Path) -> Path:
    return database.with_name("mlruns")


def exists(database: Path) -> bool:
    return database.exists() and database.stat().st_size > 0


def create(database: Path) -> None:
    """Make the store appear whole or not at all.

    MLflow's migration survives neither a second process nor a kill, so it runs on a scratch file.
    """
    home = artifact_home(database)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if exists(database):
            return
        draft = home / ".new-store"
        draft.unlink(missing_ok=True)
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = Path(folder, "mlflow.db")
            MlflowClient(sqlite_uri(scratch))
            with closing(connect(scratch)) as source, closing(connect(draft)) as copy:
                source.backup(copy)
                # Without it, an open reader such as the UI locks writers out.
                copy.execute("PRAGMA journal_mode = WAL")
        # A log left by a store that was deleted would be replayed into the new one.
        for suffix in ("-wal", "-shm"):
            Path(f"{database}{suffix}").unlink(missing_ok=True)
        draft.replace(database)


def release(client: MlflowClient) -> None:
    """Close MLflow's connections. The last to close folds SQLite's -wal file into the database."""
    with suppress(AttributeError):  # MLflow has no public way
        client._tracking_client.store.engine.dispose()


def is_beside(database: Path, location: str) -> bool:
    return _path(location).is_relative_to(artifact_home(database))


def follow_move(database: Path) -> list[str]:
    """Point a store that was moved or copied at its new folder, and say what was done.

    MLflow keeps absolute paths and has no call to change them. Left alone, it would find no old
    artifacts and write new ones to the old place.
    """
    home = artifact_home(database)

    def stale_paths(table: str, column: str) -> list[_StalePath]:
        rows = connection.execute(
            f"SELECT rowid, {column} FROM {table} WHERE instr({column}, ?) != 1 AND experiment_id "
            "IN (SELECT experiment_id FROM experiment_tags WHERE key = ?)",
            (f"{home.as_uri()}/", KEPT_BESIDE),
        )
        found = (_StalePath(table, column, row, _path(uri), home) for row, uri in rows)
        return [stale for stale in found if stale.old != stale.new]

    with closing(connect(database)) as connection, connection:
        experiments = stale_paths("experiments", "artifact_location")
        files = stale_paths("runs", "artifact_uri")
        files += stale_paths("logged_models", "artifact_location")
        # Files that were not moved are still read from the old place.
        arrived = [stale for stale in files if stale.new.exists()]
        for stale in experiments + arrived:
            connection.execute(
                f"UPDATE {stale.table} SET {stale.column} = ? WHERE rowid = ?",
                (stale.new.as_uri(), stale.row),
            )
    if not experiments:
        return []
    old_home = experiments[0].old_home
    note = f"This store has moved from {old_home.parent}. Its files now go to {home}."
    if len(arrived) < len(files):
        note += f" Those of earlier runs did not come along: move {old_home} here too."
    return [note]


@dataclass(frozen=True)
class _StalePath:
    """A stored path into a former mlruns/."""

    table: str
    column: str
    row: int
    old: Path
    home: Path

    @property
    def old_home(self) -> Path:
        return next((each for each in self.old.parents if each.name == self.home.name), self.home)

    @property
    def new(self) -> Path:
        if not self.old.is_relative_to(self.old_home):  # someone chose another place on purpose
            return self.old
        return self.home / self.old.relative_to(self.old_home)


def _path(uri: str) -> Path:
    return Path(local_file_uri_to_path(uri))


def connect(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(database, timeout=20, check_same_thread=False)
