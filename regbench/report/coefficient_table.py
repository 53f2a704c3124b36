"""A run's largest coefficients, as the terminal shows them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest

import numpy as np
from rich.console import Group
from rich.table import Table

from regbench.arrays import Floats
from regbench.evaluation.rare import LARGEST_SHOWN, rests_on_few_rows
from regbench.report.coefficients import INTERCEPT, output_classes
from regbench.report.columns import mean_counts, numbers
from regbench.report.console import plain
from regbench.report.effects import EffectScale
from regbench.report.labels import shortened_apart
from regbench.result import LinearModel, Result

NAME_WIDTH, _TERM_WIDTH = 32, 48
_BAR = 16  # letters

_numbers = partial(numbers, digits=4)


def _percents(shares: Sequence[float]) -> list[str]:
    return ["forced" if np.isnan(share) else f"{share:.0%}" for share in shares]


_DETAILS: dict[str, tuple[str, Callable[[Sequence[float]], list[str]]]] = {
    "posterior_sd": ("posterior sd", _numbers),
    "true": ("true", _numbers),
    "standardized": ("standardized", _numbers),
    "selection_frequency": ("folds kept", _percents),
    "stability": ("stability", _percents),
    "rows": ("rows", mean_counts),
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
    by_class = len(model.coef) > 1
    table = Table(box=None, pad_edge=False, header_style="cyan")
    table.title_justify = table.caption_justify = "left"
    table.add_column("feature", overflow="fold")
    if by_class:
        table.add_column("class", overflow="fold")
    scale = EffectScale.of_result(result)
    ratio = ["hazard ratio" if scale.loss == "cox" else "factor"] * scale.has_log_link
    for heading in ("coefficient", *ratio, *(heading for heading, _ in details.values())):
        table.add_column(heading, justify="right", no_wrap=True)

    all_names, all_classes = result.schema.feature_names, result.schema.classes or ()
    classes = shortened_apart(output_classes(result) or (), 16 if by_class else 40, all_classes)
    width = _TERM_WIDTH if result.job.features else NAME_WIDTH
    names = shortened_apart([all_names[j] for _, j in largest], width, among=all_names)
    intercept = model.intercept.tolist() if len(model.intercept) == 1 and not model.hazard else []
    columns = [
        [*names, *[INTERCEPT] * len(intercept)],
        *([[classes[output] for output, _ in largest]] if by_class else []),
        _numbers([*(model.coef[at] for at in largest), *intercept]),
        *(_numbers([np.exp(min(model.coef[at], 700)) for at in largest]) for _ in ratio),
        *(
            written([result.coefficient_details[key][at] for at in largest])
            for key, (_, written) in details.items()
        ),
    ]
    for row in zip_longest(*columns, fillvalue=""):
        table.add_row(*map(plain, row))
    hidden = np.count_nonzero(model.coef) - len(largest)
    if len(classes) == 1:
        table.title = plain(f"Log odds of the class {classes[0]}", "dim")
    elif scale.has_log_link:
        what = "hazard" if scale.loss == "cox" else f"mean of {result.schema.target_name}"
        per = (
            f" per unit of {exposure}"
            if (exposure := result.schema.target_columns.exposure)
            else ""
        )
        table.title = plain(f"On the log of the {what}{per}", "dim")
    elif exposure := result.schema.target_columns.exposure:
        table.title = plain(f"On {result.schema.target_name} per unit of {exposure}", "dim")
    elif result.job.log_target:
        table.title = plain(f"On the logarithm of {result.schema.target_name}", "dim")
    if hidden:
        table.caption = plain(f"and {hidden:,} more in coefficients.csv", "dim")
    return table


def effect_table(result: Result) -> Group:
    shown = result.effects[:LARGEST_SHOWN]
    table = Table(box=None, pad_edge=False, header_style="cyan")
    table.add_column("column or pair", overflow="fold")
    for heading in "importance", "terms":
        table.add_column(heading, justify="right", no_wrap=True)
    names = shortened_apart([one.name for one in shown], _TERM_WIDTH)
    sizes = numbers([one.importance for one in shown], 3)
    for name, size, one in zip(names, sizes, shown, strict=True):
        bar = "█" * max(round(_BAR * one.importance / shown[0].importance), 1)
        table.add_row(*map(plain, (name, size, str(one.n_terms))), plain(bar, "dim"))
    return Group(table, plain(EffectScale.of_result(result).meaning, "dim"))


def _largest(result: Result, coef: Floats) -> Iterator[tuple[int, int]]:
    is_shown = (coef != 0) & ~rests_on_few_rows(result.coefficient_details, result.schema.n_samples)
    size = np.where(is_shown, np.abs(result.coefficient_details["standardized"]), -1)
    ranked = np.argsort(-size, axis=None, kind="stable")
    for position in ranked[: min(LARGEST_SHOWN, np.count_nonzero(is_shown))]:
        yield divmod(int(position), coef.shape[1])
