"""Sweeps with a real Dask cluster and a real MLflow server, on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from regbench.tracking import names
from regbench.tracking.address import Tracking
from regbench.tracking.store import open_store

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def kill(process):
    if process.poll() is None:
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            member.kill()
        process.wait()


@pytest.fixture
def service(tmp_path_factory):
    """Start `python -m …` in a folder that has neither the test's store nor its files."""
    folder, started = tmp_path_factory.mktemp("elsewhere"), []

    def run(line, **variables):
        with (folder / "log").open("a") as log:
            command, environment = [sys.executable, "-m", *line.split()], os.environ | variables
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        started.append(process)
        return process

    run.folder = folder
    yield run
    for process in started:
        kill(process)


def test_a_cluster_survives_a_killed_worker_and_needs_no_files(
    cli, store, unruly, service, wait_until, finished_seeds
):
    distributed = pytest.importorskip("distributed")
    port = free_port()
    address = f"tcp://{HOST}:{port}"
    quiet = f"--host {HOST} --no-dashboard --dashboard-address {HOST}:0"
    service(f"dask scheduler --port {port} {quiet}")
    workers = [service(f"dask worker {address} --nthreads 1 --no-nanny {quiet}") for _ in range(2)]
    with distributed.Client(address, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)

    def kill_the_stalled_worker():
        stalled = service.folder / "stalled"
        try:
            wait_until(lambda: stalled.exists() and stalled.read_text())
            kill(next(each for each in workers if each.pid == int(stalled.read_text())))
        finally:
            (service.folder / "go").touch()

    Path("t.csv").write_text("a,y\n" + "".join(f"{i},{i * i % 7}\n" for i in range(20)))
    words = (*unruly, "dataset=unruly,file", "dataset.path=t.csv", "dataset.target=y")
    words += ("seed=range(8)", "output=json")
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_the_stalled_worker)
        there = cli(*words, "dataset.stalls=3", f"cluster={address}").runs
        killing.result()
    assert sum(each.poll() is None for each in workers) == 1
    assert finished_seeds(store) == sorted([*range(8)] * 2)

    here = cli(*words, "workers=1", "tracking.experiment=here").runs
    scores = [sorted(run["metrics"]["cv_mse"] for run in runs) for runs in (here, there)]
    assert scores[0] == scores[1]


def test_a_missing_scheduler_is_refused(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("regbench.execution.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        finished = cli("-m", f"cluster=tcp://{HOST}:{closed.getsockname()[1]}")
    assert finished.status == 2
    assert "No Dask scheduler answers" in finished.err


def test_a_server_that_drops_out_loses_no_job_and_learns_no_password(
    cli, start, unruly, service, wait_until, finished_seeds, empty_database, workdir
):
    port = free_port()
    (service.folder / "served.db").write_bytes(empty_database.read_bytes())

    def serve():
        return service(
            f"mlflow server --backend-store-uri sqlite:///served.db --host {HOST} --port {port} "
            "--workers 1",
            MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
            MLFLOW_MODEL_CATALOG_URI="",
        )

    server = serve()
    wait_until(lambda: answers(port))
    uri = f"http://ann:s3cret@{HOST}:{port}"
    sweep = start(*unruly, "seed=range(12)", "workers=1", "output=json", f"tracking.uri={uri}")
    lines = [sweep.stdout.readline() for _ in range(3)]
    kill(server)
    serve()
    lines += sweep.stdout.readlines()
    err = sweep.stderr.read()

    assert sweep.wait() == 0, err
    assert len({json.loads(line)["run_id"] for line in lines}) == 12
    store = open_store(Tracking(uri))
    assert finished_seeds(store) == list(range(12))
    assert list(store.search(status="RUNNING")) == []

    # The server cannot draw, so pages are stored in it.
    run_id = json.loads(lines[0])["run_id"]
    for words, wanted in ((), "viewStateShareKey"), ((f"run={run_id[:8]}",), f"{run_id}/artifacts"):
        lines.append(link := cli("ui", f"tracking.uri={uri}", *words).out)
        assert f"{HOST}:{port}/#/experiments/{store.experiment_id}/runs" in link
        assert wanted in link
    (row,) = store.search(f"tags.`{names.MEMBERS}` != ''")
    for run in row, store.client.get_run(run_id):
        assert b"<h3>Coefficients</h3>" in store.read_artifact(run, "run.html")

    assert "s3cret" not in "".join(lines) + err
    stored = [file for file in service.folder.rglob("*") if file.is_file()]
    assert not [file for file in stored if b"s3cret" in file.read_bytes()]
    assert [file.name for file in workdir.iterdir()] == ["mlflow.db"]
