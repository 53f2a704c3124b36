"""An experiment's runs, read through MLflow's client or straight from SQLite."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from mlflow import MlflowClient
from mlflow.entities import Run, RunData, RunInfo

from regbench.errors import InputError
from regbench.tracking import names

RunFilter = Callable[[str, Mapping[str, str]], bool]  # of a run's id and tags

# For both, more means fewer requests, but each is larger and slower to answer.
_RUNS_IN_A_PAGE = 250
_IDS_IN_A_FILTER = 200

_TAGGED = """
    SELECT run_uuid, user_id, start_time, end_time, artifact_uri FROM runs
    JOIN tags USING (run_uuid)
    WHERE key = ? AND value = ? AND experiment_id = ? AND status = ? AND lifecycle_stage = 'active'
    ORDER BY start_time DESC, run_uuid
"""


class RunReader(Protocol):
    def tagged(
        self, key: str, value: str, status: str = "FINISHED", keep: RunFilter | None = None
    ) -> Iterator[Run]:
        """The runs with this tag that `keep` accepts, newest first."""
        ...

    def sweep_fits(self, sweep: str, members: Collection[str]) -> Iterable[Run]:
        """The finished fits that a sweep logged, and those whose ids are in `members`."""
        ...


@dataclass(frozen=True)
class ClientReader:
    client: MlflowClient
    experiment_id: str

    def search(self, filter_string: str, status: str = "FINISHED") -> Iterator[Run]:
        query = " AND ".join(filter(None, [f"attributes.status = '{status}'", filter_string]))
        token = None
        while True:
            page = self.client.search_runs(
                [self.experiment_id], query, max_results=_RUNS_IN_A_PAGE, page_token=token
            )
            yield from page
            if not (token := page.token):
                return

    def tagged(
        self, key: str, value: str, status: str = "FINISHED", keep: RunFilter | None = None
    ) -> Iterator[Run]:
        for run in self.search(f"tags.`{key}` = '{value}'", status):
            if keep is None or keep(run.info.run_id, run.data.tags):
                yield run

    def sweep_fits(self, sweep: str, members: Collection[str]) -> Iterable[Run]:
        runs = list(self.search(f"{names.FITS} AND {in_sweep(sweep)}"))
        resumed = sorted(set(members) - {run.info.run_id for run in runs})
        for start in range(0, len(resumed), _IDS_IN_A_FILTER):
            some = ", ".join(map(_quoted, resumed[start : start + _IDS_IN_A_FILTER]))
            runs += self.search(f"attributes.run_id IN ({some})")
        return runs


@dataclass(frozen=True)
class SqliteReader:
    """Finds the same runs as the client, which would make an object of every value."""

    connection: sqlite3.Connection  # the writer's, which closes it
    experiment_id: str

    def tagged(
        self, key: str, value: str, status: str = "FINISHED", keep: RunFilter | None = None
    ) -> Iterator[Run]:
        experiment = self.experiment_id
        rows = self.connection.execute(_TAGGED, (key, value, experiment, status)).fetchall()
        for run_id, user, start, end, files in rows:
            tags = self._values("tags", run_id)
            if keep is None or keep(run_id, tags):
                data = RunData()
                data.tags.update(tags)
                data.params.update(self._values("params", run_id))
                data.metrics.update(self._values("latest_metrics", run_id))
                info = RunInfo(run_id, experiment, user, status, start, end, "active", files)
                yield Run(info, data)

    def sweep_fits(self, sweep: str, members: Collection[str]) -> Iterable[Run]:
        ids = set(members)

        def is_member(run_id: str, tags: Mapping[str, str]) -> bool:
            return tags.get(names.SWEEP) == sweep or run_id in ids

        return self.tagged(names.KIND, "fit", keep=is_member)

    def _values(self, table: str, run_id: str) -> dict[str, Any]:
        query = f"SELECT key, value FROM {table} WHERE run_uuid = ?"
        return dict(self.connection.execute(query, [run_id]))


def in_sweep(sweep: str) -> str:
    return f"tags.`{names.SWEEP}` = {_quoted(sweep)}"


def _quoted(identifier: str) -> str:
    """MLflow's filters cannot escape a quote, so only the characters of ids are let in."""
    if not identifier.replace("-", "").replace("_", "").isalnum():
        raise InputError(f"{identifier!r} is not the id of a sweep. Try sweep=last.")
    return f"'{identifier}'"
