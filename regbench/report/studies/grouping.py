"""A trend, and then how each method shares a weight out among correlated features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.job import Job
from regbench.report.figures.canvas import house_style, legend, panels, saved
from regbench.report.finding import Finding
from regbench.report.palette import INK, colours
from regbench.report.runs import FinishedRun
from regbench.report.studies import evidence
from regbench.report.studies.trend import Trend
from regbench.report.text import listed, number

MOST_FEATURES = 25


@dataclass(frozen=True)
class Grouping(Trend):
    """Adds the coefficients of the `shown` methods, in the first draw at the largest x."""

    shown: tuple[str, ...] = ("lasso", "elastic-net", "ridge")

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        rows = self.rows(runs)
        if len(rows) > 1:
            raise InputError(f"Of the data's keys, this study can sweep only {self.x}.")
        (series,) = rows.values()
        x = max(series)
        entries = [entry for entry in series[x] if entry.label in self.shown]
        true = evidence.truth_of(jobs[runs.index(series[x][0].runs[0])]).coef[0]
        coefs = {
            entry.label: np.array([evidence.chosen_fit(run, len(true))[0] for run in entry.runs])
            for entry in entries
        }
        sentences = [*self.sentences(rows)]
        if coefs:
            shares = [f"{label} {_evenness(draws, true):.0%}" for label, draws in coefs.items()]
            sentences.append(
                f"At {self.x_name} {number(x)}, the true features whose coefficient comes within "
                f"half of its true value: {listed(shares)}."
            )
        colour = colours([entry.label for entry in series[x]])
        with house_style():
            count = len(self.metrics)
            axes = panels(count + len(coefs), max(count, len(coefs)))
            self.draw(axes[:count], rows)
            for panel, (label, draws) in zip(axes[count:], coefs.items(), strict=True):
                panel.set_title(f"{label}: one draw at {self.x_name} {number(x)}")
                panel.sharey(axes[count])
                _draw_coefficients(panel, draws[0], true, colour[label])
            return Finding(self.title, tuple(sentences), saved(axes[0], "png"))


def _evenness(draws: Floats, true: Floats) -> float:
    real = true != 0
    return float(np.mean(np.abs(draws[:, real] / true[real] - 1) <= 0.5))


def _draw_coefficients(axes: Axes, coef: Floats, true: Floats, colour: str) -> None:
    features = np.arange(1, len(true) + 1)[:MOST_FEATURES]
    axes.bar(features, coef[:MOST_FEATURES], color=colour)
    (line,) = axes.step(features, true[:MOST_FEATURES], where="mid", color=INK, lw=1, ls="--")
    axes.set(xlabel="feature", ylabel="coefficient")
    axes.grid(False, axis="x")
    legend(axes, [(line, "true")], loc="upper right")
