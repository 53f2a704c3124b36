"""One stored run as a page: its summary, its figures, and its coefficients, largest first."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from regbench.report.coefficient_list import run_coefficients, run_effects
from regbench.report.facts import fit_facts
from regbench.report.figures.boards import CHART_SIZE, as_chart
from regbench.report.figures.canvas import figure_style
from regbench.report.page import rendered
from regbench.report.run_figures import fit_figures
from regbench.report.runs import FinishedRun
from regbench.report.shown_fit import ShownFit


@dataclass(frozen=True)
class RunLinks:
    """Addresses by their text."""

    away: Mapping[str, str] = field(default_factory=dict)
    seeds: Mapping[str, str] = field(default_factory=dict)  # the same method's runs


def run_page(
    run: FinishedRun, warnings: Collection[str], held_out: bytes | None, links: RunLinks
) -> str:
    """`warnings` are the notes that stand out. Only a single run stores a `held_out` figure."""
    fit = ShownFit.of_run(run)
    with figure_style():
        charts = [as_chart(axes) for _, axes in fit_figures(fit, CHART_SIZE)]
    return rendered(
        "run.html",
        run=run,
        facts={name: fact.plain for name, fact in fit_facts(fit).items()},
        warnings=warnings,
        charts=charts,
        held_out=held_out,
        coefficients=run_coefficients(run, "Coefficients") if fit.coefficients else None,
        effects=run_effects(run, "What the model rests on"),
        links=links,
    )
