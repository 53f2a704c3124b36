"""Leaderboards into views: a sweep's as it ends, and any others when `regbench ui` looks."""

import hashlib
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mlflow.entities import Run

from regbench.errors import InputError
from regbench.report.leaderboard import Leaderboard, leaderboards
from regbench.report.palette import method_colours
from regbench.report.studies.base import Finding
from regbench.report.verdict import basis, remarks, verdict
from regbench.tracking import names
from regbench.tracking.dashboard.layout import board_layout, summary_layout
from regbench.tracking.dashboard.rows import listed_rows, row_records
from regbench.tracking.dashboard.views import ALL_FITS, View, Views
from regbench.tracking.faults import STORE_FAULTS, describe_fault
from regbench.tracking.history import experiment_runs, sweep_runs
from regbench.tracking.store import Store
from regbench.tracking.summary import last_run_at, read_summary, summary_runs

# Each view is a tag that the UI loads with every page, and a few runs.
MOST_VIEWS = 48
MOST_OF_A_SWEEP = 24
_SWEEPS_LOOKED_AT = 5  # for one with no views. Each costs a ranking of its runs
_LEADERS = 10
_LONGEST_TEXT = 600  # of a verdict or a name, so that a view fits in a tag


def publish_sweep(
    store: Store, summary: Run, boards: Sequence[Leaderboard], finding: Finding | None
) -> None:
    """Make its views the latest. Those that it has from an earlier time are used again."""
    views = Views(store.client, store.experiment_id)
    _save_sweep(store, views, summary, boards, finding, int(1000 * time.time()))
    _finish(store, views)


def refresh(store: Store) -> list[View]:
    """Add what no sweep has published: single runs, stopped sweeps, and earlier releases' runs."""
    views = Views(store.client, store.experiment_id)
    for view in views.all():
        if not _is_intact(store, view):  # the user has deleted its runs
            _remove(store, views, view)
    for summary in _unpublished_sweeps(store, views.all()):
        content = read_summary(store, summary.data.tags[names.SWEEP])
        boards = leaderboards(sweep_runs(store, content.sweep, content.members))
        _save_sweep(store, views, summary, boards, content.finding, last_run_at(summary))

    boards = leaderboards(experiment_runs(store))
    boards = sorted(boards, key=lambda board: -board.started)[:MOST_VIEWS]
    current, colours = {_key(board): board for board in boards}, method_colours(boards)
    for view in views.all():
        if view.rows and not view.sweep and view.key not in current:
            _remove(store, views, view)
    known = {view.key for view in views.all()}
    for key, board in current.items():
        if key not in known and _would_stay(board.started, views.all()):
            views.save(replace(_written(store, board, colours), time=board.started))
    _finish(store, views)
    return views.all()


def try_refresh(store: Store, notify: Callable[[str], None]) -> None:
    """If the store refuses, as for a user who may only read, the views that it has still serve."""
    try:
        refresh(store)
    except (*STORE_FAULTS, InputError) as error:
        notify(f"Cannot bring the dashboard up to date: {describe_fault(error)}")


def _save_sweep(
    store: Store,
    views: Views,
    summary: Run,
    boards: Sequence[Leaderboard],
    finding: Finding | None,
    when: int,
) -> None:
    known, colours = {view.key: view for view in views.all()}, method_colours(boards)
    own = [_study_view(summary.info.run_id, finding)] if finding else []
    for board in boards[:MOST_OF_A_SWEEP]:
        own.append(known.get(_key(board)) or _written(store, board, colours))
    for place, view in enumerate(own):
        views.save(replace(view, time=when, place=place, sweep=summary.data.tags[names.SWEEP]))


def _written(store: Store, board: Leaderboard, colours: dict[str, str]) -> View:
    """Log the board's rows. They show only once the view is saved, so never in part."""
    tag, rows = secrets.token_hex(6), listed_rows(board)
    records = row_records(board, rows, tag, colours, store.experiment_id)
    ids = [store.write_run(record) for record in records]
    logged = {name for record in records for name in (*record.metrics, *record.curves)}
    headings = list(dict.fromkeys(heading for row in rows for heading in row.cells))
    table = [
        [run_id, _cut(row.name), row.cells[board.metric.label]]
        for run_id, row in zip(ids, rows, strict=True)
    ]
    return View(
        key=_key(board),
        title=_cut(board.title) + (", solvers" if board.model else ""),
        layout=board_layout(board, tag, headings, logged, len(rows)),
        basis=_cut(basis(board)),
        verdict=_cut(verdict(board)),
        remarks=_within_limit(remarks(board)),
        rows=tag,
        leaders=[["", "method", board.metric.label], *table[:_LEADERS]],
    )


def _study_view(run_id: str, finding: Finding) -> View:
    first, *rest = finding.sentences or ("",)
    title, layout = _cut(finding.title), summary_layout(run_id)
    return View(
        run_id, title, layout, verdict=_cut(first), remarks=_within_limit(rest), figure=run_id
    )


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _within_limit(sentences: Sequence[str]) -> list[str]:
    kept = list(map(_cut, sentences))
    while sum(map(len, kept)) > 2 * _LONGEST_TEXT:
        kept.pop()
    return kept + ["The report has more."] * (len(kept) < len(sentences))


def _key(board: Leaderboard) -> str:
    ids = sorted(run.run_id for entry in board.entries for run in entry.runs)
    return hashlib.sha256(" ".join(ids).encode()).hexdigest()[:12]


def _is_intact(store: Store, view: View) -> bool:
    if view.figure:
        return any(run.info.run_id == view.figure for run in summary_runs(store))
    return view.rows is None or any(store.reader.tagged(names.ROWS, view.rows))


def _unpublished_sweeps(store: Store, views: Sequence[View]) -> Iterator[Run]:
    """Oldest first, so that a board that two of them share ends up with the later."""
    published = {view.sweep for view in views}
    for summary in reversed(summary_runs(store)[:_SWEEPS_LOOKED_AT]):
        is_new = summary.data.tags[names.SWEEP] not in published
        if is_new and _would_stay(last_run_at(summary), views):
            yield summary


def _would_stay(when: int, views: Sequence[View]) -> bool:
    return len(views) <= MOST_VIEWS or when > views[MOST_VIEWS - 1].time


def _finish(store: Store, views: Views) -> None:
    for view in [view for view in views.all() if view.key != ALL_FITS.key][MOST_VIEWS:]:
        _remove(store, views, view)
    views.describe()


def _remove(store: Store, views: Views, view: View) -> None:
    views.remove(view.key)
    if view.rows:
        store.delete_runs(run.info.run_id for run in store.reader.tagged(names.ROWS, view.rows))
