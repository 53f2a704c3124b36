"""Legends. They stand outside the axes, where they hide no data."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from regbench.report.figures.canvas import add_margin, text_width, wrapped
from regbench.report.labels import shortened_apart

Entries = Sequence[tuple[Artist, str]]

LONGEST_LABEL = 100  # letters, which take two lines or three
_POINTS = 9
# In inches.
_SAMPLE = 0.44  # a line's sample, with the gaps around it
_X_LABELS = 0.5
_INSET = 0.1


def legend_below(axes: Axes, entries: Entries) -> None:
    """A figure of single axes grows to hold it, and a figure of panels makes room."""
    if not entries:
        return
    figure = axes.get_figure(root=True)
    assert figure is not None
    has_layout = figure.get_layout_engine() is not None
    left = 0 if has_layout else axes.bbox.x0 / figure.dpi - _INSET
    room = (axes.bbox.width if has_layout else figure.bbox.width - 20) / figure.dpi
    labels, columns = _arranged(entries, room)
    legend = axes.legend(
        [artist for artist, _ in entries],
        labels,
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=axes.transAxes
        + ScaledTranslation(-left, -_X_LABELS, figure.dpi_scale_trans),
        borderaxespad=0,
    )
    if not has_layout:
        add_margin(axes, bottom=legend.get_window_extent().height / figure.dpi + _INSET / 2)


def legend_above(axes: Axes, entries: Entries) -> None:
    """One legend for all the panels of these axes' figure."""
    labels, columns = _arranged(entries, axes.figure.bbox.width / axes.figure.dpi - 2 * _INSET)
    artists = [artist for artist, _ in entries]
    axes.figure.legend(artists, labels, loc="outside upper left", ncols=columns)


def _arranged(entries: Entries, room: float) -> tuple[list[str], int]:
    """The labels, and as many columns as fit. Labels are given to matplotlib outright, since it
    would skip one that starts with an underscore."""
    labels = shortened_apart([label for _, label in entries], LONGEST_LABEL)
    widths = [text_width(label, _POINTS) + _SAMPLE for label in labels]
    fitting = [
        count
        for count in range(1, len(widths) + 1)
        if sum(column.max() for column in np.array_split(widths, count)) <= room
    ]
    # Of those that need the fewest rows, the one whose columns are the most even.
    columns = min(fitting, key=lambda count: math.ceil(len(widths) / count), default=1)
    return [wrapped(label, room - _SAMPLE, _POINTS) for label in labels], columns
