"""Charts of one fit, for a run's own figures and for the comparison report."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from regbench.arrays import Floats, Indices
from regbench.report.figures.canvas import add_margin, log_scale
from regbench.report.figures.legends import legend_below
from regbench.report.labels import shortened_apart
from regbench.report.palette import FAINT, INK, MUTED, PALETTE
from regbench.report.text import counted, number
from regbench.result import History, PathSummary

MOST_PATHS = 150  # more would overlap beyond reading, and be slow to draw
POINTS_OF_A_GREY_PATH = 40  # more is smoother, but makes a larger SVG
ROUNDING_ERROR = 1e-16
# Lines often coincide, and dashes let the one beneath show.
DASHES = ("-", "--", "-.", ":")
_COUNTS_HEIGHT = 15  # points


def has_curve(path: PathSummary) -> bool:
    """Whether there is a line to draw along log λ, on which λ = 0 has no place."""
    return int(np.sum((path.lambdas > 0) & np.isfinite(path.cv_loss))) > 1


def nearest(lambdas: Floats, chosen: float) -> int:
    return int(np.argmin(np.abs(lambdas - chosen)))


def log_if_wide(axes: Axes, values: Iterable[float]) -> None:
    """One fit can be so bad that, on a linear scale, all the others would lie on the axis."""
    finite = [value for value in values if np.isfinite(value)]
    if finite and max(finite) > 8 * min(finite) > 0:
        margin = max(1.5, (max(finite) / min(finite)) ** 0.05)
        axes.set_ylim(min(finite) / margin, max(finite) * margin)
        log_scale(axes, "y")


def draw_band(axes: Axes, x: Floats, mean: Floats, error: Floats, colour: str) -> Line2D:
    # A band that reached zero would fill a log scale to its foot.
    with np.errstate(all="ignore"):
        low = np.where((error >= mean) & (mean > 0), mean / (1 + error / mean), mean - error)
    axes.fill_between(x, low, mean + error, color=colour, alpha=0.13, lw=0)
    return axes.plot(x, mean, color=colour)[0]


def draw_cv_curve(
    axes: Axes, path: PathSummary, marks: Mapping[str, float], loss_name: str
) -> None:
    """Held-out and training loss along λ, with a line at each marked λ."""
    shown = path.lambdas > 0
    lambdas, loss, error = path.lambdas[shown], path.cv_loss[shown], path.cv_loss_se[shown]
    entries = [(draw_band(axes, lambdas, loss, error, PALETTE[0]), "held out ± standard error")]
    if np.isfinite(training := path.train_loss[shown]).any():
        entries.append((axes.plot(lambdas, training, color=MUTED, lw=1.2)[0], "training"))
    for (name, lam), dashes in zip(marks.items(), ("--", ":"), strict=False):
        if lam > 0:
            line = axes.axvline(lam, color=INK, lw=1, ls=dashes)
            entries.append((line, f"{name} = {number(lam, 3)}"))
    axes.set(xlabel="λ", ylabel=loss_name)
    log_scale(axes, "x")
    log_if_wide(axes, loss)
    legend_below(axes, entries)


def draw_coefficient_path(
    axes: Axes, path: PathSummary, chosen: float, classes: Sequence[str] = (), named: int = 8
) -> None:
    """Standardised coefficients along λ. The largest at the chosen λ are named, but not
    levels that rest on a few rows."""
    shown = path.lambdas > 0
    lambdas = path.lambdas[shown]
    lines = (path.coefs[shown] * path.scales).reshape(len(lambdas), -1).T
    size_when_chosen = np.abs(lines[:, nearest(lambdas, chosen)])
    is_rare = np.isin(np.arange(len(lines)) % len(path.names), path.rare)
    order = np.lexsort((-np.abs(lines).max(axis=1), -size_when_chosen, is_rare))[:MOST_PATHS]
    named = min(named, int(np.count_nonzero(~is_rare)))
    steps = np.linspace(0, len(lambdas) - 1, min(len(lambdas), POINTS_OF_A_GREY_PATH), dtype=int)
    others = [np.column_stack([lambdas, lines[line]])[steps] for line in order[named:]]
    axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.7))
    outputs, features = np.divmod(order[:named], max(len(path.names), 1))
    labels = shortened_apart([path.names[feature] for feature in features], 44, among=path.names)
    if len(classes) > 1:
        short = shortened_apart(classes, 20)
        labels = [f"{label} → {short[one]}" for label, one in zip(labels, outputs, strict=True)]
    entries = [
        (axes.plot(lambdas, lines[line], lw=1.5)[0], label)
        for line, label in zip(order, labels, strict=False)
    ]
    if chosen > 0:
        axes.axvline(chosen, color=INK, lw=1, ls="--", zorder=3, clip_on=False)  # even at an end
    axes.set(xlabel="λ", ylabel="standardized coefficient")
    log_scale(axes, "x")
    axes.set_xlim(lambdas.min(), lambdas.max())
    # Towards λ = 0 coefficients can grow without bound, and would flatten the ones that matter.
    if reach := 4 * np.max([size_when_chosen, np.abs(lines[:, len(lambdas) // 2])], initial=0):
        axes.set_ylim(*np.clip(axes.get_ylim(), -reach, reach))
    _count_along_top(axes, lambdas, path.n_nonzero[shown])
    legend_below(axes, entries)


def _count_along_top(axes: Axes, lambdas: Floats, counts: Indices) -> None:
    """The number of non-zero coefficients at some values of λ, as glmnet gives it."""
    room = axes.bbox.width / axes.figure.dpi / (0.3 + 0.07 * len(f"{counts.max():,}"))
    logs = np.log(lambdas)
    evenly = np.linspace(logs.min(), logs.max(), max(2, min(int(room), 9)))
    steps = [nearest(logs, place) for place in evenly]
    # A grid of one's own may be uneven, and its counts must not run together.
    apart = np.abs(logs[steps] - evenly) <= (evenly[1] - evenly[0]) / 5
    steps = np.compress(apart, steps).tolist()
    axes.xaxis.remove_overlapping_locs = False
    axes.set_xticks(lambdas[steps], [f"{counts[step]:,}" for step in steps], minor=True)
    sides = {"top": True, "labeltop": True, "bottom": False, "labelbottom": False}
    axes.tick_params("x", which="minor", labelsize=8.5, pad=1, **sides)
    corner = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "right"}
    axes.annotate("non-zero", (0, 1), (-20, 5), color=MUTED, size=8.5, **corner)  # type: ignore[arg-type]
    axes.set_title(axes.get_title("left"), pad=6 + _COUNTS_HEIGHT)
    add_margin(axes, top=_COUNTS_HEIGHT / 72)


def draw_against_truth(axes: Axes, estimated: Floats, true: Floats) -> None:
    """Feature by feature, since true coefficients often take only a value or two."""
    n_classes, n_features = true.shape
    estimated, true = estimated.ravel(), true.ravel()
    places = np.arange(1, len(true) + 1)
    size = 6 if np.count_nonzero(estimated) <= 150 else 3
    axes.axhline(0, color=MUTED, lw=0.8)
    axes.set_xlim(-0.02 * len(true), 1.02 * len(true) + 1)
    stems = axes.vlines(places[true != 0], 0, true[true != 0], color=FAINT, lw=3)
    entries: list[tuple[Artist, str]] = [(stems, "true")]
    for name, members, colour, marker in (
        ("found", (true != 0) & (estimated != 0), PALETTE[0], "o"),
        ("missed", (true != 0) & (estimated == 0), PALETTE[5], "X"),
        ("false", (true == 0) & (estimated != 0), PALETTE[1], "D"),
    ):
        if members.any():
            x, y = places[members], estimated[members]
            (points,) = axes.plot(x, y, marker, color=colour, alpha=0.85, mew=0, ms=size)
            entries.append((points, f"{name} ({members.sum():,})"))
    name = "feature" if n_classes == 1 else f"the {n_features:,} features, for each class in turn"
    axes.set(xlabel=name, ylabel="coefficient")
    axes.margins(y=0.15)
    legend_below(axes, entries)


def draw_convergence(axes: Axes, histories: Iterable[tuple[str, History, str]]) -> None:
    """Each history comes with its label and its colour."""
    entries, ends = [], []
    for (label, history, colour), dashes in zip(histories, cycle(DASHES)):
        # A diverging solver runs off the top, where larger values say nothing more.
        distance = np.clip(history.suboptimality, ROUNDING_ERROR, 1 / ROUNDING_ERROR)
        (line,) = axes.plot(1000 * history.seconds, distance, color=colour, ls=dashes)
        line.set(marker="o", markevery=[-1], markerfacecolor="none")
        entries.append((line, f"{label}, {counted(int(history.epochs[-1]), 'epoch')}"))
        ends.append(1000 * history.seconds[-1])
    axes.set(xlabel="milliseconds", ylabel="relative suboptimality")
    log_scale(axes, "y")
    if ends and max(ends) > 20 * min(ends) > 0:  # the fastest would lie on the axis
        axes.set_xlim(min(ends) / 10, 1.5 * max(ends))
        log_scale(axes, "x")
    legend_below(axes, entries)
