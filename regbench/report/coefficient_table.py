"""A run's largest coefficients, as the terminal shows them."""

from collections.abc import Callable, Iterator

import numpy as np
from rich.table import Table

from regbench.arrays import Floats
from regbench.evaluation.cautions import LARGEST_SHOWN, rests_on_few_rows
from regbench.report.coefficients import INTERCEPT, output_classes
from regbench.report.console import plain
from regbench.report.text import number, shortened
from regbench.result import LinearModel, Result

_DETAILS: dict[str, tuple[str, Callable[[float], str]]] = {
    "posterior_sd": ("posterior sd", number),
    "true": ("true", number),
    "standardized": ("standardized", number),
    "selection_frequency": ("folds kept", "{:.0%}".format),
    "stability": ("stability", lambda share: "forced" if np.isnan(share) else f"{share:.0%}"),
    "rows": ("rows", lambda count: "" if np.isnan(count) else f"{count:,.0f}"),
}


def largest_coefficients(result: Result, model: LinearModel) -> Table:
    """Ranked by effect on standardised columns, where units cannot mislead."""
    details = {key: _DETAILS[key] for key in _DETAILS if key in result.coefficient_details}
    if model.coef.all() and result.coefficient_details["selection_frequency"].min() == 1:
        del details["selection_frequency"]  # nothing was ever dropped
    largest = list(_largest(result, model.coef))
    if "rows" in details and all(
        np.isnan(result.coefficient_details["rows"][at]) for at in largest
    ):
        del details["rows"]  # no level is shown
    classes = output_classes(result) or ()
    by_class = len(classes) > 1
    table = Table(box=None, pad_edge=False, header_style="cyan")
    table.title_justify = table.caption_justify = "left"
    table.add_column("feature", overflow="fold")
    if by_class:
        table.add_column("class", overflow="fold")
    for heading in ("coefficient", *(heading for heading, _ in details.values())):
        table.add_column(heading, justify="right", no_wrap=True)

    def add_row(name: str, output: int, values: list[str]) -> None:
        label = [plain(shortened(classes[output], 16))] if by_class else []
        table.add_row(plain(shortened(name, 28)), *label, *values)

    for output, feature in largest:
        values = [number(model.coef[output, feature])]
        for key, (_, written) in details.items():
            values.append(written(result.coefficient_details[key][output, feature]))
        add_row(result.schema.feature_names[feature], output, values)
    hidden = np.count_nonzero(model.coef) - table.row_count
    if len(model.intercept) == 1:
        add_row(INTERCEPT, 0, [number(model.intercept[0])])
    if len(classes) == 1:
        table.title = plain(f"Log odds of the class {shortened(classes[0], 28)}", "dim")
    if hidden:
        table.caption = plain(f"and {hidden:,} more in coefficients.csv", "dim")
    return table


def _largest(result: Result, coef: Floats) -> Iterator[tuple[int, int]]:
    is_shown = (coef != 0) & ~rests_on_few_rows(result.coefficient_details, result.schema.n_samples)
    size = np.where(is_shown, np.abs(result.coefficient_details["standardized"]), -1)
    ranked = np.argsort(-size, axis=None, kind="stable")
    for position in ranked[: min(LARGEST_SHOWN, np.count_nonzero(is_shown))]:
        yield divmod(int(position), coef.shape[1])
