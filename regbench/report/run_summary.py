"""What the terminal shows of a single run."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from regbench.report.coefficient_table import effect_table, largest_coefficients
from regbench.report.console import plain, say, show
from regbench.report.facts import fit_facts
from regbench.report.shown_fit import ShownFit
from regbench.report.text import (
    counted,
    method_in_words,
)
from regbench.result import Result


def print_run_summary(result: Result, dataset_name: str, footer: Sequence[str] = ()) -> None:
    blocks: list[RenderableType] = [_heading(result, dataset_name)]
    blocks += [plain(note, "dim") for note in result.schema.notes]
    blocks.append(_indented(_facts(result)))
    if result.effects and result.job.features:
        blocks.append(_indented(effect_table(result)))
    if result.model:
        blocks.append(_indented(largest_coefficients(result, result.model)))
    blocks.append("")
    blocks += [plain(f"Note: {note}", "yellow") for note in (*result.cautions, *result.notes)]
    show(*blocks)
    for line in footer:
        say(line)  # never wrapped, so that a command or a link can be copied


def _indented(table: RenderableType) -> Padding:
    return Padding(table, (1, 0, 0, 2), expand=False)


def _heading(result: Result, dataset_name: str) -> Text:
    schema, job = result.schema, result.job
    shape = [
        f"{counted(schema.n_samples, 'row')} × {counted(len(schema.feature_names), 'feature')}"
    ]
    if schema.classes:
        shape.append(f"{len(schema.classes)} classes")
    return Text.assemble(
        plain(f"{method_in_words(job.method_words)} on {dataset_name}", "bold"),
        plain(f"  {', '.join(shape)}, seed {job.seed}", "dim"),
        plain("" if result.converged else "  NOT CONVERGED", "bold red"),
    )


def _facts(result: Result) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    for name, fact in fit_facts(ShownFit.of_result(result)).items():
        table.add_row(name, fact)
    return table
