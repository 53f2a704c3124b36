"""The charts of one leaderboard. Curves and paths are those of each method's first seed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regbench.report.entries import Entry, ValidationCurve
from regbench.report.figures import fits
from regbench.report.figures.canvas import (
    figure_style,
    image_bytes,
    log_scale,
    plain_ticks,
    single_axes,
)
from regbench.report.figures.legends import legend_below
from regbench.report.labels import shortened_apart
from regbench.report.leaderboard import FAR_BEHIND, Leaderboard
from regbench.report.page import Chart
from regbench.report.palette import PALETTE
from regbench.report.runs import grouped
from regbench.report.text import number
from regbench.result import PathSummary

MOST_METHODS = len(PALETTE)  # more would share colours
MOST_COEFFICIENT_PATHS = 3  # each is a chart, which adds to the page's size and drawing time
CHART_SIZE = (4.2, 2.9)  # inches: any wider, and its text would be too small on a phone
_SMALL = (3.8, 2.9)
_LONGEST_NAME = 60
_MOST_BANDS = 4  # of standard errors; more would cover each other's curves
_OVERLAP = 5  # pixels between two rings, below which one is drawn around the other


class _Look(NamedTuple):
    """How the methods of one leaderboard are shown, by label."""

    colour: Mapping[str, str]
    short: Mapping[str, str]

    def name(self, entry: Entry) -> str:
        return self.short[entry.label] + ("" if entry.converged else " (not converged)")


def board_charts(board: Leaderboard, colour: Mapping[str, str]) -> list[Chart]:
    """`colour` is the whole report's, from `method_colours`."""
    labels = [entry.label for entry in board.with_baseline([*board.ranked, *board.unranked])]
    for curve in board.curves:
        labels += [curve.label, curve.points[curve.lowest].label]
    short = dict(zip(labels, shortened_apart(labels, _LONGEST_NAME), strict=True))
    with figure_style():
        return [as_chart(axes, caption) for axes, caption in _drawn(board, _Look(colour, short))]


def as_chart(axes: Axes, caption: str = "") -> Chart:
    title = axes.get_title("left").replace("\n", " ")
    return Chart(title, caption, image_bytes(axes, "svg"), axes.figure.bbox.width)


def _drawn(board: Leaderboard, look: _Look) -> Iterator[tuple[Axes, str]]:
    entries = [*board.ranked, *board.unranked][:MOST_METHODS]
    curves = board.curves[:MOST_METHODS]
    n_methods = len(board.ranked) + len(board.unranked)
    if board.best and math.isfinite(board.best.error):
        axes = single_axes("Error against sparsity", CHART_SIZE)
        caption = "Lower is more accurate, left is simpler. Bars are one standard error."
        if _draw_trade_off(axes, board, board.with_baseline(entries), look):
            caption += " Triangles lie above the scale."
        if n_methods > len(entries):
            caption += f" The charts show the first {len(entries)} of {n_methods} methods."
        yield axes, caption
    for key, along_key in grouped(curves, lambda curve: curve.key_name).items():
        axes = single_axes(f"Error along {key}", CHART_SIZE)
        _draw_swept(axes, along_key, look, board.loss_name)
        yield axes, "Each ring marks a lowest point, which is optimistic."

    paths = [(entry, entry.runs[0].path()) for entry in entries if entry.is_linear]
    paths = [(entry, path) for entry, path in paths if fits.has_curve(path)]
    if paths:
        axes = single_axes("Cross-validation curves", CHART_SIZE)
        # One loss's deviance cannot be drawn beside another's.
        alike = [pair for pair in paths if _measure(pair[0]) == _measure(paths[0][0])]
        _draw_cv_curves(axes, alike, look, paths[0][0].tuned_metric.loss_label)
        caption = f"{_seed(paths[0][0])} Rings mark the chosen λ; the table's scores are nested."
        yield axes, caption + " Other losses are left out." * (len(alike) < len(paths))

    histories = [
        (look.name(entry), history, look.colour[entry.label])
        for entry in (*entries, *(curve.points[curve.lowest] for curve in curves))
        if (history := entry.runs[0].history())
    ]
    if histories:
        axes = single_axes("Solver convergence", CHART_SIZE)
        fits.draw_convergence(axes, histories)
        yield axes, "Distance from the exact minimum, on all rows at the chosen λ, from zero."

    for entry, path in paths[:MOST_COEFFICIENT_PATHS]:
        axes, run = single_axes(look.name(entry), _SMALL), entry.runs[0]
        classes = run.coefficients().classes if path.coefs.shape[1] > 1 and run.coefficients else ()
        fits.draw_coefficient_path(axes, path, run.metrics["lambda"], classes, named=5)
        yield axes, f"Coefficient path. {_seed(entry)} Dashed: chosen λ."


def _spread_rings(axes: Axes, rings: Sequence[Line2D]) -> None:
    """Hollow markers hide nothing, if those at one place differ in size. Set the scales first."""
    axes.autoscale_view()
    places = axes.transData.transform(np.reshape([ring.get_xydata() for ring in rings], (-1, 2)))
    for number_before, (ring, place) in enumerate(zip(rings, places, strict=True)):
        inside = np.sum(np.hypot(*(places[:number_before] - place).T) < _OVERLAP)
        ring.set(markersize=7 + 4 * inside, markerfacecolor="none", markeredgewidth=1.5, zorder=3)


def _seed(entry: Entry) -> str:
    return f"Seed {entry.runs[0].seed}."


