"""A run's held-out predictions, in one figure of several panels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from regbench.arrays import Floats
from regbench.features.rounding import FEWEST_ROWS
from regbench.report.columns import column_format
from regbench.report.figures.canvas import panels, plain_ticks, wrapped
from regbench.report.figures.legends import legend_above, legend_below
from regbench.report.labels import shortened_apart
from regbench.report.palette import INK, MUTED, PALETTE
from regbench.report.text import counted, shortened
from regbench.result import BinnedPredictions, ClassCurves, ClassDiagnostics, Result, SurvivalCurves

_MOST_NUMBERED = 12  # classes, beyond which a cell has no room for its count
_MOST_NAMED = 25
_BLUES = LinearSegmentedColormap.from_list("blues", ["white", PALETTE[0]])
_GUIDE: dict[str, Any] = {"color": MUTED, "lw": 1, "ls": "--", "zorder": 1}


def draw_held_out(result: Result, title: str) -> Axes:
    """Any one of the new figure's axes."""
    found, schema = result.diagnostics, result.schema
    if isinstance(found, BinnedPredictions):
        axes = panels(2, size=(4.2, 3.9))
        note = _draw_numbers(axes, found, wrapped(shortened(schema.target_name, 70), 2.8, 9.5))
    elif isinstance(found, SurvivalCurves):
        axes = panels(1, size=(6, 4.2))
        note = _draw_survival(axes[0], found, shortened(schema.target_name, 70))
    else:
        assert found and schema.classes
        axes = panels(4, 2, size=(4.4, 3.9)) if found.curves else panels(1, size=(6, 5))
        note = _draw_classes(axes, found, schema.classes)
    figure = axes[0].figure
    room = figure.bbox.width / figure.dpi - 0.3
    figure.supxlabel(wrapped(f"{title}. {note}", room, 9), x=0.015, ha="left", size=9, color=MUTED)
    return axes[0]


def _draw_survival(axes: Axes, found: SurvivalCurves, target: str) -> str:
    entries = [
        (axes.plot(hazard.times, np.exp(-hazard.values))[0], f"{name} third")
        for name, hazard in found.hazards.items()
    ]
    axes.set(xlabel=target, ylabel="share with no event", ylim=(0, 1.02))
    axes.set_title("Survival by held-out risk")
    plain_ticks(axes.xaxis)
    legend_below(axes, entries)
    return f"Lines join times with {FEWEST_ROWS} or more events between them."


def _draw_numbers(axes: Sequence[Axes], bins: BinnedPredictions, target: str) -> str:
    fit, residuals = axes
    style: dict[str, Any] = {"fmt": "o", "color": PALETTE[0], "ms": 4, "elinewidth": 1}
    fit.errorbar(bins.prediction, bins.target, bins.target_sd, **style)
    fit.plot(bins.prediction, bins.prediction, **_GUIDE)
    fit.set(title="Target against prediction", ylabel=target)
    residuals.errorbar(bins.prediction, bins.target - bins.prediction, bins.residual_sd, **style)
    residuals.axhline(0, **_GUIDE)
    residuals.set(title="Residuals", ylabel="target − prediction")
    for panel in axes:
        panel.set_xlabel("held-out prediction")
        panel.locator_params(axis="x", nbins=4)
        plain_ticks(panel.xaxis)
        plain_ticks(panel.yaxis)
    note = (
        f"Each dot is the mean of a bin of at least {FEWEST_ROWS} rows. Bars are ± one standard "
        "deviation of its rows. Dashed: no error."
    )
    return note + f" Left out: {counted(bins.n_outliers, 'far outlier')}." * bool(bins.n_outliers)


def _draw_classes(axes: Sequence[Axes], found: ClassDiagnostics, names: Sequence[str]) -> str:
    _draw_confusion(axes[-1], found.confusion, shortened_apart(names, 20))
    note = f"Cells count rows, by their weights if any. Grey: under {FEWEST_ROWS} rows."
    if not found.curves:
        return f"{note} The classes have too few rows for curves."
    roc, precision, calibration, _ = axes
    is_binary = len(names) == 2
    key: list[tuple[Artist, str]] = []
    for (place, curves), colour in zip(found.curves.items(), PALETTE, strict=False):
        recall, width = np.r_[0, curves.recall], 1.8 if is_binary else 1.3
        (line,) = roc.plot(np.r_[0, curves.false_positive_rate], recall, color=colour, lw=width)
        # A straight line between two points would overstate the precision.
        heights = np.r_[curves.precision[0], curves.precision]
        precision.step(recall, heights, where="pre", color=colour, lw=width)
        _draw_calibration(calibration, curves, colour, is_binary)
        key.append((line, f"{names[place]} against {names[0]}" if is_binary else names[place]))
        if is_binary:
            precision.axhline(curves.precision[-1], **_GUIDE)
    limits = (-0.03, 1.03)
    roc.plot([0, 1], [0, 1], **_GUIDE)
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    precision.set(title="Precision against recall", xlabel="recall", ylabel="precision")
    precision.set(xlim=limits, ylim=limits)
    top = max(max(*one.predicted, *one.observed) for one in found.curves.values())
    calibration.plot([0, top], [0, top], **_GUIDE)
    calibration.set(title="Calibration", xlabel="predicted probability", ylabel="observed share")
    legend_above(roc, key)
    if is_binary:
        note += " Bars are 68% intervals."
    elif len(key) < len(names):
        note += f" Curves set one class against the rest, for the {len(key)} largest."
    else:
        note += " Curves set one class against the rest."
    return f"{note} Dashed: chance, or perfect calibration."


def _draw_calibration(axes: Axes, curves: ClassCurves, colour: str, with_bars: bool) -> None:
    axes.plot(curves.predicted, curves.observed, "o-", color=colour, lw=1, ms=4)
    if with_bars:  # Wilson's, which does not vanish at a share of 0 or 1
        share, rows = curves.observed.clip(0, 1), curves.rows
        centre, reach = rows * share + 0.5, np.sqrt(rows * share * (1 - share) + 0.25)
        low, high = (centre - reach) / (rows + 1), (centre + reach) / (rows + 1)
        axes.vlines(curves.predicted, low, high, color=colour, lw=1)


def _draw_confusion(axes: Axes, confusion: Floats, names: Sequence[str]) -> None:
    known = np.nan_to_num(confusion)
    shares = known / np.maximum(known.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    cells = np.ma.masked_where(np.isnan(confusion), shares)
    axes.imshow(cells, _BLUES.with_extremes(bad="#eef0f3"), vmin=0, vmax=1, aspect="auto")
    axes.set(title="Confusion matrix", xlabel="likeliest class", ylabel="true class")
    axes.grid(False)
    axes.tick_params(length=0, labelsize=9 if len(names) <= _MOST_NUMBERED else 6)
    if len(names) <= _MOST_NAMED:
        slanted = max(map(len, names)) * len(names) > 30
        slant: dict[str, Any] = (
            {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        )
        axes.set_xticks(range(len(names)), names, **slant)
        axes.set_yticks(range(len(names)), names)
    else:
        axes.set(xticks=[], yticks=[])
    if len(names) > _MOST_NUMBERED:
        return
    written = column_format(known.ravel().tolist(), 1)
    digits = len(written(known.max()))
    size = min(10.0, 290 / len(names) / max(digits, 3))
    for (true, chosen), count in np.ndenumerate(confusion):
        if count:
            text = f"<{FEWEST_ROWS}" if np.isnan(count) else written(float(count))
            ink = "white" if shares[true, chosen] > 0.6 else INK
            axes.text(chosen, true, text, ha="center", va="center", color=ink, size=size)
