"""A leaderboard's columns: written out for people, and as records for programs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from regbench.data.tables.export import csv_text
from regbench.evaluation.comparison import LEVEL, NEGLIGIBLE, Difference
from regbench.metrics import METRICS
from regbench.report.columns import durations, estimates, intervals, mean_counts, numbers, shares
from regbench.report.entries import Entry, ValidationCurve
from regbench.report.leaderboard import BASELINE, Leaderboard
from regbench.report.text import typeable
from regbench.report.verdict import standing

MOST_CURVE_ROWS = 15  # more shows a finer curve, but scrolls the ranking off the screen

_MEANS: dict[str, tuple[str, Callable[[Sequence[float]], list[str]]]] = {
    "n_nonzero": ("non-zero", mean_counts),
    "support_f1": ("F1", shares),
    "coef_sd": ("coef sd", partial(numbers, digits=2)),
    "fit_seconds": ("time", durations),
}
_MEANINGS = {
    **{metric.label: "held out, ± standard error" for metric in METRICS.values()},
    "vs best": f"paired difference [{1 - LEVEL:.0%} interval, Holm-corrected]",
    "test": "the same measure on the test set, which plays no part in the ranking",
    BASELINE: "no feature, only a constant, against the first row alone",
    "F1": "recovery of the true features",
    "coef sd": "spread between folds",
}
_EXPORTED_MEANS = (
    *("train_mse", "train_log_loss", "cv_r2", "cv_accuracy", "cv_auc", "lambda", "l1_ratio"),
    *("n_nonzero", "sparsity", "dof", "coef_sd", "support_precision", "support_recall"),
    *("support_f1", "coef_error", "relative_risk", "duality_gap", "fit_seconds", "mix"),
)
_MORE_MEANS = ("cv_mae", "cv_pr_auc", "cv_brier", "cv_deviance_explained", "cv_c_index")
EXPORTED = (
    *("dataset", "method", "penalty", "solver", "rank", "standing", "converged", "seeds"),
    *("cv_mse", "cv_mse_se", "cv_log_loss", "cv_log_loss_se"),
    *("difference", "difference_low", "difference_high", "p_value", *_EXPORTED_MEANS, "run_id"),
    *("cv_deviance", "cv_deviance_se", "features", "model", "metric", "score", "score_se"),
    *("test_score", *_MORE_MEANS),
)


@dataclass(frozen=True)
class LeaderboardRow:
    entry: Entry
    standing: str
    name: str
    cells: tuple[str, ...]


@dataclass(frozen=True)
class LeaderboardTable:
    headings: tuple[str, ...]  # the name's, then the cells'
    rows: tuple[LeaderboardRow, ...]
    is_curve: bool = False


def tables(board: Leaderboard) -> list[LeaderboardTable]:
    """The ranking, which ends with the baseline, and then a table for each curve."""
    found = [_curve_table(board, curve) for curve in board.curves]
    if entries := board.with_baseline([*board.ranked, *board.unranked]):
        found.insert(0, _table(board, "method", [(entry.label, entry) for entry in entries]))
    return found


def explained(shown: Sequence[LeaderboardTable]) -> str:
    """What the columns of these tables mean."""
    headings = {heading for table in shown for heading in table.headings[1:]}
    headings |= {row.name for table in shown for row in table.rows} & {BASELINE}
    return " ".join(
        f"{name}: {meaning}." for name, meaning in _MEANINGS.items() if name in headings
    )


def _curve_table(board: Leaderboard, curve: ValidationCurve) -> LeaderboardTable:
    values = list(curve.points)
    shown = {*values[:: math.ceil(len(values) / MOST_CURVE_ROWS)], values[-1], curve.lowest}
    named = [(f"{curve.key_name}={typeable(x)}", curve.points[x]) for x in sorted(shown)]
    return replace(_table(board, curve.label, named), is_curve=True)


def _table(
    board: Leaderboard, heading: str, named: Sequence[tuple[str, Entry]]
) -> LeaderboardTable:
    """A column in which no row has anything is left out."""
    entries = [entry for _, entry in named]
    columns = {
        board.metric.label: estimates(
            [entry.score for entry in entries], [entry.standard_error for entry in entries]
        ),
        "vs best": _differences(board, entries),
        "test": numbers([_test_score(board, entry) for entry in entries], 4),
    }
    for metric, (name, written) in _MEANS.items():
        columns[name] = written([entry.mean(metric) for entry in entries])
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = [
        LeaderboardRow(entry, standing(board, entry), name, tuple(cells))
        for (name, entry), *cells in zip(named, *columns.values(), strict=True)
    ]
    return LeaderboardTable((heading, *columns), tuple(rows))


def _differences(board: Leaderboard, entries: Sequence[Entry]) -> list[str]:
    apart = {
        entry: _signed(entry, difference)
        for entry in entries
        if (difference := entry.difference)
        and not max(-difference.low, difference.high) <= NEGLIGIBLE * board.ranked[0].error
    }
    cells = dict(zip(apart, intervals(list(apart.values())), strict=True))
    return [cells.get(entry, "same" if entry.difference else "") for entry in entries]


def _signed(entry: Entry, difference: Difference) -> tuple[float, float, float]:
    """Its score minus the best one, with the interval."""
    if entry.metric.is_gain:
        return -difference.mean, -difference.high, -difference.low
    return difference.mean, difference.low, difference.high


def _test_score(board: Leaderboard, entry: Entry) -> float:
    """Only on one test set, the newest, since scores on different ones would mislead."""
    if any(run.test != board.test for run in entry.runs):
        return math.nan
    return entry.mean(f"test_{entry.metric.name}")


def records(boards: Sequence[Leaderboard]) -> list[list[object]]:
    """A row of `EXPORTED` for each method on each dataset. Metrics are means over the seeds."""
    return [
        _record(board, entry, place)
        for board in boards
        for place, entry in enumerate(board.with_baseline(board.entries), 1)
    ]


def _record(board: Leaderboard, entry: Entry, place: int) -> list[object]:
    first = entry.runs[0]
    known: dict[str, object] = {
        "cv_mse": entry.mean("cv_mse"),  # under any loss of numbers
        "dataset": board.title,
        "method": entry.label,
        "penalty": first.params.get("penalty", ""),
        "solver": first.params.get("solver", ""),
        "rank": place if place <= len(board.ranked) else math.nan,
        "standing": standing(board, entry),
        "converged": entry.converged,
        "seeds": len(entry.runs),
        f"cv_{entry.loss}": entry.mean(f"cv_{entry.loss}"),
        f"cv_{entry.loss}_se": entry.error_of(entry.loss),
        "features": "" if entry is board.baseline else first.params.get("features", "linear"),
        "model": "" if entry is board.baseline else first.params.get("model", "penalized"),
        "metric": entry.metric.name,
        "score": entry.score,
        "score_se": entry.standard_error,
        "test_score": _test_score(board, entry),
        "run_id": first.run_id,
        **{metric: entry.mean(metric) for metric in (*_EXPORTED_MEANS, *_MORE_MEANS)},
    }
    if difference := entry.difference:
        names = "difference", "difference_low", "difference_high", "p_value"
        known |= zip(names, (*_signed(entry, difference), difference.p_value), strict=True)
    return [known.get(column, math.nan) for column in EXPORTED]


def leaderboard_csv(boards: Sequence[Leaderboard]) -> str:
    return csv_text(EXPORTED, records(boards))
