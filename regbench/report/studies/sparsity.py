"""A map of the winning penalty over the share of useless features and the strength of signal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from regbench.job import Job
from regbench.report.entries import Entry
from regbench.report.figures.canvas import figure_style, image_bytes, mosaic
from regbench.report.labels import shortened_apart
from regbench.report.palette import INK, colours
from regbench.report.runs import FinishedRun, grouped
from regbench.report.studies import evidence
from regbench.report.studies.base import Finding
from regbench.report.studies.evidence import Lead
from regbench.report.text import listed, method_in_words, number, span

Cell = tuple[float, float]  # the share of useless features, and the signal-to-noise ratio
Scores = Mapping[Cell, Entry]  # one method's


class _Tile(NamedTuple):
    heading: str
    detail: str
    colour: str
    strength: float  # of the colour, from 0 to 1


@dataclass(frozen=True)
class SparsityMap:
    """Winners go by `metric`, the lower the better. Methods that drop features get a second map."""

    title: str
    metric: str = "relative_risk"

    needs_true_model = True

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        evidence.require_metric(runs, self.metric)
        cells = _cells(runs, jobs)
        leads = {cell: lead for cell in cells if (lead := evidence.lead(cells[cell], self.metric))}
        methods: dict[str, dict[Cell, Entry]] = {}
        for cell in leads:
            for entry in cells[cell]:
                methods.setdefault(entry.label, {})[cell] = entry
        lowest = {c: methods[lead.label][c].mean(self.metric) for c, lead in leads.items()}
        ratios = {
            label: {c: _multiple(e.mean(self.metric), lowest[c]) for c, e in scores.items()}
            for label, scores in methods.items()
        }
        selecting = {
            label: scores
            for label, scores in methods.items()
            if any(entry.mean("sparsity") > 0 for entry in scores.values())
        }
        sentences = (
            *(self._record(label, leads, ratios[label]) for label in methods if len(methods) > 1),
            *(_recovery(label, scores) for label, scores in selecting.items()),
            *evidence.unconverged(runs),
        )
        return Finding(self.title, sentences, self._figure(leads, ratios, selecting))

    @property
    def _metric_name(self) -> str:
        return self.metric.replace("_", " ")

    def _record(self, label: str, leads: Mapping[Cell, Lead], ratios: Mapping[Cell, float]) -> str:
        won = [cell for cell, lead in leads.items() if lead.label == label]
        text = f"{method_in_words(label)} has the lowest {self._metric_name}"
        text += f" in {len(won)} of {len(leads)} settings"
        if clear := [cell for cell in won if leads[cell].clear]:
            shares = span([f"{share:.0%}" for share in sorted(cell[0] for cell in clear)])
            snrs = span([number(snr) for snr in sorted(cell[1] for cell in clear)])
            text += f", clearly in {len(clear)} ({shares} of features useless, SNR {snrs})"
        elif won:
            text += ", never clearly"
        return f"{text}. At worst it has {number(max(ratios.values()), 3)} times the winner's."

    def _figure(
        self,
        leads: Mapping[Cell, Lead],
        ratios: Mapping[str, Mapping[Cell, float]],
        selecting: Mapping[str, Scores],
    ) -> bytes:
        colour, winners = colours(list(ratios)), {}
        short = dict(zip(ratios, shortened_apart(list(ratios), 18), strict=True))
        for cell, lead in leads.items():
            rivals = [(of[cell], name) for name, of in ratios.items() if cell in of]
            lines = [
                f"{short[name]} {ratio:.2f}×"
                for ratio, name in sorted(rivals)
                if name != lead.label
            ]
            strength = 1.0 if lead.clear else 0.25
            winners[cell] = _Tile(short[lead.label], "\n".join(lines), colour[lead.label], strength)
        with figure_style():
            layout = [["", "", "", label, label] for label in selecting] or [[""]]
            axes = mosaic(layout, (10.5, 2.7 * max(2, len(layout))))
            title = f"Lowest {self._metric_name}, and the rest as multiples (pale: no clear lead)"
            _draw_map(axes[""], title, winners)
            axes[""].set_ylabel("signal-to-noise ratio")
            for label, scores in selecting.items():
                tiles = {cell: _recovery_tile(e, colour[label]) for cell, e in scores.items()}
                _draw_map(axes[label], f"{short[label]}: true features found", tiles)
            return image_bytes(axes[""], "png")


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


def _multiple(value: float, of: float) -> float:
    return value / of if of else math.inf if value else 1.0


def _false_picks(entry: Entry) -> float:
    kept, precision = np.array([entry.values("n_nonzero"), entry.values("support_precision")])
    return float(np.mean(np.where(kept > 0, kept * (1 - precision), 0)))


def _recovery(label: str, scores: Scores) -> str:
    def at(snr: float) -> str:
        entries = [entry for cell, entry in scores.items() if cell[1] == snr]
        recall = fmean(entry.mean("support_recall") for entry in entries)
        return f"{recall:.0%} at SNR {number(snr)} ({fmean(map(_false_picks, entries)):.1f} false)"

    snrs = [snr for _, snr in scores]
    ends = sorted({min(snrs), max(snrs)})
    return f"Of the true features, {label} finds {listed([at(snr) for snr in ends])}."


def _recovery_tile(entry: Entry, colour: str) -> _Tile:
    recall = entry.mean("support_recall")
    return _Tile(
        f"{recall:.0%}", f"{_false_picks(entry):.0f} false", colour, 0.1 + 0.45 * recall**3
    )


def _draw_map(axes: Axes, title: str, tiles: Mapping[Cell, _Tile]) -> None:
    shares, snrs = (sorted({cell[axis] for cell in tiles}) for axis in (0, 1))
    for (share, snr), tile in tiles.items():
        x, y = shares.index(share), snrs.index(snr)
        axes.bar(x, 0.96, 0.96, y - 0.48, color=to_rgba(tile.colour, tile.strength))
        ink = "white" if tile.strength > 0.6 else INK
        axes.text(x, y + 0.03, tile.heading, ha="center", va="bottom", color=ink, weight="bold")
        axes.text(x, y - 0.03, tile.detail, ha="center", va="top", color=ink, size=8.5)
    axes.set_xticks(range(len(shares)), [f"{share:.0%}" for share in shares])
    axes.set_yticks(range(len(snrs)), [number(snr) for snr in snrs])
    axes.set_title(title)
    axes.set_xlabel("useless features")
    axes.margins(0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
