"""A light MLflow UI over one store, on this machine alone."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

import psutil

from regbench.errors import InputError
from regbench.tracking.address import without_credentials

HOST = "127.0.0.1"
USUAL_PORT = 5000

# By default MLflow starts 16 processes, and fetches a catalogue of language models.
_LIGHT = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}


def free_port(wanted: int | None) -> int:
    """The port asked for. With none asked for, the usual one, or any other if that is taken."""
    for port in (USUAL_PORT, 0) if wanted is None else (wanted,):
        try:
            with socket.create_server((HOST, port)) as listener:
                return listener.getsockname()[1]
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
    raise InputError(f"Cannot listen on port {wanted}: {cause}. Give another port, or none.")


@contextmanager
def serving(store_uri: str, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Yield the server's process once it answers, and stop it afterwards."""
    command = [sys.executable, "-m", "mlflow", "server", "--no-serve-artifacts"]
    command += ["--host", HOST, "--port", str(port), "--workers", "1"]
    # The URI may hold a password, and a command line is there for every user to read.
    environment = {**_LIGHT, **os.environ, "MLFLOW_BACKEND_STORE_URI": store_uri}
    with TemporaryFile() as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.1)
            if server.poll() is None:
                yield server
            if server.poll():
                log.seek(0)
                last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise InputError(f"MLflow's server stopped: {without_credentials(last)}")
        finally:
            _stop(server)


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stop(server: subprocess.Popen[bytes]) -> None:
    """Its web server is a process of its own, which on Windows would outlive it."""
    if server.poll() is None:
        family = psutil.Process(server.pid).children(recursive=True)
        server.terminate()
        for child in psutil.wait_procs(family, timeout=5)[1]:
            child.kill()
        server.wait()
