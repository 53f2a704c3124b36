"""What `regbench ui` adds to MLflow's pages: a bar with the verdict, and pages drawn on demand."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import Any

from flask import Flask, Response, redirect, render_template_string, request, url_for
from mlflow.exceptions import MlflowException

from regbench.errors import InputError
from regbench.report.labels import shortened_apart
from regbench.tracking import names
from regbench.tracking.dashboard.publish import try_refresh
from regbench.tracking.dashboard.run_pages import has_page, served_page
from regbench.tracking.dashboard.views import Views, run_link
from regbench.tracking.store import Store
from regbench.tracking.stored_comparison import read_comparison

_TAB_WIDTH = 45


class Pages:
    def __init__(self, store: Store, notify: Callable[[str], None]) -> None:
        self._store, self._notify = store, notify
        self._lock = Lock()  # neither matplotlib's settings nor one connection can be shared
        self._refreshed_for: str | None = None  # the id of the fit that was then the newest

    def add_to(self, app: Flask) -> None:
        index = Path(app.static_folder or "", "index.html").read_text("utf-8")
        app.view_functions["serve"] = lambda: self._html(
            lambda: index.replace("<head>", f"<head>{self._bar()}", 1)
        )
        app.add_url_rule("/regbench/runs/<run_id>", "regbench_run", self._run)
        app.add_url_rule("/regbench/report", "regbench_report", self._report)

    def _bar(self) -> str:
        store = self._store
        newest = store.newest(names.FITS)
        if (newest_id := newest.info.run_id if newest else "") != self._refreshed_for:
            try_refresh(store, self._notify)
            self._refreshed_for = newest_id
        saved = Views(store.client, store.experiment_id)
        views = saved.all()
        titles = list({view.title for view in views})
        tabs = dict(zip(titles, shortened_apart(titles, _TAB_WIDTH), strict=True))
        data = {
            "experiment": store.experiment_id,
            "hasOwnDescription": saved.has_own_description,
            "views": [
                asdict(v)
                | {"name": v.name, "tab": tabs[v.title], "link": v.link(store.experiment_id)}
                for v in views
            ],
        }
        as_script = render_template_string("{{ data|tojson }}", data=data)  # escaped for HTML
        style, script = (
            files(__package__).joinpath(f"bar.{x}").read_text("utf-8") for x in ("css", "js")
        )
        return (
            f'<meta charset="utf-8"><style>{style}</style>'
            f"<script>const REGBENCH = {as_script};\n{script}</script>"
        )

    def _run(self, run_id: str) -> Any:
        with suppress(MlflowException):
            run = self._store.client.get_run(run_id)
            if has_page(run):
                return self._html(lambda: served_page(self._store, run, request.args.get("seed")))
            if run.data.tags.get(names.KIND) == "summary":
                return redirect(url_for("regbench_report", sweep=run.data.tags[names.SWEEP]))
            return redirect("/" + run_link(run.info.experiment_id, run.info.run_id))
        return Response("There is no such run.", 404, mimetype="text/plain")

    def _report(self) -> Response:
        sweep = request.args.get("sweep") or None
        return self._html(lambda: read_comparison(self._store, sweep, self._notify).report())

    def _html(self, make: Callable[[], str]) -> Response:
        try:
            with self._lock:
                return Response(make(), mimetype="text/html", headers={"Cache-Control": "no-store"})
        except InputError as error:
            return Response(str(error), 404, mimetype="text/plain")
