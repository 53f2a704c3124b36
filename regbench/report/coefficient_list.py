"""The coefficients of a run, or of a leaderboard's best linear model, as pages list them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.evaluation.rare import rests_on_few_rows
from regbench.report.columns import numbers
from regbench.report.effects import EffectScale
from regbench.report.leaderboard import Leaderboard
from regbench.report.runs import FinishedRun, has_terms
from regbench.report.text import counted
lazy from regbench.report.figures.effects import effects_png

FIRST_LISTED = 10  # the others are a click away
MOST_LISTED = 200  # more would make the page large; coefficients.csv has them all


@dataclass(frozen=True)
class CoefficientRow:
    feature: str
    class_name: str  # empty unless each class has its own coefficients
    is_rare: bool
    cells: tuple[str, ...]


@dataclass(frozen=True)
class CoefficientList:
    title: str
    caption: str
    headings: tuple[str, ...]  # of the cells
    rows: tuple[CoefficientRow, ...]
    subject: str = "feature"
    figure: bytes | None = None  # PNG


def winners_coefficients(board: Leaderboard) -> CoefficientList | None:
    entry, remarks = board.best_stored, []
    if not (entry and board.best):
        return None
    if entry is not board.best:
        remarks.append(f"{board.best.name} comes first, but has no coefficients.")
    if not entry.converged:
        remarks.append("This fit did not converge.")
    elif not board.has_winner:
        remarks.append("It does not clearly beat the baseline, so they may be noise.")
    return run_coefficients(entry.runs[0], f"Coefficients of {entry.name}", remarks)


def winners_effects(board: Leaderboard) -> CoefficientList | None:
    entry = board.best_stored
    return run_effects(entry.runs[0], f"What {entry.name} rests on") if entry else None


def run_effects(run: FinishedRun, title: str) -> CoefficientList | None:
    if not (has_terms(run.params) and run.coefficients and (effects := run.effects())):
        return None

    parts = effects[:FIRST_LISTED], effects[FIRST_LISTED:]
    sizes = [cell for part in parts for cell in numbers([one.importance for one in part], 3)]
    rows = [
        CoefficientRow(one.name, "", False, (size, str(one.n_terms)))
        for one, size in zip(effects, sizes, strict=True)
    ]
    scale, headings = EffectScale.of_run(run), ("importance", "terms")
    figure = effects_png(effects, scale)
    return CoefficientList(title, scale.meaning, headings, (*rows,), "column or pair", figure)


def run_coefficients(
    run: FinishedRun, title: str, remarks: Sequence[str] = ()
) -> CoefficientList | None:
    """Ranked by effect on standardised columns, where units cannot mislead."""
    if not run.coefficients:
        return None
    stored = run.coefficients()
    coef, sizes = stored.columns["coefficient"], np.abs(stored.columns["standardized"])
    nonzero = np.flatnonzero(coef)
    largest = nonzero[np.argsort(-sizes.flat[nonzero], kind="stable")[:MOST_LISTED]]
    tables = largest[:FIRST_LISTED], largest[FIRST_LISTED:]  # each with its own number format
    columns = {
        name: [
            cell for one in tables for cell in numbers(stored.columns[name].take(one).tolist(), 3)
        ]
        for name in ("coefficient", "standardized")
    }
    kept = stored.columns["selection_frequency"].flat[largest]
    if (kept < 1).any():
        columns["folds kept"] = [f"{share:.0%}" for share in kept]
    is_rare, by_class = rests_on_few_rows(stored.columns, stored.n_samples), len(coef) > 1
    rows = [
        CoefficientRow(
            stored.features[feature],
            stored.classes[output] if by_class else "",
            bool(is_rare[feature]),
            tuple(cells),
        )
        for output, feature, *cells in zip(
            *np.unravel_index(largest, coef.shape), *columns.values(), strict=True
        )
    ]
    sentences = [
        f"Fitted to all rows, seed {run.seed}: {len(nonzero):,} of {coef.size:,} are not zero."
    ]
    if rows:
        sentences.append("Largest first, by the effect of one standard deviation (standardized).")
    if len(stored.classes) == 2:
        sentences.append(f"They are log odds of the class {stored.classes[1]}.")
    if "features.log_target" in run.params:
        sentences.append("They act on the logarithm of the target.")
    sentences += remarks
    if hidden := len(nonzero) - len(rows):
        sentences.append(
            f"For the {counted(hidden, 'smaller one')}, see coefficients.csv of run {run.run_id}."
        )
    return CoefficientList(title, " ".join(sentences), tuple(columns), tuple(rows))
