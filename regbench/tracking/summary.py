"""The one run that sums up a sweep."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from mlflow.entities import Run
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NAME, MLFLOW_RUN_NOTE
from mlflow.utils.uri import is_local_uri

from regbench.errors import InputError
from regbench.report.leaderboard import Leaderboard
from regbench.report.page import comparison_page
from regbench.report.runs import grouped
from regbench.report.studies.base import Finding
from regbench.report.tables import leaderboard_csv
from regbench.report.text import counted, listed
from regbench.report.verdict import cautions, headline
from regbench.tracking import names
from regbench.tracking.address import without_credentials
from regbench.tracking.model import find_fit
from regbench.tracking.readers import in_sweep
from regbench.tracking.record import RunRecord, description
from regbench.tracking.store import Store

SUMMARIES = f"tags.`{names.KIND}` = 'summary'"
SWEEP_FILE = "sweep.json"
FIGURE_FILE = "study.png"


@dataclass(frozen=True)
class Summary:
    sweep: str
    members: Collection[str] = ()  # run ids, those resumed from earlier sweeps included
    finding: Finding | None = None


def winning_runs(boards: Sequence[Leaderboard]) -> list[str]:
    """The id of a run of each dataset's best method, among those whose models are stored."""
    return [best.runs[0].run_id for board in boards if (best := board.best_stored)]


def write_summary(store: Store, summary: Summary, boards: Sequence[Leaderboard]) -> Run:
    """A sweep that finds all its jobs done gets the summary that it had."""
    finding = summary.finding
    won_by = [one.best.name for one in boards if one.best and one.best is not one.best_stored]
    content = json.dumps(
        {
            "runs": sorted(summary.members),
            "winners": winning_runs(boards),
            **({"won_by": won_by} if won_by else {}),
            "finding": finding and {"title": finding.title, "sentences": finding.sentences},
        },
        indent=1,
    ).encode()
    fingerprint = hashlib.sha256(content + (finding.figure if finding else b"")).hexdigest()
    if earlier := store.newest(f"{SUMMARIES} AND tags.`{names.FINGERPRINT}` = '{fingerprint}'"):
        store.client.set_tag(earlier.info.run_id, names.REPEATED, int(time.time() * 1000))
        return store.client.get_run(earlier.info.run_id)
    files = {
        SWEEP_FILE: content,
        "leaderboard.csv": leaderboard_csv(boards).encode(),
        "leaderboard.html": comparison_page(
            boards, f"sweep {summary.sweep}", None, [finding] if finding else [], bool(finding)
        ).encode(),
    }
    if finding:
        files[FIGURE_FILE] = finding.figure
    subject = finding.title if finding else listed([board.title for board in boards], most=3)
    sentences = [*(finding.sentences if finding else [headline(boards)]), *cautions(boards)]
    sentences.append(
        f"The leaderboards of its {counted(len(summary.members), 'run')} are artifacts."
    )
    tags = {
        names.KIND: "summary",
        names.SWEEP: summary.sweep,
        names.FINGERPRINT: fingerprint,
        MLFLOW_RUN_NOTE: description(sentences),
    }
    record = RunRecord(name=f"summary: {subject}", tags=tags, artifacts=files)
    return store.client.get_run(store.write_run(record))


def figure_location(run: Run) -> str:
    uri = f"{run.info.artifact_uri}/{FIGURE_FILE}"
    if is_local_uri(uri, is_tracking_or_registry_uri=False):
        return local_file_uri_to_path(uri)
    return without_credentials(uri)


def summary_runs(store: Store) -> list[Run]:
    """The experiment's summary runs, that of the sweep last run first."""
    return sorted(store.reader.tagged(names.KIND, "summary"), key=last_run_at, reverse=True)


def last_run_at(run: Run) -> int:
    """In milliseconds since 1970. A sweep that is run again keeps its summary run."""
    return int(run.data.tags.get(names.REPEATED) or run.info.end_time or run.info.start_time)


def read_summary(store: Store, sweep: str) -> Summary:
    """`sweep` is an id, or `last`. One that was interrupted has no summary run, only its fits."""
    if sweep == "last":
        latest = _latest(store, f"{names.FITS} AND tags.`{names.SWEEP}` != ''")
        if latest is None:
            raise InputError(
                f"The experiment {store.experiment_name!r} has no sweep. Run one, as in "
                "`regbench -m penalty=ridge,lasso`, or leave out sweep=last."
            )
        sweep = latest.data.tags[names.SWEEP]
    run = store.newest(f"{SUMMARIES} AND {in_sweep(sweep)}")
    return _read(store, run) if run else Summary(sweep)


def study_summaries(store: Store, notify: Callable[[str], None]) -> list[Summary]:
    """The latest of each study, last run first."""
    found = []
    for run, *_ in grouped(
        summary_runs(store), lambda run: run.data.tags[MLFLOW_RUN_NAME]
    ).values():
        try:
            found.append(_read(store, run))
        except InputError as error:  # the fits can be ranked without it
            notify(str(error))
    return [summary for summary in found if summary.finding]


def _read(store: Store, run: Run) -> Summary:
    content = json.loads(store.read_artifact(run, SWEEP_FILE))
    finding = content["finding"] and Finding(
        content["finding"]["title"],
        tuple(content["finding"]["sentences"]),
        store.read_artifact(run, FIGURE_FILE),
    )
    return Summary(run.data.tags[names.SWEEP], content["runs"], finding)


def latest_fit(store: Store, notify: Callable[[str], None]) -> Run:
    """The latest finished fit or, if a sweep has ended since, its winner, however old that is."""
    latest = _latest(store, names.FITS)
    if latest and latest.data.tags[names.KIND] == "summary":
        content = json.loads(store.read_artifact(latest, SWEEP_FILE))
        winners = content.get("winners", [])
        if len(winners) > 1:
            choices = listed([f"run={run_id[:8]}" for run_id in winners], most=4)
            raise InputError(
                f"The last sweep has a winner for each of its {len(winners)} leaderboards. "
                f"Give one; in their order, they are {choices}."
            )
        for name in content.get("won_by", []) if winners else ():
            notify(f"{name} came first in the sweep, but is not stored. This is the best that is.")
        latest = find_fit(store, winners[0]) if winners else store.newest(names.FITS)
    if latest is None:
        raise InputError(f"The experiment {store.experiment_name!r} has no finished run yet.")
    return latest


def _latest(store: Store, fits: str) -> Run | None:
    """The newest of the fits that this filter finds, unless a sweep has ended since."""
    candidates = [*summary_runs(store)[:1], store.newest(fits)]
    return max(filter(None, candidates), key=last_run_at, default=None)
