"""What the terminal shows of a single run."""

from collections.abc import Sequence

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from regbench.arrays import Floats, Indices
from regbench.evaluation.cautions import LARGEST_SHOWN
from regbench.evaluation.comparison import baseline_difference, is_lower
from regbench.report.coefficient_table import NAME_WIDTH, largest_coefficients
from regbench.report.console import plain, say, show
from regbench.report.labels import shortened_apart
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
    typeable,
    with_error,
)
from regbench.result import LinearModel, Result

_OTHER_SCORES = {
    "cv_rmse": "RMSE",
    "cv_mae": "MAE",
    "cv_r2": "R²",
    "cv_accuracy": "accuracy",
    "cv_auc": "AUC",
}
_PRIORS = {"prior_laplace_scale": "Laplace of scale", "prior_variance": "Gaussian of variance"}


def print_run_summary(result: Result, dataset_name: str, footer: Sequence[str] = ()) -> None:
    blocks: list[RenderableType] = [_heading(result, dataset_name)]
    blocks += [plain(note, "dim") for note in result.schema.notes]
    blocks.append(_indented(_facts(result)))
    if result.model:
        blocks.append(_indented(largest_coefficients(result, result.model)))
    blocks.append("")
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
    parts = [f"{part.group}={part.name}" for part in (job.features, job.loss) if part]
    method = " ".join([method_in_words((job.model or job.penalty).name), *parts])
    return Text.assemble(
        plain(f"{method} on {dataset_name}", "bold"),
        plain(f"  {', '.join(shape)}, seed {job.seed}", "dim"),
        plain("" if result.converged else "  NOT CONVERGED", "bold red"),
    )


def _facts(result: Result) -> Table:
    loss = result.metric
    facts = {
        capitalized(LOSS_NAMES[loss]): _error(result, loss),
        "Held out": plain(_other_scores(result)),
        "Baseline": _baseline(result, loss),
    }
    if result.model:
        facts |= _linear_facts(result, result.model)
    else:
        facts["Time"] = plain(duration(result.metrics["fit_seconds"]))
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    for name, fact in facts.items():
        if fact:
            table.add_row(name, fact)
    return table


def _linear_facts(result: Result, model: LinearModel) -> dict[str, Text]:
    return {
        "λ": plain(_choice(result)),
        "Relaxed": plain(_blend(result)),
        "Non-zero": plain(_sparsity(result, model.coef)),
        "Stable": plain(_stable(result)),
        "Forced in": plain(_forced(result)),
        "Truth": plain(_recovery(result, model.coef)),
        "Prior": plain(_prior(result)),
        "Certificate": _certificate(result),
    }


def _error(result: Result, loss: str) -> Text:
    metrics = result.metrics
    held_out, training = (metrics.get(f"{rows}_{loss}", np.inf) for rows in ("cv", "train"))
    return Text.assemble(
        plain(with_error(held_out, metrics.get(f"cv_{loss}_se", np.nan)), "bold"),
        f" held out, {number(training)} in training" if result.model else " held out",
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
    if "lambda_min" in metrics:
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
    return _features(result, order)


def _forced(result: Result) -> str:
    """Unpenalised features, which stability selection does not judge."""
    shares = result.coefficient_details.get("stability", np.empty((1, 0)))[0]
    return _features(result, np.flatnonzero(np.isnan(shares)))


def _features(result: Result, positions: Indices) -> str:
    names = result.schema.feature_names
    chosen = [names[j] for j in positions]
    chosen[:LARGEST_SHOWN] = shortened_apart(chosen[:LARGEST_SHOWN], NAME_WIDTH, among=names)
    return listed(chosen, LARGEST_SHOWN)


def _sparsity(result: Result, coef: Floats) -> str:
    text = f"{np.count_nonzero(coef.any(axis=0)):,} of {counted(coef.shape[1], 'feature')}"
    if "dof" in result.metrics:
        text += f", {number(result.metrics['dof'], 3)} degrees of freedom"
    return text


def _recovery(result: Result, coef: Floats) -> str:
    if (true := result.coefficient_details.get("true")) is None:
        return ""
    real, chosen = true.any(axis=0), coef.any(axis=0)
    found = f"{np.sum(real & chosen):,} of {counted(real.sum(), 'true feature')} found"
    risk = _named(result, {"relative_risk": "relative risk"}, 3)
    return ", ".join([found, f"{np.sum(chosen & ~real):,} false", *risk])


def _prior(result: Result) -> str:
    return " × ".join(_named(result, _PRIORS, 3))


def _certificate(result: Result) -> Text:
    metrics = result.metrics
    name = "KKT residual" if result.job.penalty.plugin else "gap"
    gap = (
        f"{name} {number(metrics['duality_gap'], 2)}" if "duality_gap" in metrics else f"no {name}"
    )
    return Text.assemble(
        plain("converged", "green") if result.converged else plain("NOT CONVERGED", "bold red"),
        f", {gap}, tol {number(result.job.solver.tol)}",
        plain(f"  ({result.solver}, {duration(metrics['fit_seconds'])})", "dim"),
    )
