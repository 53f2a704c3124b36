"""Metrics along one swept key, with a line for each method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, product
from statistics import fmean, median

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regbench.errors import InputError, require_choice
from regbench.job import Job
from regbench.report.entries import Entry
from regbench.report.figures import fits
from regbench.report.figures.canvas import (
    figure_style,
    image_bytes,
    log_scale,
    panels,
    set_title,
)
from regbench.report.figures.legends import legend_above
from regbench.report.labels import shortened_apart
from regbench.report.palette import INK, colours
from regbench.report.runs import TUNABLE, FinishedRun, Params, frozen, grouped, labels
from regbench.report.studies import evidence
from regbench.report.studies.base import Finding
from regbench.report.text import (
    capitalized,
    listed,
    method_in_words,
    natural_order,
    number,
    span,
)

Series = Mapping[float, Sequence[Entry]]  # the methods at each value of x, rising

_AVERAGES: dict[str, evidence.Average] = {"mean": fmean, "median": median}
_FIGURE_WIDTH = 10.5
_MOST_SOLID_LINES = 4  # among more, some are likely to coincide


@dataclass(frozen=True)
class Trend:
    """The first of `metrics` (name → label) decides the lead, and is better when lower.

    Each value of `rows`, or of a second swept key of the data, gets a row of panels.
    """

    title: str
    x: str
    metrics: Mapping[str, str]
    x_label: str | None = None
    rows: str | None = None
    spacing: str = "even"  # or linear, or log
    average: str = "mean"  # over the seeds

    def __post_init__(self) -> None:
        require_choice("study.spacing", self.spacing, ("even", "linear", "log"))
        require_choice("study.average", self.average, tuple(_AVERAGES))
        if not self.metrics:
            raise InputError("study.metrics names no metric. Give one, as in `cv_mse: error`.")

    @property
    def x_name(self) -> str:
        return self.x_label or self.x.removeprefix("dataset.")

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        rows, columns = self.series_by_row(runs), len(self.metrics)
        with figure_style():
            axes = panels(len(rows) * columns, columns, (max(3.5, _FIGURE_WIDTH / columns), 3.6))
            self.draw(axes, rows)
            return Finding(self.title, tuple(self.sentences(rows)), image_bytes(axes[0], "png"))

    def series_by_row(self, runs: Sequence[FinishedRun]) -> dict[str, Series]:
        for metric in self.metrics:
            evidence.require_metric(runs, metric)
        groups = list(grouped(runs, lambda run: frozen(self._row_of(run))).values())
        titles = labels([self._row_of(group[0]) for group in groups], self.rows or "dataset")
        rows = {}
        for title, group in zip(titles if len(groups) > 1 else [""], groups, strict=True):
            names = evidence.method_names(group, varied=self.x)
            by_x = grouped(group, lambda run: evidence.numeric(run, self.x))
            rows[title] = {x: evidence.entries_of(by_x[x], names) for x in sorted(by_x)}
        return {title: rows[title] for title in sorted(rows, key=natural_order)}

    def _row_of(self, run: FinishedRun) -> Params:
        params = {key: value for key, value in run.problem.items() if key != self.x}
        return params | ({self.rows: evidence.setting(run, self.rows)} if self.rows else {})

    def _estimate(self, entry: Entry, metric: str) -> evidence.Estimate:
        if self.average == "median" and entry.independent:
            return evidence.median_with_error(entry.values(metric))
        return _AVERAGES[self.average](entry.values(metric)), entry.error_of_mean(metric)

    def sentences(self, rows: Mapping[str, Series]) -> Iterator[str]:
        for title, series in rows.items():
            for sentence in (*self._leads(series), *self._ends(series), *self._failures(series)):
                yield f"{title}: {sentence}" if title else sentence
        if self.x in TUNABLE:
            yield f"The lowest error along {self.x} is optimistic. Tune over a list: {self.x}=[…]."

    def _leads(self, series: Series) -> Iterator[str]:
        (metric, name), average = next(iter(self.metrics.items())), _AVERAGES[self.average]
        leads = {x: lead for x in series if (lead := evidence.lead(series[x], metric, average))}
        if not leads or max(map(len, series.values())) == 1:
            return
        stretches = [
            f"{method_in_words(label)} at {span([number(x, 3) for x in xs])}"
            for label, xs in groupby(leads, key=lambda x: leads[x].label)
        ]
        clear = [number(x, 3) for x, lead in leads.items() if lead.clear]
        where = "everywhere" if len(clear) == len(leads) else f"at {listed(clear, most=12)}"
        yield (
            f"Lowest {name}, by {self.x_name}: {'; '.join(stretches)}. "
            f"The lead is clear {where if clear else 'nowhere'}."
        )

    def _ends(self, series: Series) -> Iterator[str]:
        first, last = min(series), max(series)
        start = {entry.label: entry for entry in series[first]}
        ends = span([number(first, 3), number(last, 3)])
        for metric, name in self.metrics.items():
            changes = [
                f"{end.label} {self._value(start[end.label], metric)} → {self._value(end, metric)}"
                for end in series[last]
                if end.label in start
            ]
            yield f"{capitalized(name)}, from {self.x_name} {ends}: {', '.join(changes)}."

    def _value(self, entry: Entry, metric: str) -> str:
        return number(self._estimate(entry, metric)[0], 2) + ("" if entry.converged else "*")

    def _failures(self, series: Series) -> Iterator[str]:
        failed = [(e.label, x) for x, entries in series.items() for e in entries if not e.converged]
        places = [
            f"{label} at {listed([number(x, 3) for _, x in pairs], most=12)}"
            for label, pairs in sorted(grouped(failed, lambda pair: pair[0]).items())
        ]
        if places:
            yield f"Not converged (*), so unable to lead: {'; '.join(places)}."

    def draw(self, axes: Sequence[Axes], rows: Mapping[str, Series]) -> None:
        entries = [entry for series in rows.values() for x in series for entry in series[x]]
        colour = colours(sorted({entry.label for entry in entries}))
        short = dict(zip(rows, shortened_apart(list(rows), 40), strict=True))
        styles = fits.DASHES if len(colour) > _MOST_SOLID_LINES else "-"
        dashes = dict(zip(colour, cycle(styles)))
        for panel, (title, metric) in zip(axes, product(rows, self.metrics), strict=True):
            name = self.metrics[metric]
            set_title(panel, f"{short[title]}: {name}" if title else capitalized(name))
            self._draw_metric(panel, rows[title], metric, colour, dashes)
        key: list[tuple[Artist, str]] = [
            (Line2D([], [], color=shade, ls=dashes[label], marker="o", ms=4), label)
            for label, shade in colour.items()
        ]
        if not all(entry.converged for entry in entries):
            key.append((Line2D([], [], color=INK, marker="x", mew=2, ls=""), "not converged"))
        legend_above(axes[0], key)

    def _draw_metric(
        self,
        axes: Axes,
        series: Series,
        metric: str,
        colour: Mapping[str, str],
        dashes: Mapping[str, str],
    ) -> None:
        xs = list(series)
        places = dict(zip(xs, range(len(xs)) if self.spacing == "even" else xs, strict=True))
        points = [(places[x], entry) for x in xs for entry in series[x]]
        for label, line in grouped(points, lambda point: point[1].label).items():
            x = np.array([place for place, _ in line])
            value, error = np.transpose([self._estimate(entry, metric) for _, entry in line])
            done = np.array([entry.converged for _, entry in line])
            fits.draw_band(axes, x, value, error, colour[label]).set(linestyle=dashes[label])
            axes.plot(x[done], value[done], "o", color=colour[label], ms=4)
            axes.plot(x[~done], value[~done], "x", color=colour[label], ms=8, mew=2)
        axes.set_xlabel(self.x_name)
        if self.spacing == "even":
            axes.set_xticks(range(len(xs)), [number(x) for x in xs])
        elif self.spacing == "log":
            log_scale(axes, "x")
        fits.log_if_wide(axes, [self._estimate(entry, metric)[0] for _, entry in points])
