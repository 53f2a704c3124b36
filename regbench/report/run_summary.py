"""What the terminal shows of a single run."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from regbench.evaluation.cautions import LARGEST_SHOWN, rests_on_few_rows
from regbench.evaluation.comparison import baseline_difference, is_lower
from regbench.report.coefficients import INTERCEPT, output_classes
from regbench.report.console import plain, say, show
from regbench.report.text import (
    LOSS_NAMES,
    capitalized,
    counted,
    duration,
    listed,
    method_in_words,
    nines,
    number,
    p_value,
    percent,
    shortened,
    typeable,
    with_error,
)
from regbench.result import Result

_OTHER_SCORES = {
    "cv_rmse": "RMSE",
    "cv_mae": "MAE",
    "cv_r2": "R²",
    "cv_accuracy": "accuracy",
    "cv_auc": "AUC",
}
_PRIORS = {"prior_laplace_scale": "Laplace of scale", "prior_variance": "Gaussian of variance"}
_DETAILS: dict[str, tuple[str, Callable[[float], str]]] = {
    "posterior_sd": ("posterior sd", number),
    "true": ("true", number),
    "standardized": ("standardized", number),
    "selection_frequency": ("folds kept", "{:.0%}".format),
    "stability": ("stability", lambda share: "forced" if np.isnan(share) else f"{share:.0%}"),
    "rows": ("rows", lambda count: "" if np.isnan(count) else f"{count:,.0f}"),
}


def print_run_summary(result: Result, dataset_name: str, footer: Sequence[str] = ()) -> None:
    blocks: list[RenderableType] = [_heading(result, dataset_name)]
    blocks += [plain(note, "dim") for note in result.schema.notes]
    blocks += [_indented(_facts(result)), _indented(_largest_coefficients(result)), ""]
    blocks += [plain(f"Note: {note}", "yellow") for note in (*result.cautions, *result.notes)]
    show(*blocks)
    for line in footer:
        say(line)  # never wrapped, so that a command or a link can be copied


def _indented(table: Table) -> Padding:
    return Padding(table, (1, 0, 0, 2), expand=False)


def _heading(result: Result, dataset_name: str) -> Text:
    schema, job = result.schema, result.job
    shape = [
        f"{counted(schema.n_samples, 'row')} × {counted(len(schema.feature_names), 'feature')}"
    ]
    if schema.classes:
        shape.append(f"{len(schema.classes)} classes")
    return Text.assemble(
        plain(f"{method_in_words(job.penalty.name)} on {dataset_name}", "bold"),
        plain(f"  {', '.join(shape)}, seed {job.seed}", "dim"),
        plain("" if result.converged else "  NOT CONVERGED", "bold red"),
    )


def _facts(result: Result) -> Table:
    loss = "log_loss" if result.schema.classes else "mse"
    facts = {
        capitalized(LOSS_NAMES[loss]): _error(result, loss),
        "Held out": plain(_other_scores(result)),
        "Baseline": _baseline(result, loss),
        "λ": plain(_choice(result)),
        "Relaxed": plain(_blend(result)),
        "Non-zero": plain(_sparsity(result)),
        "Stable": plain(_stable(result)),
        "Forced in": plain(_forced(result)),
        "Truth": plain(_recovery(result)),
        "Prior": plain(_prior(result)),
        "Certificate": _certificate(result),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    for name, fact in facts.items():
        if fact:
            table.add_row(name, fact)
    return table


def _error(result: Result, loss: str) -> Text:
    metrics = result.metrics
    held_out, training = (metrics.get(f"{rows}_{loss}", np.inf) for rows in ("cv", "train"))
    return Text.assemble(
        plain(with_error(held_out, metrics.get(f"cv_{loss}_se", np.nan)), "bold"),
        f" held out, {number(training)} in training",
        plain(f"  ({_scheme(result)})", "dim"),
    )


def _scheme(result: Result) -> str:
    cv = result.job.cv
    repeats = len({fold.repeat for fold in result.folds})
    words = [] if cv.name == "kfold" else [cv.name]
    words.append(counted(len(result.folds) // repeats, "fold"))
    if repeats > 1:
        words[-1] += f" × {repeats}"
    if result.tuned:
        words.append("nested")
    return ", ".join(words)


def _named(result: Result, names: dict[str, str], digits: int) -> list[str]:
    metrics = result.metrics

    def written(value: float) -> str:
        return number(value, min(max(digits, 1 + nines(value)), 6))  # 0.9998 is not 1

    return [f"{names[key]} {written(metrics[key])}" for key in names if key in metrics]


def _other_scores(result: Result) -> str:
    return ", ".join(_named(result, _OTHER_SCORES, 3))


def _baseline(result: Result, loss: str) -> Text:
    metrics, name = result.metrics, LOSS_NAMES[loss]
    own, baseline = (metrics.get(f"{model}_{loss}", np.inf) for model in ("cv", "baseline"))
    scores = [f"{name} {number(baseline)}", *_named(result, {"baseline_accuracy": "accuracy"}, 3)]
    difference = baseline_difference(result.folds, metrics.get("baseline_difference_se", np.nan))
    if not is_lower(own, baseline):
        outcome = plain("the model is no better", "bold yellow")
    else:
        outcome = plain(f"the model's {name} is {percent(1 - own / baseline)} lower")
        if difference and not difference.clear:
            outcome += plain(f", but not clearly ({p_value(difference.p_value)})", "yellow")
    return Text.assemble(f"{', '.join(scores)} with no feature; ", outcome)


def _choice(result: Result) -> str:
    metrics, penalty = result.metrics, result.job.penalty
    if penalty.name == "none":
        return ""
    text = typeable(metrics["lambda"])
    if len(result.path.lambdas) > 1:
        other = "1se" if result.job.cv.rule == "min" else "min"
        text += (
            f" by the {result.job.cv.rule} rule ({other}: {typeable(metrics[f'lambda_{other}'])})"
        )
    if "mix" in metrics:
        key = "l1_ratio" if penalty.l1_ratios else "mix"
        text += f", penalty.{key}={typeable(metrics[key])}"
    return text


def _blend(result: Result) -> str:
    if (share := result.metrics.get("relax")) is None:
        return ""
    blend = f"{share:.0%} lasso, {1 - share:.0%} unpenalized refit of its features"
    return f"{blend} (penalty.relax={typeable(share)})"


def _stable(result: Result) -> str:
    if not (count := int(result.metrics.get("n_stable", 0))):
        return ""
    order = np.argsort(-result.coefficient_details["stability"][0], kind="stable")[:count]
    return listed([shortened(result.schema.feature_names[j], 28) for j in order], LARGEST_SHOWN)


def _forced(result: Result) -> str:
    """Unpenalised features, which stability selection does not judge."""
    shares = result.coefficient_details.get("stability", np.empty((1, 0)))[0]
    names = [result.schema.feature_names[j] for j in np.flatnonzero(np.isnan(shares))]
    return listed([shortened(name, 28) for name in names], LARGEST_SHOWN)


def _sparsity(result: Result) -> str:
    coef = result.model.coef
    text = f"{np.count_nonzero(coef.any(axis=0)):,} of {counted(coef.shape[1], 'feature')}"
    if "dof" in result.metrics:
        text += f", {number(result.metrics['dof'], 3)} degrees of freedom"
    return text


def _recovery(result: Result) -> str:
    truth = result.schema.truth
    if truth is None:
        return ""
    real, chosen = truth.coef.any(axis=0), result.model.coef.any(axis=0)
    found = f"{np.sum(real & chosen):,} of {counted(real.sum(), 'true feature')} found"
    risk = _named(result, {"relative_risk": "relative risk"}, 3)
    return ", ".join([found, f"{np.sum(chosen & ~real):,} false", *risk])


def _prior(result: Result) -> str:
    return " × ".join(_named(result, _PRIORS, 3))


def _certificate(result: Result) -> Text:
    metrics = result.metrics
    gap = f"gap {number(metrics['duality_gap'], 2)}" if "duality_gap" in metrics else "no gap"
    return Text.assemble(
        plain("converged", "green") if result.converged else plain("NOT CONVERGED", "bold red"),
        f", {gap}, tol {number(result.job.solver.tol)}",
        plain(f"  ({result.solver}, {duration(metrics['fit_seconds'])})", "dim"),
    )


def _largest_coefficients(result: Result) -> Table:
    """Ranked by effect on standardised columns, where units cannot mislead."""
    details = {key: _DETAILS[key] for key in _DETAILS if key in result.coefficient_details}
    if result.model.coef.all() and result.coefficient_details["selection_frequency"].min() == 1:
        del details["selection_frequency"]  # nothing was ever dropped
    largest = list(_largest(result))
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
        values = [number(result.model.coef[output, feature])]
        for key, (_, written) in details.items():
            values.append(written(result.coefficient_details[key][output, feature]))
        add_row(result.schema.feature_names[feature], output, values)
    hidden = np.count_nonzero(result.model.coef) - table.row_count
    if len(result.model.intercept) == 1:
        add_row(INTERCEPT, 0, [number(result.model.intercept[0])])
    if len(classes) == 1:
        table.title = plain(f"Log odds of the class {shortened(classes[0], 28)}", "dim")
    if hidden:
        table.caption = plain(f"and {hidden:,} more in coefficients.csv", "dim")
    return table


def _largest(result: Result) -> Iterator[tuple[int, int]]:
    coef = result.model.coef
    is_shown = (coef != 0) & ~rests_on_few_rows(result.coefficient_details, result.schema.n_samples)
    size = np.where(is_shown, np.abs(result.coefficient_details["standardized"]), -1)
    ranked = np.argsort(-size, axis=None, kind="stable")
    for position in ranked[: min(LARGEST_SHOWN, np.count_nonzero(is_shown))]:
        yield divmod(int(position), coef.shape[1])
