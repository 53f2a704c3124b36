"""Where runs go, and whether that place answers. This needs no MLflow, so a refusal is quick."""

import os
import re
import shlex
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread

lazy import requests
lazy from sqlalchemy import NullPool, create_engine, exc, make_url

from regbench.errors import InputError

DEFAULT_URI = "sqlite:///mlflow.db"
DEFAULT_EXPERIMENT = "regbench"
SECONDS_TO_ANSWER = 3  # longer suits a slow network, but delays the refusal of a wrong address

# Up to the last @, since people paste passwords without escaping them.
_USER_INFO = re.compile(r"(?<=://)[^/\s]\S*@")
_SECRET_OPTION = re.compile(r"((?:password|passwd|pwd|token|secret|key)=)[^&;\s]+", re.IGNORECASE)
_WITH_QUERY = re.compile(r"(?<=://)\S*\?\S+")


def without_credentials(text: str) -> str:
    """The text, less the user names, passwords and tokens of any URI in it."""
    text = _USER_INFO.sub("", text)
    return _WITH_QUERY.sub(lambda uri: _SECRET_OPTION.sub(r"\1***", uri[0]), text)


@dataclass(frozen=True)
class Tracking:
    """The `tracking.*` keys. What is None comes from MLflow's variables, or else the defaults."""

    uri: str | None = field(default=None, repr=False)
    experiment: str | None = None

    @property
    def address(self) -> str:
        return self.uri or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI

    @property
    def shown(self) -> str:
        if self.scheme == "sqlite":
            return self.address
        return without_credentials(re.sub(r"(?s)^([\w+]+://)?.*@", r"\1", self.address))

    @property
    def words(self) -> str:
        """What another command needs to find the same place, to be put at its end."""
        given = {"tracking.uri": self.uri and self.shown, "tracking.experiment": self.experiment}
        return "".join(f" {shlex.quote(f'{key}={value}')}" for key, value in given.items() if value)

    @property
    def scheme(self) -> str:
        """Without the driver: postgresql for postgresql+psycopg://…"""
        return re.split("[+:]", self.address)[0].lower()

    @property
    def experiment_name(self) -> str:
        return self.experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME") or DEFAULT_EXPERIMENT

    @property
    def experiment_id(self) -> str | None:
        named = self.experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME")
        return None if named else os.environ.get("MLFLOW_EXPERIMENT_ID") or None

    def sqlite_file(self) -> Path | None:
        if self.scheme != "sqlite":
            return None

        name = make_url(self.address).database if ":///" in self.address else None
        if not name or name == ":memory:":
            raise InputError(f"{self.shown} names no file. Write it like {DEFAULT_URI}.")
        return Path(name).expanduser().resolve()

    def require_reachable(self) -> None:
        """Ask once. MLflow would retry a closed port for minutes."""
        if self.scheme not in _PROBES:
            raise InputError(
                f"tracking.uri={self.shown} is not a store that regbench can use. Give a server, "
                f"as in http://localhost:5000, or a database, as in {DEFAULT_URI}."
            )
        if (probe := _PROBES[self.scheme]) and (fault := _first_fault(probe, self.address)):
            raise InputError(
                f"Cannot reach the MLflow store at {self.shown}: {fault}.\n"
                f"Start it or mend its address, or log locally with tracking.uri={DEFAULT_URI}"
            )


def _first_fault(probe: Callable[[str], str | None], uri: str) -> str | None:
    """Run the probe in a thread, since a name lookup heeds no timeout."""
    fault: Future[str | None] = Future()
    Thread(target=lambda: fault.set_result(probe(uri)), daemon=True).start()
    try:
        return fault.result(SECONDS_TO_ANSWER)
    except TimeoutError:
        return f"no answer in {SECONDS_TO_ANSWER} seconds"


def _probe_server(uri: str) -> str | None:
    insecure = os.environ.get("MLFLOW_TRACKING_INSECURE_TLS", "").lower() in ("true", "1")
    try:
        response = requests.get(
            f"{uri.rstrip('/')}/health",
            verify=not insecure and os.environ.get("MLFLOW_TRACKING_SERVER_CERT_PATH", True),
            cert=os.environ.get("MLFLOW_TRACKING_CLIENT_CERT_PATH"),
            timeout=2 * SECONDS_TO_ANSWER,
        )
    # The library's own messages may quote pieces of a password, so they are not passed on.
    except requests.exceptions.SSLError:
        return "its TLS certificate was not accepted (see MLFLOW_TRACKING_SERVER_CERT_PATH)"
    except ValueError:
        return "the address is malformed (escape special characters in a password as %XX)"
    except OSError:
        return "nothing answers there"
    return f"it answers {response.status_code}" if response.status_code >= 500 else None


def _probe_database(uri: str) -> str | None:
    try:
        engine = create_engine(uri, poolclass=NullPool)
        if "@" in (engine.url.host or ""):
            raise ValueError
        engine.connect().close()
    except ImportError as error:
        return f"its driver, {error.name}, is not installed"
    except exc.DBAPIError as error:
        return str(error.orig).splitlines()[0].rstrip(".")
    except exc.SQLAlchemyError, ValueError:
        return "the address is malformed (escape special characters in a password as %XX)"
    return None


_PROBES: dict[str, Callable[[str], str | None] | None] = {
    "sqlite": None,
    "databricks": None,
    **dict.fromkeys(("http", "https"), _probe_server),
    **dict.fromkeys(("postgresql", "mysql", "mssql"), _probe_database),
}
