"""Metrics along one swept key, with a line for each method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from regbench.job import Job, require_choice
from regbench.report.figures import fits
from regbench.report.figures.canvas import house_style, legend, log_scale, panels, saved
from regbench.report.finding import Finding
from regbench.report.leaderboard import Entry
from regbench.report.palette import colours
from regbench.report.runs import TUNABLE, FinishedRun, frozen, grouped, labels
from regbench.report.studies import evidence
from regbench.report.text import listed, number, shortened

Series = Mapping[float, Sequence[Entry]]  # the methods at each value of x, rising


@dataclass(frozen=True)
class Trend:
    """The first of `metrics` (name → label) decides the lead, and is better when lower.

    Sweeping a second key of the data gives a row of panels for each of its values.
    """

    title: str
    x: str
    metrics: Mapping[str, str]
    spacing: str = "even"  # or linear, or log

    def __post_init__(self) -> None:
        require_choice("study.spacing", self.spacing, ("even", "linear", "log"))

    @property
    def x_name(self) -> str:
        return self.x.removeprefix("dataset.")

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        rows = self.rows(runs)
        with house_style():
            axes = panels(len(rows) * len(self.metrics), len(self.metrics), self._panel_size())
            self.draw(axes, rows)
            return Finding(self.title, tuple(self.sentences(rows)), saved(axes[0], "png"))

    def _panel_size(self) -> tuple[float, float]:
        return max(4.0, 9 / len(self.metrics)), 3.8

    def rows(self, runs: Sequence[FinishedRun]) -> dict[str, Series]:
        for metric in self.metrics:
            evidence.require_metric(runs, metric)
        names = evidence.method_names(runs, varied=self.x)
        groups = list(grouped(runs, lambda run: frozen(run.problem, without=self.x)).values())
        settings = [{k: v for k, v in group[0].problem.items() if k != self.x} for group in groups]
        titles = labels(settings, "dataset") if len(groups) > 1 else [""]
        rows = {}
        for title, group in zip(titles, groups, strict=True):
            by_x = grouped(group, lambda run: evidence.numeric(run, self.x))
            rows[title] = {x: evidence.entries_of(by_x[x], names) for x in sorted(by_x)}
        return dict(sorted(rows.items()))

    def sentences(self, rows: Mapping[str, Series]) -> Iterator[str]:
        for title, series in rows.items():
            for sentence in (*self._leads(series), *self._ends(series), *self._failures(series)):
                yield f"{title}: {sentence}" if title else sentence
        if self.x in TUNABLE:
            yield f"The lowest error along {self.x} is optimistic. Tune over a list: {self.x}=[…]."

    def _leads(self, series: Series) -> Iterator[str]:
        metric, name = next(iter(self.metrics.items()))
        leads = {x: lead for x in series if (lead := evidence.lead(series[x], metric))}
        if not leads:
            return
        stretches = [
            f"{label} at {_span(list(xs))}"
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
        for metric, name in self.metrics.items():
            changes = [
                f"{end.label} {_value(start[end.label], metric)} → {_value(end, metric)}"
                for end in series[last]
                if end.label in start
            ]
            yield f"From {self.x_name} {_span([first, last])}, {name}: {', '.join(changes)}."

    def _failures(self, series: Series) -> Iterator[str]:
        failed = [(e.label, x) for x, entries in series.items() for e in entries if not e.converged]
        places = [
            f"{label} at {listed([number(x, 3) for _, x in pairs], most=12)}"
            for label, pairs in sorted(grouped(failed, lambda pair: pair[0]).items())
        ]
        if places:
            yield f"Not converged (* here, × in the figure), so no leader: {'; '.join(places)}."

    def draw(self, axes: Sequence[Axes], rows: Mapping[str, Series]) -> None:
        cells = [
            (title, series, metric) for title, series in rows.items() for metric in self.metrics
        ]
        for panel, (title, series, metric) in zip(axes, cells, strict=True):
            name = self.metrics[metric]
            panel.set_title(
                shortened(f"{title}: {name}" if title else name[0].upper() + name[1:], 48)
            )
            self._draw_metric(panel, series, metric, with_legend=panel is axes[0])

    def _draw_metric(self, axes: Axes, series: Series, metric: str, with_legend: bool) -> None:
        xs = list(series)
        places = dict(zip(xs, range(len(xs)) if self.spacing == "even" else xs, strict=True))
        points = [(places[x], entry) for x in xs for entry in series[x]]
        lines = grouped(points, lambda point: point[1].label)
        shown = []
        for label, colour in colours(sorted(lines)).items():
            x = np.array([place for place, _ in lines[label]])
            entries = [entry for _, entry in lines[label]]
            mean = np.array([entry.mean(metric) for entry in entries])
            error = np.array([entry.error_of_mean(metric) for entry in entries])
            done = np.array([entry.converged for entry in entries])
            shown.append((fits.draw_band(axes, x, mean, error, colour), label))
            axes.plot(x[done], mean[done], "o", color=colour, ms=4)
            axes.plot(x[~done], mean[~done], "x", color=colour, ms=9, mew=2)
        axes.set_xlabel(self.x_name)
        if self.spacing == "even":
            axes.set_xticks(range(len(xs)), [number(x) for x in xs])
        elif self.spacing == "log":
            log_scale(axes, "x")
        fits.log_if_wide(axes, [entry.mean(metric) for _, entry in points])
        if with_legend:
            legend(axes, shown, loc="best")


def _span(xs: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(number(x, 3) for x in (xs[0], xs[-1])))


def _value(entry: Entry, metric: str) -> str:
    return number(entry.mean(metric), 2) + ("" if entry.converged else "*")
