"""Who serves the dashboard: MLflow in this process, with regbench's pages added, or a server."""

import os
import socket
import sys
import warnings
from collections.abc import Callable

from mlflow.entities import Run
lazy import uvicorn

from regbench.errors import InputError
from regbench.tracking.dashboard.publish import try_refresh
from regbench.tracking.dashboard.run_pages import store_leading_pages, store_page
from regbench.tracking.dashboard.views import ALL_FITS, Views
from regbench.tracking.faults import STORE_FAULTS, describe_fault
from regbench.tracking.store import Store
lazy from regbench.tracking.dashboard.pages import Pages

HOST = "127.0.0.1"
USUAL_PORT = 5000


def views_on_server(store: Store, notify: Callable[[str], None]) -> list[str]:
    """Links to the latest views. The first is a bare link."""
    try_refresh(store, notify)
    views = Views(store.client, store.experiment_id).all() or [ALL_FITS]
    first, *others = latest = [view for view in views if view.time == views[0].time]
    try:
        store_leading_pages(store, latest)
    except STORE_FAULTS as error:
        notify(f"Cannot store the runs' pages: {describe_fault(error)}")
    named = [f"{one.title}: {_address(store, one.link(store.experiment_id))}" for one in others]
    return [_address(store, first.link(store.experiment_id)), *named]


def page_on_server(store: Store, run: Run) -> str:
    """A link to the run's page."""
    try:
        return _address(store, store_page(store, run))
    except STORE_FAULTS as error:
        raise InputError(f"Cannot store the run's page: {describe_fault(error)}") from None


def _address(store: Store, link: str) -> str:
    return f"{store.shown_uri.rstrip('/')}/{link}"


def listening(wanted: int | None) -> socket.socket:
    """On the port asked for. With none asked for, the usual one, or any other if that is taken."""
    for port in (USUAL_PORT, 0) if wanted is None else (wanted,):
        try:
            return socket.create_server((HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
    raise InputError(f"Cannot listen on port {wanted}: {cause}. Give another port, or none.")


def serve(store: Store, listener: socket.socket, notify: Callable[[str], None]) -> None:
    """Until Ctrl-C."""
    os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")  # or it fetches a list of language models
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    # Each search tries anew to import this optional part, and a request meanwhile would fail on it.
    sys.modules["mlflow.server.auth"] = None  # type: ignore[assignment]

    with warnings.catch_warnings(action="ignore"):  # of what MLflow itself imports
        from mlflow.server import app
        from mlflow.server.fastapi_app import create_fastapi_app
        from mlflow.server.handlers import initialize_backend_stores

    initialize_backend_stores(store.uri, store.uri, "./mlruns")
    Pages(store, notify).add_to(app)
    config = uvicorn.Config(create_fastapi_app(app), log_level="error", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
