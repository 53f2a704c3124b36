"""The colours of figures, and of runs in MLflow's UI."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from colorsys import hls_to_rgb
from itertools import chain, count

from regbench.report.text import natural_order
lazy from regbench.report.leaderboard import Leaderboard

INK, MUTED, FAINT = "#1f2937", "#6b7280", "#cbd0d8"
# Far enough apart for the common kinds of colour blindness.
PALETTE = (
    *("#2563eb", "#e8710a", "#0d9488", "#c026d3", "#ca9a04"),
    *("#dc2626", "#38a8e8", "#7c5a3c", "#65a30d", "#4c1d95"),
)
# A penalty keeps its colour from figure to figure.
PENALTY_COLOURS = {
    "elastic-net": PALETTE[0],
    "lasso": PALETTE[1],
    "ridge": PALETTE[2],
    "relaxed-lasso": PALETTE[3],
    "adaptive-lasso": PALETTE[4],
    "group-lasso": PALETTE[8],
    "mcp": PALETTE[5],
    "scad": PALETTE[6],
    "none": MUTED,
}


def colours(labels: Sequence[str]) -> dict[str, str]:
    """A different colour for each label of one chart. Penalties have their own."""
    return _assigned([labels], {})


def method_colours(boards: Sequence[Leaderboard]) -> dict[str, str]:
    """A colour for the label of every entry, curve and baseline.

    A method has one colour on all the boards, and shares it with no other on any of them. The
    points of a curve have the curve's.
    """
    charts = []
    methods: dict[str, Hashable] = {}
    for board in boards:
        entries = [*board.ranked, *board.unranked]
        charts.append([item.label for items in (entries, board.curves) for item in items])
        methods |= {entry.label: frozenset(entry.runs[0].method.items()) for entry in entries}
    colour = _assigned(charts, methods)
    found: dict[str, str] = {}
    for board in boards:
        for curve in board.curves:
            found |= {point.label: colour[curve.label] for point in curve.points.values()}
        if board.baseline:
            found[board.baseline.label] = INK
    return found | colour


def _assigned(charts: Sequence[Sequence[str]], methods: Mapping[str, Hashable]) -> dict[str, str]:
    """Each chart lists its labels, best first. `methods` tells which labels are of one method,
    whose name depends on the rivals that it must be told from."""
    rivals: dict[str, set[str]] = defaultdict(set)
    aliases: dict[Hashable, list[str]] = defaultdict(list)
    for chart in charts:
        for label in chart:
            rivals[label].update(chart)
    for label in sorted(rivals, key=natural_order):
        aliases[methods.get(label, label)].append(label)
    leading = {label for chart in charts for label in chart[: len(PALETTE)]}

    def priority(names: list[str]) -> tuple[bool, bool, bool]:
        is_penalty = [name.partition(" ")[0] in PENALTY_COLOURS for name in names]
        return not PENALTY_COLOURS.keys() & names, not leading & {*names}, not any(is_penalty)

    found: dict[str, str] = {}
    for names in sorted(aliases.values(), key=priority):
        taken = {found.get(rival) for name in names for rival in rivals[name]}
        own = [PENALTY_COLOURS.get(name.partition(" ")[0]) for name in names]
        used = set(found.values())
        unused_first = sorted(PALETTE, key=used.__contains__)
        choices = chain(filter(None, own), unused_first, _more_colours())
        found |= dict.fromkeys(names, next(one for one in choices if one not in taken))
    return {label: found[label] for label in rivals}


def _more_colours() -> Iterator[str]:
    """Irrational steps of hue and lightness keep each far from the few before it."""
    for step in count():
        rgb = hls_to_rgb(step * 0.618034 % 1, 0.3 + 0.4 * (step * 0.414214 % 1), 0.6)
        yield "#" + "".join(f"{round(255 * part):02x}" for part in rgb)
