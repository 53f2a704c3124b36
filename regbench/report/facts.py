"""The lines of a run's summary, for the terminal and for its page."""

import numpy as np
from rich.text import Text

from regbench.arrays import Floats, Indices
from regbench.evaluation.comparison import baseline_difference, is_lower
from regbench.evaluation.rare import LARGEST_SHOWN
from regbench.report.coefficient_table import NAME_WIDTH
from regbench.report.console import plain
from regbench.report.labels import shortened_apart
from regbench.report.runs import StoredCoefficients
from regbench.report.shown_fit import ShownFit
from regbench.report.text import (
    LOSS_NAMES,
    capitalized,
    counted,
    duration,
    listed,
    nines,
    number,
    p_value,
    percent,
    typeable,
    with_error,
)

_OTHER_SCORES = {
    "cv_rmse": "RMSE",
    "cv_mae": "MAE",
    "cv_r2": "R²",
    "cv_accuracy": "accuracy",
    "cv_auc": "AUC",
}
_PRIORS = {"prior_laplace_scale": "Laplace of scale", "prior_variance": "Gaussian of variance"}


def fit_facts(fit: ShownFit) -> dict[str, Text]:
    """By heading, without those that do not apply."""
    facts = {
        capitalized(LOSS_NAMES[fit.metric]): _error(fit, fit.metric),
        "Held out": plain(_other_scores(fit)),
        "Baseline": _baseline(fit, fit.metric),
    }
    if fit.coefficients:
        facts |= _linear_facts(fit, fit.coefficients)
    else:
        facts["Time"] = plain(duration(fit.metrics["fit_seconds"]))
    return {name: fact for name, fact in facts.items() if fact}


def _linear_facts(fit: ShownFit, stored: StoredCoefficients) -> dict[str, Text]:
    return {
        "λ": plain(_choice(fit)),
        "Relaxed": plain(_blend(fit)),
        "Non-zero": plain(_sparsity(fit, stored.columns["coefficient"])),
        "Stable": plain(_stable(fit, stored)),
        "Forced in": plain(_forced(stored)),
        "Truth": plain(_recovery(fit, stored)),
        "Prior": plain(_prior(fit)),
        "Certificate": _certificate(fit),
    }


def _error(fit: ShownFit, loss: str) -> Text:
    metrics = fit.metrics
    held_out, training = (metrics.get(f"{rows}_{loss}", np.inf) for rows in ("cv", "train"))
    return Text.assemble(
        plain(with_error(held_out, metrics.get(f"cv_{loss}_se", np.nan)), "bold"),
        f" held out, {number(training)} in training" if fit.coefficients else " held out",
        plain(f"  ({_scheme(fit)})", "dim"),
    )


def _scheme(fit: ShownFit) -> str:
    repeats = len({fold.repeat for fold in fit.folds})
    words = [] if fit.scheme == "kfold" else [fit.scheme]
    words.append(counted(len(fit.folds) // repeats, "fold"))
    if repeats > 1:
        words[-1] += f" × {repeats}"
    if fit.tuned:
        words.append("nested")
    return ", ".join(words)


def _named(fit: ShownFit, names: dict[str, str], digits: int) -> list[str]:
    metrics = fit.metrics

    def written(value: float) -> str:
        return number(value, min(max(digits, 1 + nines(value)), 6))  # 0.9998 is not 1

    return [f"{names[key]} {written(metrics[key])}" for key in names if key in metrics]


def _other_scores(fit: ShownFit) -> str:
    return ", ".join(_named(fit, _OTHER_SCORES, 3))


def _baseline(fit: ShownFit, loss: str) -> Text:
    metrics, name = fit.metrics, LOSS_NAMES[loss]
    own, baseline = (metrics.get(f"{model}_{loss}", np.inf) for model in ("cv", "baseline"))
    scores = [f"{name} {number(baseline)}", *_named(fit, {"baseline_accuracy": "accuracy"}, 3)]
    difference = baseline_difference(fit.folds, metrics.get("baseline_difference_se", np.nan))
    if not is_lower(own, baseline):
        outcome = plain("the model is no better", "bold yellow")
    else:
        outcome = plain(f"the model's {name} is {percent(1 - own / baseline)} lower")
        if difference and not difference.clear:
            outcome += plain(f", but not clearly ({p_value(difference.p_value)})", "yellow")
    return Text.assemble(f"{', '.join(scores)} with no feature; ", outcome)


def _choice(fit: ShownFit) -> str:
    metrics = fit.metrics
    if fit.method == "none":
        return ""
    text = typeable(metrics["lambda"])
    if "lambda_min" in metrics:
        other = "1se" if fit.rule == "min" else "min"
        text += f" by the {fit.rule} rule ({other}: {typeable(metrics[f'lambda_{other}'])})"
    if "mix" in metrics:
        key = "l1_ratio" if fit.has_l1_ratio else "mix"
        text += f", penalty.{key}={typeable(metrics[key])}"
    return text


def _blend(fit: ShownFit) -> str:
    if (share := fit.metrics.get("relax")) is None:
        return ""
    blend = f"{share:.0%} lasso, {1 - share:.0%} unpenalized refit of its features"
    return f"{blend} (penalty.relax={typeable(share)})"


def _stable(fit: ShownFit, stored: StoredCoefficients) -> str:
    if not (count := int(fit.metrics.get("n_stable", 0))):
        return ""
    order = np.argsort(-stored.columns["stability"][0], kind="stable")[:count]
    return _features(stored, order)


def _forced(stored: StoredCoefficients) -> str:
    """Unpenalised features, which stability selection does not judge."""
    shares = stored.columns.get("stability", np.empty((1, 0)))[0]
    return _features(stored, np.flatnonzero(np.isnan(shares)))


def _features(stored: StoredCoefficients, positions: Indices) -> str:
    names = stored.features
    chosen = [names[j] for j in positions]
    chosen[:LARGEST_SHOWN] = shortened_apart(chosen[:LARGEST_SHOWN], NAME_WIDTH, among=names)
    return listed(chosen, LARGEST_SHOWN)


def _sparsity(fit: ShownFit, coef: Floats) -> str:
    text = f"{np.count_nonzero(coef.any(axis=0)):,} of {counted(coef.shape[1], 'feature')}"
    if "dof" in fit.metrics:
        text += f", {number(fit.metrics['dof'], 3)} degrees of freedom"
    return text


def _recovery(fit: ShownFit, stored: StoredCoefficients) -> str:
    if (true := stored.columns.get("true")) is None:
        return ""
    real, chosen = true.any(axis=0), stored.columns["coefficient"].any(axis=0)
    found = f"{np.sum(real & chosen):,} of {counted(real.sum(), 'true feature')} found"
    risk = _named(fit, {"relative_risk": "relative risk"}, 3)
    return ", ".join([found, f"{np.sum(chosen & ~real):,} false", *risk])


def _prior(fit: ShownFit) -> str:
    return " × ".join(_named(fit, _PRIORS, 3))


def _certificate(fit: ShownFit) -> Text:
    metrics = fit.metrics
    name = "KKT residual" if fit.has_own_penalty else "gap"
    gap = (
        f"{name} {number(metrics['duality_gap'], 2)}" if "duality_gap" in metrics else f"no {name}"
    )
    return Text.assemble(
        plain("converged", "green") if fit.converged else plain("NOT CONVERGED", "bold red"),
        f", {gap}, tol {number(fit.tol)}",
        plain(f"  ({fit.solver}, {duration(metrics['fit_seconds'])})", "dim"),
    )
