"""The effects of a model's most important columns and pairs, one a panel."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.lines import Line2D

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.features.effects import Axis, Effect
from regbench.features.rounding import FEWEST_ROWS
from regbench.report.effects import EffectScale
from regbench.report.figures.canvas import figure_style, image_bytes, panels, plain_ticks, wrapped
from regbench.report.figures.legends import legend_above
from regbench.report.labels import shortened_apart
from regbench.report.palette import MUTED, PALETTE
from regbench.report.text import number, shortened

_SIZE = (3.6, 3.0)  # inches, of a panel
_SIGNED = LinearSegmentedColormap.from_list("signed", [PALETTE[1], "white", PALETTE[0]])


def effects_png(effects: Sequence[Effect], scale: EffectScale) -> bytes | None:
    if not any(effect.axes for effect in effects):
        return None
    with figure_style():
        return image_bytes(draw_effects(effects, scale), "png")


def draw_effects(effects: Sequence[Effect], scale: EffectScale, most: int = 9) -> Axes:
    """Any one of the new figure's axes. Columns share one scale, so their sizes can be compared."""
    shown = [(one, one.values) for one in effects if one.values is not None][:most]
    if not shown:
        raise InputError("There is no effect to draw: the model uses no column, or rows are few.")
    alone = [np.append(values, one.if_missing) for one, values in shown if len(one.axes) == 1]
    low, high = np.min(joined := np.concatenate([[0], *alone])), np.max(joined)
    limits = low - 0.08 * (high - low), high + 0.08 * (high - low)
    axes = panels(len(shown), 3, _SIZE)
    for panel, (effect, values) in zip(axes, shown, strict=True):
        title = " × ".join(shortened(name, 40) for name in effect.columns)
        panel.set_title(wrapped(title, _SIZE[0] - 0.9, 10.5, "bold"))
        if len(effect.axes) == 2:
            _draw_pair(panel, effect, values, scale.classes)
        elif effect.axes[0].labels:
            _draw_levels(panel, effect.axes[0], values[: len(PALETTE)], limits)
        else:
            _draw_curve(panel, effect, values[: len(PALETTE)], limits)
    if len(scale.classes) > 2:
        names = zip(scale.classes, PALETTE, strict=False)
        legend_above(axes[0], [(Line2D([], [], color=colour), name) for name, colour in names])
    figure = axes[0].figure
    note = (
        f"What each adds to {scale.unit}, against the average row; most important first. These "
        "describe the model, not causes. Ticks mark quartiles."
    )
    if len(alone) < len(shown):
        note += f" A pair adds this beyond its two columns; grey: under {FEWEST_ROWS} rows."
    room = figure.bbox.width / figure.dpi - 0.3
    figure.supxlabel(wrapped(note, room, 9), x=0.015, ha="left", size=9, color=MUTED)
    return axes[0]


def _draw_curve(axes: Axes, effect: Effect, values: Floats, limits: tuple[float, float]) -> None:
    (axis,) = effect.axes
    axes.axhline(0, color=MUTED, lw=0.8)
    for line, colour in zip(values, PALETTE, strict=False):
        if line.any():  # many classes have none, and would hide each other
            axes.plot(axis.points, line, color=colour)
    at_foot = axes.get_xaxis_transform()
    axes.vlines(axis.quartiles, 0, 0.04, transform=at_foot, color=MUTED, lw=1)
    for height, colour in zip(effect.if_missing, PALETTE, strict=False):
        axes.plot(1, height, "D", color=colour, transform=axes.get_yaxis_transform(), clip_on=False)
        axes.set_xlabel("◆ if missing", loc="right")
    if limits[0] < limits[1]:
        axes.set_ylim(*limits)
    plain_ticks(axes.yaxis)
    if axis.is_date:  # matplotlib counts days since 1970 too
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        are_years = axis.points[0] >= 1500 and axis.points[-1] <= 2200
        axes.locator_params(axis="x", nbins=4, integer=are_years)
        if not are_years:
            plain_ticks(axes.xaxis)


def _draw_levels(axes: Axes, axis: Axis, values: Floats, limits: tuple[float, float]) -> None:
    order, width = np.argsort(values[0], kind="stable"), 0.8 / len(values)
    axes.axhline(0, color=MUTED, lw=0.8)
    for output, (heights, colour) in enumerate(zip(values, PALETTE, strict=False)):
        places = np.arange(len(order)) - 0.4 + (output + 0.5) * width
        axes.bar(places, heights[order], width, color=colour)
    _label_across(axes, [axis.labels[at] for at in order])
    if limits[0] < limits[1]:
        axes.set_ylim(*limits)
    axes.grid(False, axis="x")
    plain_ticks(axes.yaxis)


def _label_across(axes: Axes, labels: Sequence[str]) -> None:
    short = shortened_apart(labels, 18)
    if max(map(len, short)) * len(short) <= 28:
        axes.set_xticks(range(len(short)), short)
    else:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(short)), short, size=8, **slant)  # type: ignore[arg-type]


def _draw_pair(axes: Axes, effect: Effect, values: Floats, classes: Sequence[str]) -> None:
    """Of several classes, the one that the pair moves most."""
    output = int(np.nansum(np.square(values), axis=(1, 2)).argmax())
    cells, colours = values[output].T, _SIGNED.with_extremes(bad="#e3e6ea")
    reach = np.nanmax(np.abs(cells)) or 1.0
    image = axes.imshow(cells, colours, vmin=-reach, vmax=reach, origin="lower", aspect="auto")
    across, down = effect.axes
    _label_across(axes, across.labels)
    axes.set_yticks(range(len(down.labels)), shortened_apart(down.labels, 18), size=8)
    axes.set(xlabel=shortened(effect.columns[0], 30), ylabel=shortened(effect.columns[1], 24))
    axes.grid(False)
    bar = axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.05, 1)), ticks=[-reach, 0, reach])
    bar.set_ticklabels([number(float(f"{tick:.2g}")) for tick in (-reach, 0, reach)], size=8)
    if len(values) > 1:
        bar.set_label(shortened(classes[output], 20))
