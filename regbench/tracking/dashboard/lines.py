"""The lines of a leaderboard's charts, from each row's first seed.

A chart's legend names the first rows, whether or not they have a line in it. So a row with no curve
gets a level line at its own value, as the baseline does in any such chart.
"""

import math
from collections.abc import Sequence

import numpy as np

from regbench.report.entries import Entry
from regbench.report.leaderboard import Leaderboard
from regbench.tracking.curves import history_curves, path_curves
from regbench.tracking.dashboard import layout

_MOST_READ = 12  # rows. More lines would be a tangle, and each takes the reading of a file
_POINTS = 60
_LEAST_DISTANCE = 1e-16

Lines = dict[str, dict[int, float]]  # each metric's values by step


def board_lines(board: Leaderboard, entries: Sequence[Entry]) -> list[Lines]:
    """For each entry."""
    drawn = [*entries[:_MOST_READ], *(one for one in entries[_MOST_READ:] if one is board.baseline)]
    charts = _swept(board, drawn), _histories(drawn), _paths(board, drawn)
    return [{k: v for chart in charts for k, v in chart.get(one, {}).items()} for one in entries]


def _swept(board: Leaderboard, entries: Sequence[Entry]) -> dict[Entry, Lines]:
    """Of the curves along the first swept key."""
    error, found = layout.swept_error(board.loss_name), {}
    curves = [curve for curve in board.curves if curve.key == board.curves[0].key]
    for curve in curves:
        found[curve.points[curve.lowest]] = {
            layout.SWEPT: dict(enumerate(curve.points)),
            error: {step: point.error for step, point in enumerate(curve.points.values())},
        }
    return _with_levels(found, layout.SWEPT, {one: {error: one.error} for one in entries})


def _paths(board: Leaderboard, entries: Sequence[Entry]) -> dict[Entry, Lines]:
    error, found, levels = layout.path_error(board.loss_name), {}, {}
    for entry in entries:
        run = entry.runs[0]
        own = entry.errors[0], run.metrics.get("n_nonzero", math.nan)
        levels[entry] = dict(zip((error, layout.NONZERO), own, strict=True))
        if "lambda_min" in run.metrics and not run.is_ranked_by_mse:  # λ was tuned for this error
            curves = path_curves(run.path(), _POINTS).values()
            found[entry] = dict(zip((layout.LAMBDA, error, layout.NONZERO), curves, strict=True))
    return _with_levels(found, layout.LAMBDA, levels)


def _with_levels(
    found: dict[Entry, Lines], x: str, levels: dict[Entry, dict[str, float]]
) -> dict[Entry, Lines]:
    along = [value for lines in found.values() for value in lines[x].values() if value > 0]
    if not along:
        return {}
    ends = {0: min(along), 1: max(along)}
    return {
        entry: {x: ends, **{name: dict.fromkeys(ends, value) for name, value in values.items()}}
        for entry, values in levels.items()
    } | found


def _histories(entries: Sequence[Entry]) -> dict[Entry, Lines]:
    """A solver with no epochs is level with its gap, which bounds its distance."""
    histories = {one: history for one in entries if (history := one.runs[0].history())}
    histories = {one: history for one, history in histories.items() if one.runs[0].run_id}
    if not histories:
        return {}
    ends = 1, max(int(history.epochs[-1]) for history in histories.values())
    at_zero = next(iter(histories.values())).suboptimality[0]  # the baseline's
    found = {}
    for entry in entries:
        if history := histories.get(entry):
            logs = np.log10(history.suboptimality.clip(min=_LEAST_DISTANCE))
            (line,) = history_curves(history.epochs, _POINTS, logs=logs).values()
        else:
            run = entry.runs[0]
            level = run.metrics.get("duality_gap", math.nan) if run.run_id else at_zero
            line = dict.fromkeys(ends, float(np.log10(np.maximum(level, _LEAST_DISTANCE))))
        found[entry] = {layout.DISTANCE: line}
    return found
