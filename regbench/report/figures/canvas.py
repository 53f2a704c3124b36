"""The style that all figures share, and their export to PNG and SVG. No pyplot, so no display."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from regbench.report.palette import FAINT, INK, MUTED, PALETTE
from regbench.report.text import number, shortened

_LETTERS_AN_INCH = 14  # of a legend: more packs its columns closer, but may run off the figure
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
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "grid.color": "#eef0f3",
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.edgecolor": "#e5e7eb",
    "legend.framealpha": 0.85,
    "legend.fontsize": 9,
    "legend.handlelength": 1.5,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
}


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw and save within this. The user's own matplotlib settings are back afterwards."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r"Glyph \d+|Matplotlib currently does not")
        yield


def single_axes(title: str, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """A new figure's only axes. Margins are fixed: an automatic layout would draw it twice."""
    left, bottom, right, top = 0.9 / size[0], 0.5 / size[1], 0.15 / size[0], 0.33 / size[1]
    axes = Figure(figsize=size).add_axes((left, bottom, 1 - left - right, 1 - bottom - top))
    axes.set_title(title)

    def plain(value: float, _: float) -> str:
        """Matplotlib's own would put a common power of ten where the title is."""
        low, high = axes.get_ylim()
        return number(value if abs(value) > 1e-9 * (high - low) else 0, 5)

    axes.yaxis.set_major_formatter(plain)
    return axes


def panels(count: int, columns: int = 3, size: tuple[float, float] = (4.0, 3.2)) -> list[Axes]:
    """A new figure's axes, row by row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def mosaic(rows: Sequence[Sequence[str]], size: tuple[float, float]) -> dict[str, Axes]:
    """A new figure's axes by name. A name that is repeated spans its cells."""
    layout: Any = rows
    return Figure(figsize=size, layout="constrained").subplot_mosaic(layout)


def image_bytes(axes: Axes, kind: Literal["png", "svg"]) -> bytes:
    """The whole figure that these axes are part of."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    content = io.BytesIO()
    credit = {
        "png": {"Software": None},
        "svg": dict.fromkeys(("Creator", "Date", "Type", "Format")),
    }
    figure.savefig(content, format=kind, dpi=120, metadata=credit[kind])
    return content.getvalue()


def log_scale(axes: Axes, which: Literal["x", "y"]) -> None:
    """Call after plotting. Plain tick labels read better than powers, and need no math parser."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    narrow = which == "x" and axes.bbox.width < 300  # pixels
    low, high = sorted(axis.get_view_interval())
    subs = (1,) if high > 200 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=subs, numticks=5 if narrow else 8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value, 3)))
    axis.set_minor_locator(NullLocator())


def legend(
    owner: Axes | Figure | SubFigure, entries: Sequence[tuple[Artist, str]], **placement: Any
) -> None:
    """Entries are explicit, since matplotlib would skip a label that starts with an underscore."""
    if entries:
        labels = [shortened(label, 46) for _, label in entries]
        owner.legend([artist for artist, _ in entries], labels, **placement)


def legend_above(axes: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """One legend for all the panels of these axes' figure, where it covers no line."""
    room = _LETTERS_AN_INCH * axes.figure.bbox.width / axes.figure.dpi
    widths = [len(label) + 7 for _, label in entries]  # with the sample of its line
    columns = len(widths) if sum(widths) <= room else max(1, int(room / max(widths)))
    legend(axes.figure, entries, loc="outside upper left", ncols=columns, frameon=False)
