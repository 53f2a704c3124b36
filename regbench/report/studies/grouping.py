"""A trend, and then how each method shares a weight out among correlated features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage

from regbench.arrays import Floats
from regbench.errors import InputError
from regbench.job import Job
from regbench.report.figures.canvas import figure_style, image_bytes, panels
from regbench.report.palette import PALETTE
from regbench.report.runs import FinishedRun
from regbench.report.studies import evidence
from regbench.report.studies.base import Finding
from regbench.report.studies.trend import Trend
from regbench.report.text import listed, number

MOST_FEATURES = 25  # more would make the heat map's columns too narrow to tell apart
_MOST_SHOWN = 3
_SIGNED = LinearSegmentedColormap.from_list("signed", [PALETTE[5], "white", PALETTE[9]])


@dataclass(frozen=True)
class Grouping(Trend):
    """Adds the coefficients of the first `shown` methods, in every draw at the largest x."""

    shown: tuple[str, ...] = ("lasso", "elastic-net", "ridge")

    needs_true_model = True

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        rows = self.series_by_row(runs)
        if len(rows) > 1:
            raise InputError(f"Of the data's keys, this study can sweep only {self.x}.")
        (series,) = rows.values()
        last = series[max(series)]
        where = f"{self.x_name} {number(max(series))}"
        true = evidence.truth_of(jobs[runs.index(last[0].runs[0])]).coef[0]
        coefs = {
            entry.label: np.array([evidence.chosen_fit(run, len(true))[0] for run in entry.runs])
            for entry in last
            if entry.label in self.shown
        }
        present = [label for label in self.shown if label in coefs]
        coefs = {label: coefs[label] for label in present[:_MOST_SHOWN]}
        sentences = [*self.sentences(rows)]
        if coefs:
            shares = [f"{label} {_share_near(draws, true):.0%}" for label, draws in coefs.items()]
            sentences.append(
                f"True coefficients estimated to within 50%, at {where}: {listed(shares)}."
            )
        with figure_style():
            count = len(self.metrics)
            axes = panels(count + len(coefs), count, (3.5, 3.4))
            self.draw(axes[:count], rows)
            for panel, (label, draws) in zip(axes[count:], coefs.items(), strict=True):
                panel.set_title(f"{label} at {where}")
                image = _draw_coefficients(panel, draws, true)
            if coefs:
                scale = axes[-1].inset_axes((1.04, 0, 0.04, 1))
                axes[-1].figure.colorbar(image, scale, label="coefficient", extend="both")
            return Finding(self.title, tuple(sentences), image_bytes(axes[0], "png"))


def _share_near(draws: Floats, true: Floats) -> float:
    real = true != 0
    return float(np.mean(np.abs(draws[:, real] / true[real] - 1) <= 0.5))


def _draw_coefficients(axes: Axes, draws: Floats, true: Floats) -> AxesImage:
    """A row for each draw, under a row for the truth."""
    cells = np.vstack([true, np.zeros_like(true), draws])[:, :MOST_FEATURES]
    limit = 3 * np.abs(true).max()
    extent = (0.5, cells.shape[1] + 0.5, len(draws) + 0.5, -1.5)
    image = axes.imshow(cells, _SIGNED, aspect="auto", vmin=-limit, vmax=limit, extent=extent)
    axes.set_yticks([-1, 1, len(draws)], ["true", "draw 1", str(len(draws))])
    axes.set_xlabel("feature")
    axes.grid(False)
    return image