def _measure(entry: Entry) -> object:
    return entry.runs[0].loss_params if entry.tuned_metric.name == "deviance" else None


def _fit_error_scale(axes: Axes, errors: Sequence[float], loss_name: str) -> None:
    axes.set_ylabel(f"held-out {loss_name}")
    fits.log_if_wide(axes, errors)


def _ceiling(board: Leaderboard, lowest: float) -> float:
    """A very poor method or a distant baseline would flatten the rest, so the scale stops here."""
    near = [entry for entry in board.entries if entry.error <= FAR_BEHIND * lowest]
    top = max((e.error + np.nan_to_num(e.standard_error) for e in near), default=math.inf)
    return min(FAR_BEHIND * lowest, top + max(top - lowest, 0.02 * lowest))


def _draw_trade_off(axes: Axes, board: Leaderboard, entries: Sequence[Entry], look: _Look) -> bool:
    """Returns whether any point lies above the scale."""
    lowest = min(e.error for e in (*board.entries, *entries) if math.isfinite(e.error))
    ceiling, shown, rings = _ceiling(board, lowest), [], []
    for entry in entries:
        size, shade, name = entry.mean("n_nonzero"), look.colour[entry.label], look.name(entry)
        is_within = entry.error <= ceiling
        height = entry.error if is_within else ceiling
        name += "" if is_within else f", at {number(entry.error, 3)}"
        if not entry.is_linear and entry is not board.baseline:  # it has no count of coefficients
            shown.append((axes.axhline(height, color=shade, ls="--", lw=1.2), name))
            continue
        if is_within:
            axes.errorbar(size, entry.error, entry.standard_error, color=shade, lw=1, capsize=3)
        marker = "^" if not is_within else "o" if entry.converged else "X"
        rings += axes.plot(size, height, marker, color=shade, mfc="none", mew=1.5, ms=7)
        rings[-1].set_clip_on(False)
        shown.append((rings[-1], name))
    for curve, dashes in zip(board.curves[:MOST_METHODS], cycle(fits.DASHES)):
        along = np.transpose([(e.mean("n_nonzero"), e.error) for e in curve.points.values()])
        (line,) = axes.plot(*along, ".", ls=dashes, color=look.colour[curve.label], lw=1, alpha=0.7)
        shown.append((line, f"{look.short[curve.label]} along {curve.key_name}"))
    axes.set(xlabel="non-zero coefficients", ylabel=f"held-out {board.loss_name}")
    axes.margins(0.1)
    axes.locator_params(axis="x", integer=True, nbins=5)
    plain_ticks(axes.xaxis)
    axes.set_xlim(left=min(axes.get_xlim()[0], 0))
    if axes.get_ylim()[1] > ceiling > 0:
        bottom = max(axes.get_ylim()[0], lowest - 0.75 * (ceiling - lowest))
        axes.set_ylim(bottom, ceiling + 0.07 * (ceiling - bottom))
    legend_below(axes, shown)
    _spread_rings(axes, rings)
    return any(ring.get_marker() == "^" for ring in rings)


def _draw_swept(axes: Axes, curves: Sequence[ValidationCurve], look: _Look, loss_name: str) -> None:
    shown, errors, rings = [], [], []
    for curve, dashes in zip(curves, cycle(fits.DASHES)):
        values, points, shade = list(curve.points), curve.points.values(), look.colour[curve.label]
        error = np.array([entry.error for entry in points])
        spread = np.array([entry.standard_error for entry in points])
        line = fits.draw_band(axes, np.array(values), error, spread, shade)
        line.set(linestyle=dashes)
        shown.append((line, look.short[curve.label]))
        rings += axes.plot(curve.lowest, curve.points[curve.lowest].error, "o", color=shade)
        stopped = [not entry.converged for entry in points]
        if any(stopped):
            (marks,) = axes.plot(np.compress(stopped, values), error[stopped], "x", color=shade)
            shown.append((marks, f"{look.short[curve.label]} (not converged)"))
        errors += error.tolist()
    axes.set_xlabel(curves[0].key_name)
    if "lambda" in curves[0].key and all(min(curve.points) > 0 for curve in curves):
        log_scale(axes, "x")
    _fit_error_scale(axes, errors, loss_name)
    legend_below(axes, shown)
    _spread_rings(axes, rings)


def _draw_cv_curves(
    axes: Axes, paths: Sequence[tuple[Entry, PathSummary]], look: _Look, loss_name: str
) -> None:
    shown, errors, rings = [], [], []
    for (entry, path), dashes in zip(paths, cycle(fits.DASHES)):
        on_axis, shade = path.lambdas > 0, look.colour[entry.label]
        lambdas, loss = path.lambdas[on_axis], path.cv_loss[on_axis]
        if len(paths) <= _MOST_BANDS:
            line = fits.draw_band(axes, lambdas, loss, path.cv_loss_se[on_axis], shade)
        else:
            (line,) = axes.plot(lambdas, loss, color=shade, lw=1.4)
        line.set(linestyle=dashes)
        shown.append((line, look.name(entry)))
        chosen = fits.nearest(lambdas, entry.runs[0].metrics["lambda"])
        rings += axes.plot(lambdas[chosen], loss[chosen], "o", color=shade)
        errors += loss.tolist()
    axes.set_xlabel("λ")
    log_scale(axes, "x")
    _fit_error_scale(axes, errors, loss_name)
    legend_below(axes, shown)
    _spread_rings(axes, rings)
