import socket
from importlib import import_module
from types import SimpleNamespace

import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDialect

from regbench.errors import InputError
from regbench.tracking import address
from regbench.tracking.address import Tracking


@pytest.fixture
def own_socket():
    """A port of our own, at which nothing listens unless the test says so."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("https://ann:s3cret@host:5000/base", "https://host:5000/base"),
        ("postgresql://ann:p@ss/w?o#rd@host/db", "postgresql://host/db"),
        ("postgresql://ann:two words@host/db", "postgresql://host/db"),
        (
            "postgresql://host/db?user=ann&password=s3cret",
            "postgresql://host/db?user=ann&password=***",
        ),
        ("https://host?access_token=s3cret", "https://host?access_token=***"),
        ("ann:s3cret@host:5000", "host:5000"),
        ("sqlite:////home/ann@work/mlflow.db", "sqlite:////home/ann@work/mlflow.db"),
    ],
)
def test_credentials_are_not_shown(uri, shown):
    assert Tracking(uri).shown == shown
    assert "s3cret" not in repr(Tracking(uri)) + Tracking(uri).words


class SocketDialect(PGDialect):
    """PostgreSQL with a driver that only connects. Without a driver, no port would be tried."""

    @classmethod
    def import_dbapi(cls):
        def connect(host, port, **_):
            return socket.create_connection((host, port))

        return SimpleNamespace(connect=connect, Error=OSError, paramstyle="format")


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        ("http", "nothing answers there"),
        ("https", "nothing answers there"),
        ("postgresql+socket", "refused"),
        ("postgresql+absent", "its driver, absent_driver, is not installed"),
        ("mysql+nodriver", "the address is malformed"),
    ],
)
def test_a_store_out_of_reach_is_refused_before_any_work(
    scheme, cause, own_socket, cli, monkeypatch
):
    monkeypatch.setitem(registry.impls, "postgresql.socket", lambda: SocketDialect)
    monkeypatch.setitem(registry.impls, "postgresql.absent", lambda: import_module("absent_driver"))
    monkeypatch.setattr("regbench.execution.single.run_job", None)
    place = f"127.0.0.1:{own_socket.getsockname()[1]}"
    for flags in ([], ["-m"]):
        finished = cli(*flags, f"tracking.uri={scheme}://ann:s3cret@{place}")
        assert finished.status == 2
        assert f"Cannot reach the MLflow store at {scheme}://{place}" in finished.err
        assert cause in finished.err
        assert "s3cret" not in finished.err


def test_a_server_that_never_answers_is_given_up_on(own_socket, monkeypatch):
    own_socket.listen()
    monkeypatch.setattr(address, "SECONDS_TO_ANSWER", 0.3)
    with pytest.raises(InputError, match=r"no answer in 0\.3 seconds"):
        Tracking(f"http://127.0.0.1:{own_socket.getsockname()[1]}").require_reachable()


@pytest.mark.parametrize("uri", ["./mlruns", "file:///tmp/x", "localhost:5000", "sqlite://"])
def test_an_address_that_is_no_store_gets_an_example(uri, cli):
    finished = cli(f"tracking.uri={uri}")
    assert finished.status == 2
    assert "sqlite:///mlflow.db" in finished.err
