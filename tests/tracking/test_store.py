import math
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from mlflow.entities import Dataset, DatasetInput, InputTag
from mlflow.exceptions import MlflowException

from regbench.errors import InputError
from regbench.tracking import local, names
from regbench.tracking.address import Tracking
from regbench.tracking.readers import ClientReader
from regbench.tracking.record import RunRecord
from regbench.tracking.store import open_store
from regbench.tracking.writers import ClientWriter, SqliteWriter

RECORD = RunRecord(
    "a run",
    params={"long": "x" * 7000},
    metrics={"score": 0.5},
    curves={"curve": {0: 3.0, 7: 2.0}},
    artifacts={"top.txt": b"top", "figures/deep.txt": b"deep"},
)


def at(folder):
    return Tracking(local.sqlite_uri(folder / "mlflow.db"))


def store_with_a_run(folder, empty_database):
    folder.mkdir()
    shutil.copy(empty_database, folder)
    store = open_store(at(folder), create=True)
    store.write_run(RECORD)
    with closing(sqlite3.connect(folder / "mlflow.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # as the end of a process does
    return store


def test_a_run_comes_back_as_it_was_written(store):
    run_id = store.write_run(RECORD)
    (run,) = store.search()
    assert (run.info.run_id, run.info.run_name) == (run_id, "a run")
    assert run.data.metrics == {"score": 0.5, "curve": 2.0}
    assert run.data.params == {"long": "x" * 6000}
    assert run.data.tags[names.FORMAT] == "1"
    curve = store.client.get_metric_history(run_id, "curve")
    assert {point.step: point.value for point in curve} == RECORD.curves["curve"]
    assert {name: store.read_artifact(run, name) for name in RECORD.artifacts} == RECORD.artifacts
    with pytest.raises(InputError, match=f"Cannot read gone.csv of run {run_id}"):
        store.read_artifact(run, "gone.csv")


def test_direct_writes_leave_the_rows_that_mlflows_client_would(store, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1e9)
    data = Dataset("t.csv", "abc", "local", "{}", profile='{"num_rows": 3}')
    record = replace(
        RECORD,
        metrics={"score": 0.1 + 0.2, "count": 3, "lost": math.inf},
        inputs=[DatasetInput(data, [InputTag("context", "training")])],
    )
    with closing(sqlite3.connect("mlflow.db")) as first, closing(sqlite3.connect("b.db")) as second:
        first.backup(second)
    twin = open_store(Tracking("sqlite:///b.db"))
    twin = replace(twin, writer=ClientWriter(twin.client, twin.experiment_id))
    assert isinstance(store.writer, SqliteWriter)

    def contents(store):
        """The whole database after two runs, without the random ids, and the runs' inputs."""
        run_ids = [store.write_run(record) for _ in range(2)]
        with closing(sqlite3.connect(store.tracking.sqlite_file())) as connection:
            rows = sorted(re.sub("[0-9a-f]{32}", "ID", row) for row in connection.iterdump())
        return rows, [store.client.get_run(each).inputs.to_dictionary() for each in run_ids]

    direct = contents(store)
    assert direct == contents(twin)
    assert any("'score'" in row for row in direct[0])
    assert not any("'lost'" in row for row in direct[0])


def test_tables_that_we_do_not_know_are_left_to_mlflows_client(workdir):
    with closing(sqlite3.connect("mlflow.db")) as connection:
        connection.execute("ALTER TABLE metrics ADD COLUMN from_a_later_mlflow TEXT")
    store = open_store(Tracking(), create=True)
    assert isinstance(store.writer, ClientWriter)
    assert isinstance(store.reader, ClientReader)


def test_a_run_cut_short_is_not_finished(store):
    with pytest.raises(TypeError):
        store.write_run(RunRecord("cut", metrics={"score": 1.0}, artifacts={"file": None}))
    assert list(store.search()) == []
    assert len(list(store.search(status="RUNNING"))) == 1


def test_a_new_store_is_made_where_it_is_asked_for_and_nowhere_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "100% sûr? #1 %41"
    folder.mkdir()
    (folder / "mlflow.db").touch()  # as a look with sqlite3 leaves it
    (folder / "mlruns").mkdir()
    (folder / "mlruns" / ".new-store").write_text("what a killed command left")
    store = open_store(at(folder), create=True)
    store.write_run(RECORD)
    assert list(tmp_path.iterdir()) == [folder]
    assert [file.read_bytes() for file in folder.glob("mlruns/**/top.txt")] == [b"top"]
    assert store.read_artifact(next(store.search()), "top.txt") == b"top"


def test_a_kill_during_the_migration_leaves_no_store(tmp_path, monkeypatch):
    def die_midway(uri):
        with closing(sqlite3.connect(Tracking(uri).sqlite_file())) as connection:
            connection.execute("CREATE TABLE runs (half TEXT)")
        raise KeyboardInterrupt

    monkeypatch.setattr(local, "MlflowClient", die_midway)
    with pytest.raises(KeyboardInterrupt):
        local.create(tmp_path / "mlflow.db")
    assert not (tmp_path / "mlflow.db").exists()


def test_an_open_reader_does_not_lock_the_writer_out(store):
    with closing(sqlite3.connect("mlflow.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM runs").fetchall()
        store.write_run(RECORD)
    assert len(list(store.search())) == 1


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_store_uses_its_new_folder(transfer, tmp_path, empty_database):
    old, new = tmp_path / "old place", tmp_path / "new 100%"
    store_with_a_run(old, empty_database)
    transfer(old, new)
    before = sorted(old.rglob("*"))

    store = open_store(at(new))
    store.write_run(RECORD)
    assert f"moved from {old}" in store.notes[0]
    assert sorted(old.rglob("*")) == before
    assert [store.read_artifact(run, "top.txt") for run in store.search()] == [b"top"] * 2
    assert all(run.info.artifact_uri.startswith(new.as_uri()) for run in store.search())
    assert open_store(at(new)).notes == ()


def test_files_that_follow_their_database_later_are_found_in_both_places(tmp_path, empty_database):
    old, new = tmp_path / "old", tmp_path / "new"
    store_with_a_run(old, empty_database)
    new.mkdir()
    shutil.copy(old / "mlflow.db", new)
    store = open_store(at(new))
    assert "did not come along" in store.notes[0]
    assert store.read_artifact(next(store.search()), "top.txt") == b"top"

    shutil.move(old / "mlruns", new)
    store = open_store(at(new))
    assert store.read_artifact(next(store.search()), "top.txt") == b"top"


def test_a_store_that_is_replaced_under_a_running_python_is_used_anew(store, empty_database):
    store.write_run(RECORD)
    for file in Path().glob("mlflow.db*"):
        file.unlink()
    shutil.copy(empty_database, "mlflow.db")
    run_id = open_store(Tracking(), create=True).write_run(RECORD)
    with closing(sqlite3.connect("mlflow.db")) as connection:
        runs = connection.execute("SELECT run_uuid, status FROM runs").fetchall()
    assert runs == [(run_id, "FINISHED")]


def test_a_deleted_experiment_is_explained(store):
    store.client.delete_experiment(store.experiment_id)
    with pytest.raises(InputError, match=r"(?s)was deleted.*restore --experiment-id 1"):
        open_store(Tracking(), create=True)
    with pytest.raises(MlflowException, match="has been deleted"):  # in the middle of a sweep
        store.write_run(RECORD)


def test_reading_creates_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="There is no store"):
        open_store(Tracking())
    assert list(tmp_path.iterdir()) == []


def test_a_missing_experiment_is_answered_with_the_nearest(store):
    with pytest.raises(InputError, match="Did you mean 'regbench'"):
        open_store(Tracking(experiment="regbnech"))


def test_mlflows_variables_are_heeded_unless_a_key_is_given(store, monkeypatch):
    other = open_store(Tracking(experiment='it\'s "odd" / ../x'), create=True)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", other.experiment_id)
    assert open_store(Tracking()).experiment_name == other.experiment_name
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "named")
    assert open_store(Tracking(), create=True).experiment_name == "named"
    assert open_store(Tracking(experiment="regbench")).experiment_id == store.experiment_id


def test_a_store_from_an_older_mlflow_is_left_alone_and_names_the_remedy(workdir):
    with closing(sqlite3.connect("mlflow.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '0584bdc529eb'")
    with pytest.raises(InputError, match="mlflow db upgrade"):
        open_store(Tracking(), create=True)


@pytest.mark.parametrize("kind", ["text", "another database"])
def test_a_file_that_is_no_store_is_refused_and_left_alone(kind, tmp_path):
    file = tmp_path / "mlflow.db"
    if kind == "text":
        file.write_text("price,area\n" * 50)
    else:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("CREATE TABLE houses (price REAL)")
    before = file.read_bytes()
    with pytest.raises(InputError, match="Cannot open the MLflow store"):
        open_store(at(tmp_path), create=True)
    assert file.read_bytes() == before
