"""A map of the winning penalty over the share of useless features and the strength of signal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from regbench.job import Job
from regbench.report.figures.canvas import house_style, panels, saved
from regbench.report.finding import Finding
from regbench.report.leaderboard import Entry
from regbench.report.palette import INK, colours
from regbench.report.runs import FinishedRun, grouped
from regbench.report.studies import evidence
from regbench.report.text import listed, number

Cell = tuple[float, float]  # the share of useless features, and the signal-to-noise ratio
Tile = tuple[str, str, float]  # its text, its colour, and how strongly that shows


@dataclass(frozen=True)
class SparsityMap:
    """Winners go by `metric`, the lower the better. Methods that drop features get a second map."""

    title: str
    metric: str = "relative_risk"

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        evidence.require_metric(runs, self.metric)
        cells = _cells(runs, jobs)
        leads = {cell: lead for cell in cells if (lead := evidence.lead(cells[cell], self.metric))}
        recovery: dict[str, dict[Cell, float]] = {}
        for cell, entries in cells.items():
            for entry in entries:
                recovery.setdefault(entry.label, {})[cell] = entry.mean("support_f1")
        colour = colours(sorted(recovery))
        selecting = {e.label for es in cells.values() for e in es if e.mean("sparsity") > 0}
        recovery = {label: recovery[label] for label in sorted(selecting)}

        with house_style():
            axes = panels(1 + len(recovery), size=(4.4, 3.8))
            winners = {
                cell: (lead.label, colour[lead.label], 0.9 if lead.clear else 0.25)
                for cell, lead in leads.items()
            }
            _draw_map(axes[0], "Winner (pale: no clear difference)", winners)
            for panel, (label, scores) in zip(axes[1:], recovery.items(), strict=True):
                tiles = {cell: (f"{f1:.2f}", colour[label], f1**2) for cell, f1 in scores.items()}
                _draw_map(panel, f"True features recovered (F1): {label}", tiles)
            figure = saved(axes[0], "png")
        sentences = (*self._winners(leads), *_recovery(recovery), *evidence.unconverged(runs))
        return Finding(self.title, sentences, figure)

    def _winners(self, leads: Mapping[Cell, evidence.Lead]) -> Iterator[str]:
        for label, won in sorted(grouped(leads, lambda cell: leads[cell].label).items()):
            clear = [cell for cell in won if leads[cell].clear]
            sentence = (
                f"{label} has the lowest {self.metric.replace('_', ' ')} in {len(won)} of "
                f"{len(leads)} settings, clearly in {len(clear) or 'none'}"
            )
            if clear:
                shares = _extent([f"{share:.0%}" for share in sorted(cell[0] for cell in clear)])
                snrs = _extent([number(snr) for snr in sorted(cell[1] for cell in clear)])
                sentence += f": with {shares} of features useless, at SNR {snrs}"
            yield f"{sentence}."


def _cells(runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> dict[Cell, list[Entry]]:
    one_job_of = {job.dataset: job for job in jobs}
    useless = {
        dataset: float(np.mean(~evidence.truth_of(job).coef.any(axis=0)))
        for dataset, job in one_job_of.items()
    }
    cell_of = {
        run.run_id: (useless[job.dataset], evidence.numeric(run, "dataset.snr"))
        for run, job in zip(runs, jobs, strict=True)
    }
    names = evidence.method_names(runs)
    by_cell = grouped(runs, lambda run: cell_of[run.run_id])
    cells = {cell: evidence.entries_of(by_cell[cell], names) for cell in sorted(by_cell)}
    for entries in cells.values():
        evidence.require_distinct_seeds(entries, "dataset.n_informative and dataset.snr")
    return cells


def _extent(ordered: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys((ordered[0], ordered[-1])))


def _recovery(recovery: Mapping[str, Mapping[Cell, float]]) -> Iterator[str]:
    for label, scores in recovery.items():
        by_snr = grouped(scores, lambda cell: cell[1])
        means = [
            f"{fmean(scores[cell] for cell in by_snr[snr]):.2f} at SNR {number(snr)}"
            for snr in sorted({min(by_snr), max(by_snr)})
        ]
        yield f"{label} recovers the true features with a mean F1 of {listed(means)}."


def _draw_map(axes: Axes, title: str, tiles: Mapping[Cell, Tile]) -> None:
    shares, snrs = (sorted({cell[axis] for cell in tiles}) for axis in (0, 1))
    for (share, snr), (text, colour, strength) in tiles.items():
        x, y = shares.index(share), snrs.index(snr)
        axes.bar(x, 0.95, 0.95, y - 0.475, color=to_rgba(colour, strength))
        axes.text(x, y, text, ha="center", va="center", color="white" if strength > 0.6 else INK)
    axes.set_xticks(range(len(shares)), [f"{share:.0%}" for share in shares])
    axes.set_yticks(range(len(snrs)), [number(snr) for snr in snrs])
    axes.set_title(title)
    axes.set(xlabel="useless features", ylabel="signal-to-noise ratio")
    axes.margins(0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
