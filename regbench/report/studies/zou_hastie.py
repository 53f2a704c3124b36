"""Zou and Hastie's examples, beside the published medians."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from regbench.data.zou_hastie import EXAMPLES, PUBLISHED
from regbench.job import Job
from regbench.report.figures.canvas import figure_style, image_bytes, panels
from regbench.report.figures.legends import legend_above
from regbench.report.labels import shortened_apart
from regbench.report.palette import INK, MUTED, colours
from regbench.report.runs import FinishedRun, grouped
from regbench.report.studies import evidence
from regbench.report.studies.base import Finding
from regbench.report.studies.evidence import Estimate
from regbench.report.text import listed, with_error

_KINDS = {1: "sparse", 2: "dense", 3: "equally correlated", 4: "groups"}
_PUBLISHED_MARK: dict[str, Any] = {"marker": "D", "ms": 4, "ls": ""}


def standard_errors_apart(ours: Estimate, published: Estimate) -> float:
    return (ours[0] - published[0]) / math.hypot(ours[1], published[1])


@dataclass(frozen=True)
class ZouHastieTable:
    title: str

    needs_true_model = True

    def conclude(self, runs: Sequence[FinishedRun], jobs: Sequence[Job]) -> Finding:
        names = evidence.method_names(runs)
        by_example = grouped(runs, lambda run: int(evidence.numeric(run, "dataset.example")))
        medians = {}
        for example in sorted(by_example):
            entries = evidence.entries_of(by_example[example], names)
            evidence.require_distinct_seeds(entries, "dataset.example")
            truth = EXAMPLES[example].truth()
            signal = truth.signal_variance(truth.coef)[0]  # turns relative risk into excess error
            medians[example] = {
                e.label: evidence.median_with_error(signal * np.array(e.values("relative_risk")))
                for e in entries
            }
        with figure_style():
            axes = panels(len(medians), columns=4, size=(2.65, 3.6))
            for panel, example in zip(axes, medians, strict=True):
                _draw(panel, example, medians[example])
            axes[0].set_ylabel("median excess test error")
            key = [
                (Patch(color=MUTED, alpha=0.6), "these runs, ± standard error"),
                (Line2D([], [], color=INK, **_PUBLISHED_MARK), "published"),
            ]
            legend_above(axes[0], key)
            figure = image_bytes(axes[0], "png")
        sentences = [_sentence(example, ours) for example, ours in medians.items()]
        sentences.append(
            "These are medians of the excess test error. The paper tunes on a validation set, "
            "and these runs by cross-validation within the training rows."
        )
        return Finding(self.title, (*sentences, *evidence.unconverged(runs)), figure)


def _sentence(example: int, ours: Mapping[str, Estimate]) -> str:
    order = sorted(ours, key=lambda label: ours[label])
    sentence = f"Example {example}: {', '.join(f'{m} {with_error(*ours[m])}' for m in order)}."
    shared = [label for label in order if label in PUBLISHED]
    if len(shared) > 1:
        published = sorted(shared, key=lambda label: PUBLISHED[label][example])
        agreement = "as here" if published == shared else "unlike here"
        sentence += f" The paper has {' before '.join(published)}, {agreement}."
    if apart := [
        m for m in shared if abs(standard_errors_apart(ours[m], PUBLISHED[m][example])) > 2
    ]:
        sentence += f" Over two standard errors from the paper: {listed(apart)}."
    return sentence


def _draw(axes: Axes, example: int, ours: Mapping[str, Estimate]) -> None:
    for place, (label, colour) in enumerate(colours(list(ours)).items()):
        median, error = ours[label]
        axes.bar(place, median, 0.7, yerr=error, color=colour, alpha=0.6, ecolor=colour)
        if label in PUBLISHED:
            published = PUBLISHED[label][example]
            axes.errorbar(place + 0.18, *published, color=INK, lw=1, **_PUBLISHED_MARK)
    names = shortened_apart(list(ours), 24)
    is_level = len(names) * max(map(len, names)) <= 33  # letters across a panel
    axes.set_xticks(range(len(ours)), names, rotation=0 if is_level else 90)
    axes.set_title(f"{example}: {_KINDS[example]}")
    axes.grid(False, axis="x")
