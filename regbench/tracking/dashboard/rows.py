"""A run for each row of a leaderboard, since MLflow can neither average seeds nor rank.

It has no params, and no metric of a fit's name, so searches for fits do not find it. Its tags are
the leaderboard's cells as they are printed, and its metrics are for the charts.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.entries import Entry
from regbench.report.leaderboard import Leaderboard
from regbench.report.tables import tables
from regbench.report.text import counted
from regbench.report.verdict import MARKS, basis, remarks, verdict
from regbench.tracking import names
from regbench.tracking.dashboard import layout
from regbench.tracking.dashboard.lines import board_lines
from regbench.tracking.dashboard.views import run_link
from regbench.tracking.record import RunRecord, description

MOST_ROWS = 100  # as many as the UI loads
_MOST_SEEDS = 40  # that a row links to, within the length of a tag


@dataclass(frozen=True)
class Row:
    entry: Entry
    name: str  # with its standing, since the UI lists only names beside the charts
    cells: Mapping[str, str]  # by heading


def listed_rows(board: Leaderboard) -> list[Row]:
    """Best first, and the baseline last. A curve has one row, for its lowest point."""
    rows = []
    for table in tables(board):
        for row in table.rows:
            is_lowest = any(one.points[one.lowest] is row.entry for one in board.curves)
            if table.is_curve and not is_lowest:
                continue
            method = f"{table.headings[0]} {row.name}" if table.is_curve else row.name
            warning = "" if row.entry.converged else "(not converged)"
            name = " ".join(filter(None, [MARKS.get(row.standing), method, warning]))
            cells = dict(zip(table.headings[1:], row.cells, strict=True))
            rows.append(Row(row.entry, name, {"standing": row.standing, **cells}))
    baseline = [row for row in rows if row.entry is board.baseline]
    return [row for row in rows if row.entry is not board.baseline][: MOST_ROWS - 1] + baseline


def row_records(
    board: Leaderboard, rows: list[Row], tag: str, colours: Mapping[str, str], experiment_id: str
) -> list[RunRecord]:
    """`tag` tells them from the rows of any other view."""
    paragraphs = description([f"{board.title}; {basis(board)}.", verdict(board), *remarks(board)])
    lines, records = board_lines(board, [row.entry for row in rows]), []
    earlier = board.started - 1  # so that the experiment's newest run is never a row
    for place, row in enumerate(rows):
        fits = [run for run in row.entry.runs if run.run_id][:_MOST_SEEDS]  # the baseline has none
        links = ", ".join(
            f"[seed {run.seed}]({run_link(experiment_id, run.run_id)})" for run in fits
        )
        means = f"Means over {counted(len(row.entry.runs), 'run')}: {links}.\n\n" if fits else ""
        tags = {
            names.KIND: "leaderboard",
            names.ROWS: tag,
            names.MEMBERS: " ".join(f"{run.seed}:{run.run_id}" for run in fits),
            "mlflow.runColor": colours[row.entry.label],
            MLFLOW_RUN_NOTE: means + paragraphs,
            **row.cells,
        }
        metrics = {layout.PLACE: 1 + place, **_means(board, row.entry)}
        tags = {key: value for key, value in tags.items() if value}
        records.append(
            RunRecord(row.name, metrics=metrics, tags=tags, curves=lines[place], ended=earlier)
        )
    return records


def _means(board: Leaderboard, entry: Entry) -> dict[str, float]:
    means = {
        layout.mean_error(board.loss_name): entry.error,
        layout.MEAN_NONZERO: entry.mean("n_nonzero"),
        layout.MEAN_F1: entry.mean("support_f1"),
        layout.MEAN_TIME: 1000 * entry.mean("fit_seconds"),
    }
    if board.model:  # its rows are solvers. Bars have no log scale
        means[layout.GAP_DIGITS] = -np.log10(np.clip(max(entry.values("duality_gap")), 1e-16, 1))
    return {name: value for name, value in means.items() if np.isfinite(value)}
