"""The charts of one leaderboard. Curves and paths are those of each method's first seed."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from regbench.report.entries import Entry, ValidationCurve
from regbench.report.figures import fits
from regbench.report.figures.canvas import figure_style, image_bytes, legend, log_scale, single_axes
from regbench.report.leaderboard import BASELINE, FAR_BEHIND, Leaderboard
from regbench.report.page import Chart
from regbench.report.palette import INK, PALETTE, colours
from regbench.report.runs import grouped
from regbench.report.text import number, shortened
from regbench.result import PathSummary

MOST_METHODS = len(PALETTE)  # more would share colours
MOST_COEFFICIENT_PATHS = 3  # each is a chart, which adds to the page's size and drawing time
_SIZE = (5.4, 3.3)
_SMALL = (3.7, 3.0)
_DASHES = ("-", "--", "-.")


def board_charts(board: Leaderboard) -> list[Chart]:
    with figure_style():
        return [
            Chart(axes.get_title("left"), caption, image_bytes(axes, "svg"), axes.figure.bbox.width)
            for axes, caption in _drawn(board)
        ]


def _name(entry: Entry) -> str:
    return entry.label if entry.converged else f"{entry.label} (not converged)"


def _drawn(board: Leaderboard) -> Iterator[tuple[Axes, str]]:
    entries = [*board.ranked, *board.unranked][:MOST_METHODS]
    curves = board.curves[:MOST_METHODS]
    colour = colours(sorted({item.label for items in (entries, curves) for item in items}))
    if board.best and math.isfinite(board.best.error):
        axes = single_axes("Error against sparsity", _SIZE)
        _draw_trade_off(axes, board, board.with_baseline(entries), colour | {BASELINE: INK})
        yield axes, "Lower is more accurate, left is simpler. Bars are one standard error."
    for key, along_key in grouped(curves, lambda curve: curve.key_name).items():
        axes = single_axes(f"Error along {key}", _SIZE)
        _draw_swept(axes, along_key, colour, board.loss_name)
        yield axes, "Each ring marks a lowest point, which is optimistic."

    paths = [(entry, entry.runs[0].path()) for entry in entries if entry.is_linear]
    paths = [(entry, path) for entry, path in paths if fits.has_curve(path)]
    if paths:
        axes = single_axes("Cross-validation curves", _SIZE)
        _draw_cv_curves(axes, paths, colour, board.loss_name)
        yield axes, f"{_seed(paths[0][0])} Dots mark the chosen λ; the table's scores are nested."

    watched = [(entry, colour[entry.label]) for entry in entries]
    watched += [(curve.points[curve.lowest], colour[curve.label]) for curve in curves]
    histories = [
        (_name(e), history, shade) for e, shade in watched if (history := e.runs[0].history())
    ]
    if histories:
        axes = single_axes("Solver convergence", _SIZE)
        fits.draw_convergence(axes, histories)
        yield axes, "Distance from the exact minimum, on all rows at the chosen λ, from zero."

    for entry, path in paths[:MOST_COEFFICIENT_PATHS]:
        axes = single_axes(shortened(_name(entry), 32), _SMALL)
        fits.draw_coefficient_path(axes, path, entry.runs[0].metrics["lambda"], named=5)
        yield axes, f"Coefficient path. {_seed(entry)} Dashed: chosen λ."


def _seed(entry: Entry) -> str:
    return f"Seed {entry.runs[0].seed}."


def _fit_error_scale(axes: Axes, errors: Sequence[float], loss_name: str) -> None:
    axes.set_ylabel(f"held-out {loss_name}")
    fits.log_if_wide(axes, errors)


def _draw_trade_off(
    axes: Axes, board: Leaderboard, entries: Sequence[Entry], colour: Mapping[str, str]
) -> None:
    """One very poor method would flatten the rest, so the scale stops at twice the best error."""
    lowest = min(e.error for e in (*board.entries, *entries) if math.isfinite(e.error))
    ceiling, shown = FAR_BEHIND * lowest, []
    for entry in entries:
        size, shade, name = entry.mean("n_nonzero"), colour[entry.label], _name(entry)
        marker = "o" if entry.converged else "X"
        if not entry.is_linear:  # it has no count of coefficients
            name += "" if entry.error <= ceiling else f", at {number(entry.error, 2)}"
            shown.append((axes.axhline(min(entry.error, ceiling), color=shade, ls="--"), name))
            continue
        if entry.error <= ceiling:
            axes.errorbar(size, entry.error, entry.standard_error, color=shade, lw=1.2, capsize=3)
        else:
            marker, name = "^", f"{name}, at {number(entry.error, 2)}"
        height = min(entry.error, ceiling)
        shown.append((axes.plot(size, height, marker, color=shade, ms=8, clip_on=False)[0], name))
    for curve in board.curves[:MOST_METHODS]:
        along = np.transpose([(e.mean("n_nonzero"), e.error) for e in curve.points.values()])
        (line,) = axes.plot(*along, ".-", color=colour[curve.label], lw=1, alpha=0.7)
        shown.append((line, f"{curve.label} along {curve.key_name}"))
    axes.set(xlabel="non-zero coefficients", ylabel=f"held-out {board.loss_name}")
    axes.margins(0.1)
    axes.locator_params(axis="x", integer=True)
    axes.set_xlim(left=min(axes.get_xlim()[0], 0))
    if axes.get_ylim()[1] > ceiling > 0:
        axes.set_ylim(max(axes.get_ylim()[0], 0.6 * lowest), ceiling + 0.04 * lowest)
    legend(axes, shown, loc="best")


def _draw_swept(
    axes: Axes, curves: Sequence[ValidationCurve], colour: Mapping[str, str], loss_name: str
) -> None:
    shown, errors = [], []
    for curve in curves:
        values, points, shade = list(curve.points), curve.points.values(), colour[curve.label]
        error = np.array([entry.error for entry in points])
        spread = np.array([entry.standard_error for entry in points])
        shown.append((fits.draw_band(axes, np.array(values), error, spread, shade), curve.label))
        axes.plot(
            curve.lowest, curve.points[curve.lowest].error, "o", color=shade, ms=9, mfc="none"
        )
        stopped = [not entry.converged for entry in points]
        if any(stopped):
            (marks,) = axes.plot(np.compress(stopped, values), error[stopped], "X", color=shade)
            shown.append((marks, "not converged"))
        errors += error.tolist()
    axes.set_xlabel(curves[0].key_name)
    if "lambda" in curves[0].key and all(min(curve.points) > 0 for curve in curves):
        log_scale(axes, "x")
    _fit_error_scale(axes, errors, loss_name)
    legend(axes, shown, loc="best")


def _draw_cv_curves(
    axes: Axes,
    paths: Sequence[tuple[Entry, PathSummary]],
    colour: Mapping[str, str],
    loss_name: str,
) -> None:
    shown, errors = [], []
    for place, (entry, path) in enumerate(paths):
        on_axis, shade = path.lambdas > 0, colour[entry.label]
        lambdas, loss = path.lambdas[on_axis], path.cv_loss[on_axis]
        line = fits.draw_band(axes, lambdas, loss, path.cv_loss_se[on_axis], shade)
        # The lasso and an elastic net often coincide, and dashes let the one beneath show.
        line.set(linestyle=_DASHES[place % len(_DASHES)])
        shown.append((line, _name(entry)))
        chosen = fits.nearest(lambdas, entry.runs[0].metrics["lambda"])
        axes.plot(lambdas[chosen], loss[chosen], "o", color=shade, ms=7, mec="white")
        errors += loss.tolist()
    axes.set_xlabel("λ")
    log_scale(axes, "x")
    _fit_error_scale(axes, errors, loss_name)
    legend(axes, shown, loc="best")
