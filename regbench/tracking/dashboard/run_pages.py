"""Pages of stored runs. They are drawn when asked for, since drawing takes longer than a job."""

from collections.abc import Sequence

from mlflow.entities import Run
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.run_page import RunLinks, run_page
from regbench.tracking import names
from regbench.tracking.dashboard.layout import PLACE
from regbench.tracking.dashboard.views import View, run_link
from regbench.tracking.history import finished_run
from regbench.tracking.record import markdown_text
from regbench.tracking.store import Store

PAGE_FILE = "run.html"
_HELD_OUT = "figures/held_out.png"
_MOST_STORED = 12  # each takes about half a second


def has_page(run: Run) -> bool:
    """A finished fit has one, and a leaderboard's row has those of its fits."""
    is_fit = run.data.tags.get(names.KIND) == "fit" and run.info.status == "FINISHED"
    return is_fit or names.MEMBERS in run.data.tags


def served_page(store: Store, run: Run, seed: str | None) -> str:
    members = _members(run)
    fit = store.client.get_run(members.get(seed or "") or next(iter(members.values())))
    in_mlflow = "/" + run_link(fit.info.experiment_id, fit.info.run_id)
    away = {"Dashboard": "/", "Metrics and files in MLflow": in_mlflow}
    return _page(store, fit, RunLinks(away, {f"seed {one}": f"?seed={one}" for one in members}))


def store_page(store: Store, run: Run) -> str:
    """Among the run's artifacts, for a server that cannot draw it. Gives its link there."""
    client, run_id = store.client, run.info.run_id
    if not any(file.path == PAGE_FILE for file in client.list_artifacts(run_id)):
        fit = client.get_run(next(iter(_members(run).values())))
        store.add_artifacts(run, {PAGE_FILE: _page(store, fit, RunLinks()).encode()})
    return run_link(run.info.experiment_id, run_id, PAGE_FILE)


def store_leading_pages(store: Store, views: Sequence[View]) -> None:
    """For the first rows of each of these leaderboards."""
    rows = [
        row for view in views if view.rows for row in store.reader.tagged(names.ROWS, view.rows)
    ]
    rows.sort(key=lambda row: row.data.metrics[PLACE])
    for row in list(filter(has_page, rows))[:_MOST_STORED]:
        store_page(store, row)


def _members(run: Run) -> dict[str, str]:
    """Run ids by seed."""
    if members := run.data.tags.get(names.MEMBERS):
        return dict(member.split(":") for member in members.split())
    return {run.data.params["seed"]: run.info.run_id}


def _page(store: Store, fit: Run, links: RunLinks) -> str:
    stored = {file.path for file in store.client.list_artifacts(fit.info.run_id, "figures")}
    held_out = store.read_artifact(fit, _HELD_OUT) if _HELD_OUT in stored else None
    run, described = finished_run(store, fit), fit.data.tags.get(MLFLOW_RUN_NOTE, "")
    # The description has the notes that warn, and not those on how the table was read.
    warnings = [note for note in run.notes if markdown_text(note) in described]
    return run_page(run, warnings, held_out, links)
