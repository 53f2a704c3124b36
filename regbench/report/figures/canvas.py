"""The look that all figures share, and their way out to PNG and SVG. No pyplot, so no display."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from regbench.report.text import number, shortened

INK, MUTED, FAINT = "#1f2937", "#6b7280", "#cbd0d8"
# Far enough apart for the common kinds of colour blindness.
PALETTE = (
    *("#2563eb", "#e8710a", "#0d9488", "#c026d3", "#ca9a04"),
    *("#dc2626", "#38a8e8", "#7c5a3c", "#65a30d", "#4c1d95"),
)
# A penalty keeps its colour from figure to figure.
_PENALTY_COLOURS = {
    "elastic-net": PALETTE[0],
    "lasso": PALETTE[1],
    "ridge": PALETTE[2],
    "relaxed-lasso": PALETTE[3],
    "adaptive-lasso": PALETTE[4],
    "none": MUTED,
}

_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a column named `$a$` is not a formula
    "svg.fonttype": "none",
    "font.size": 9.5,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.01,  # a fixed place spares matplotlib from measuring every tick
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eef0f3",
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 1.5,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save within this. The user's own matplotlib settings are back afterwards."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r"Glyph \d+|Matplotlib currently does not")
        yield


def framed(title: str, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """A new figure's only axes. Margins are fixed: an automatic layout would draw it twice."""
    axes = Figure(figsize=size).add_axes((0.14, 0.135, 0.83, 0.775))
    axes.set_title(title)
    return axes


def panels(count: int, columns: int = 3, size: tuple[float, float] = (4.0, 3.2)) -> list[Axes]:
    """A new figure's axes, row by row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def saved(axes: Axes, kind: Literal["png", "svg"]) -> bytes:
    """The whole figure that these axes are part of."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    content = io.BytesIO()
    credit = {
        "png": {"Software": None},
        "svg": dict.fromkeys(("Creator", "Date", "Type", "Format")),
    }
    figure.savefig(content, format=kind, dpi=130, metadata=credit[kind])
    return content.getvalue()


def colours(labels: Sequence[str]) -> dict[str, str]:
    """A colour for each label, in turn, except that penalties have their own."""
    if all(label in _PENALTY_COLOURS for label in labels):
        return {label: _PENALTY_COLOURS[label] for label in labels}
    return {label: PALETTE[place % len(PALETTE)] for place, label in enumerate(labels)}


def log_scale(axes: Axes, which: Literal["x", "y"]) -> None:
    """Call after plotting. Plain tick labels read better than powers, and need no math parser."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    subs = (1,) if high > 200 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=subs, numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value, 3)))
    axis.set_minor_locator(NullLocator())


def legend(axes: Axes, entries: Sequence[tuple[Artist, str]], **placement: Any) -> None:
    """Entries are explicit, since matplotlib would skip a label that starts with an underscore."""
    if entries:
        labels = [shortened(label, 34) for _, label in entries]
        axes.legend([artist for artist, _ in entries], labels, **placement)
