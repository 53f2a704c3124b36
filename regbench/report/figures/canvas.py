"""The style that all figures share, and their export to PNG and SVG. No pyplot, so no display."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from regbench.report.palette import FAINT, INK, MUTED, PALETTE
from regbench.report.text import number, printable, scientific, trimmed

Weight = Literal["normal", "bold"]

SIZE = (6.4, 4.2)  # inches
_TITLE_LINE = 0.18  # inches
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
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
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


class _NotebookFigure(Figure):
    """A notebook shows a plain `Figure` only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        with figure_style():
            return image_bytes(self.axes[0], "png")


def new_figure(draw: Callable[[], Axes]) -> Figure:
    """The figure of the axes that `draw` makes, for a user to show or save."""
    with figure_style():
        figure = draw().get_figure(root=True)
        assert figure is not None
        figure.draw_without_rendering()  # ticks are made on demand, and take the style of that time
        return figure


def single_axes(title: str, size: tuple[float, float] = SIZE) -> Axes:
    """A new figure's only axes. Margins are fixed: an automatic layout would draw it twice."""
    left, bottom, right, top = 0.95 / size[0], 0.5 / size[1], 0.25 / size[0], 0.33 / size[1]
    axes = _NotebookFigure(figsize=size).add_axes(
        (left, bottom, 1 - left - right, 1 - bottom - top)
    )
    set_title(axes, title)
    add_margin(axes, top=_TITLE_LINE * axes.get_title("left").count("\n"))
    plain_ticks(axes.yaxis)
    return axes


def set_title(axes: Axes, title: str) -> None:
    """On as many lines as it needs."""
    room = axes.bbox.width / axes.figure.dpi + 0.15
    axes.set_title(wrapped(printable(title), room, _STYLE["axes.titlesize"], "bold"))


def add_margin(axes: Axes, bottom: float = 0, top: float = 0) -> None:
    """Make the figure of single axes taller by so many inches. The axes keep their size."""
    figure, box = axes.get_figure(root=True), axes.get_position()
    assert figure is not None
    before = figure.get_figheight()
    figure.set_figheight(after := before + bottom + top)
    axes.set_position(
        (box.x0, (box.y0 * before + bottom) / after, box.width, box.height * before / after)
    )


def text_width(text: str, points: float, weight: Weight = "normal") -> float:
    """In inches, with a little to spare, since letters are drawn on whole pixels."""
    font = FontProperties(size=points, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 69


def wrapped(text: str, inches: float, points: float, weight: Weight = "normal") -> str:
    lines, letters = [text], len(text)
    while (widest := max(text_width(line, points, weight) for line in lines)) > inches:
        letters = min(letters - 1, int(max(map(len, lines)) * inches / widest) + 1)
        if letters < 1:
            break
        lines = textwrap.wrap(text, letters, break_on_hyphens=False) or [""]
    return "\n".join(lines)


def plain_ticks(axis: Axis) -> None:
    """Matplotlib's own would put a common power of ten where the title is."""

    def plain(value: float, _: float) -> str:
        ticks = axis.get_majorticklocs()
        step = abs(ticks[1] - ticks[0]) if len(ticks) > 1 else 1
        if abs(value) <= 1e-9 * step:
            return "0"
        # Enough digits to tell neighbours apart, where values lie far from zero.
        return _tick(axis, value, min(max(5, 2 + math.ceil(math.log10(abs(value) / step))), 15))

    axis.set_major_formatter(plain)


def _tick(axis: Axis, value: float, digits: int) -> str:
    """Millions written out would push the axis's label off the figure."""
    if max(map(abs, axis.get_view_interval())) >= 1e6 and abs(value) >= 1000:
        return trimmed(scientific(value, digits))
    return number(value, digits)


def panels(count: int, columns: int = 3, size: tuple[float, float] = (4.0, 3.2)) -> list[Axes]:
    """A new figure's axes, row by row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = _NotebookFigure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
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
    narrow = which == "x" and axes.bbox.width < 400  # pixels
    low, high = sorted(axis.get_view_interval())
    subs = (1,) if high > 200 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=subs, numticks=5 if narrow else 8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(axis, value, 3)))
    axis.set_minor_locator(NullLocator())
