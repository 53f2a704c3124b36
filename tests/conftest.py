"""Fixtures that all tests share: an empty store, and the command line in or out of process."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import regbench.tracking  # noqa: F401  It turns MLflow's telemetry off before any test imports it.
from regbench.cli.main import main
from regbench.tracking.address import Tracking

CHECKOUT = Path(__file__).parents[1]
REGBENCH = [sys.executable, "-m", "regbench"]


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str

    @property
    def runs(self):
        """What `output=json` printed."""
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


def pytest_sessionstart(session):
    """Compile once for all. Kernels straight from the compiler can differ in their last bits."""
    if not hasattr(session.config, "workerinput"):
        script = "from regbench.solvers.warmup import compile_kernels; compile_kernels()"
        subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, check=True)
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _own_environment():
    """No test reaches the developer's own store, and subprocesses run this checkout."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("MLFLOW_TRACKING_", "MLFLOW_EXPERIMENT_", "MLFLOW_REGISTRY_")):
                patch.delenv(name)
        patch.setenv("PYTHONPATH", str(CHECKOUT), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def _forget_mlflow_variables(monkeypatch):
    """MLflow's own `set_tracking_uri` and `set_experiment` leave these behind."""
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_ID", "MLFLOW_EXPERIMENT_NAME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    from regbench.tracking import local

    database = tmp_path_factory.mktemp("template") / "mlflow.db"
    local.create(database)
    return database


@pytest.fixture
def workdir(tmp_path, monkeypatch, empty_database):
    """The working folder, with a store that is empty but already migrated."""
    shutil.copy(empty_database, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def store(workdir):
    from regbench.tracking.store import open_store

    return open_store(Tracking(), create=True)


@pytest.fixture
def cli(workdir, capsys):
    """Run the command line in this process."""

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def start(workdir):
    """Start the command line as a process group of its own. It is killed if the test leaves it."""
    started = []

    def run(*words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [*REGBENCH, *map(str, words)]
        started.append(subprocess.Popen(command, start_new_session=True, **pipes | options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def command(start):
    """Run the command line as a real process."""

    def run(*words, **options):
        process = start(*words, **options)
        out, err = process.communicate(timeout=300)
        return Finished(process.returncode, out, err)

    return run
