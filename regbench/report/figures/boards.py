"""The charts of one leaderboard. Curves and paths are those of each method's first seed."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from regbench.report.figures import fits
from regbench.report.figures.canvas import framed, house_style, legend, log_scale, saved
from regbench.report.leaderboard import Curve, Entry, Leaderboard
from regbench.report.page import Chart
from regbench.report.palette import PALETTE, colours
from regbench.report.runs import grouped
from regbench.report.text import shortened
from regbench.result import PathSummary

MOST_METHODS = len(PALETTE)
MOST_COEFFICIENT_PATHS = 3
_SIZE = (5.4, 3.3)
_SMALL = (3.7, 3.0)


def board_charts(board: Leaderboard) -> list[Chart]:
    with house_style():
        return [
            Chart(axes.get_title("left"), caption, saved(axes, "svg"), axes.figure.bbox.width)
            for axes, caption in _drawn(board)
        ]


def _name(entry: Entry) -> str:
    return entry.label if entry.converged else f"{entry.label} (not converged)"


def _drawn(board: Leaderboard) -> Iterator[tuple[Axes, str]]:
    entries = [*board.ranked, *board.unranked][:MOST_METHODS]
    curves = board.curves[:MOST_METHODS]
    colour = colours(sorted({item.label for items in (entries, curves) for item in items}))
    if board.best:
        axes = framed("Error against sparsity", _SIZE)
        _draw_trade_off(axes, entries, curves, colour, board.loss_name)
        yield axes, "Lower is more accurate, left is simpler. Bars are one standard error."
    for key, along_key in grouped(curves, lambda curve: curve.key).items():
        axes = framed(f"Error along {key}", _SIZE)
        _draw_swept(axes, along_key, colour, board.loss_name)
        yield axes, "Each ring marks a lowest point, which is optimistic."

    paths = [(entry, entry.runs[0].path()) for entry in entries]
    paths = [(entry, path) for entry, path in paths if fits.has_curve(path)]
    if paths:
        axes = framed("Cross-validation curves", _SIZE)
        _draw_cv_curves(axes, paths, colour, board.loss_name)
        yield axes, f"{_seed(paths[0][0])} Dots mark the chosen λ; the table's scores are nested."

    entries += [curve.points[curve.lowest] for curve in curves]
    histories = {_name(e): history for e in entries if (history := e.runs[0].history())}
    if histories:
        axes = framed("Solver convergence", _SIZE)
        shades = colours(list(histories)) | {
            _name(e): colour[e.label] for e in entries if e.label in colour
        }
        fits.draw_convergence(axes, histories, shades)
        yield axes, "Distance from the exact minimum, on all rows at the chosen λ, from zero."

    for entry, path in paths[:MOST_COEFFICIENT_PATHS]:
        axes = framed(shortened(_name(entry), 32), _SMALL)
        fits.draw_coefficient_path(axes, path, entry.runs[0].metrics["lambda"], named=5)
        yield axes, f"Coefficient path. {_seed(entry)} Dashed: chosen λ."


def _seed(entry: Entry) -> str:
    return f"Seed {entry.runs[0].seed}."


def _fit_error_scale(axes: Axes, errors: Sequence[float], loss_name: str) -> None:
    axes.set_ylabel(f"held-out {loss_name}")
    fits.log_if_wide(axes, errors)


def _draw_trade_off(
    axes: Axes,
    entries: Sequence[Entry],
    curves: Sequence[Curve],
    colour: Mapping[str, str],
    loss_name: str,
) -> None:
    shown, errors = [], []
    for entry in entries:
        place = entry.mean("n_nonzero"), entry.error
        axes.errorbar(*place, entry.standard_error, color=colour[entry.label], lw=1.2, capsize=3)
        marker = "o" if entry.converged else "X"
        shown.append((axes.plot(*place, marker, color=colour[entry.label], ms=8)[0], _name(entry)))
        errors.append(entry.error)
    for curve in curves:
        points = curve.points.values()
        along = [entry.error for entry in points]
        sizes = [entry.mean("n_nonzero") for entry in points]
        (line,) = axes.plot(sizes, along, ".-", color=colour[curve.label], lw=1, alpha=0.7)
        shown.append((line, f"{curve.label} along {curve.key}"))
        errors += along
    axes.set_xlabel("non-zero coefficients")
    axes.margins(0.1)
    axes.set_xlim(left=min(axes.get_xlim()[0], 0))
    _fit_error_scale(axes, errors, loss_name)
    legend(axes, shown, loc="best")


def _draw_swept(
    axes: Axes, curves: Sequence[Curve], colour: Mapping[str, str], loss_name: str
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
    axes.set_xlabel(curves[0].key)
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
    for entry, path in paths:
        on_axis, shade = path.lambdas > 0, colour[entry.label]
        lambdas, loss = path.lambdas[on_axis], path.cv_loss[on_axis]
        line = fits.draw_band(axes, lambdas, loss, path.cv_loss_se[on_axis], shade)
        shown.append((line, _name(entry)))
        chosen = np.argmin(np.abs(lambdas - entry.runs[0].metrics["lambda"]))
        axes.plot(lambdas[chosen], loss[chosen], "o", color=shade, ms=7, mec="white")
        errors += loss.tolist()
    axes.set_xlabel("λ")
    log_scale(axes, "x")
    _fit_error_scale(axes, errors, loss_name)
    legend(axes, shown, loc="best")
