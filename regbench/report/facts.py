"""The lines of a run's summary, for the terminal and for its page."""

import numpy as np
from rich.text import Text

from regbench.arrays import Floats, Indices
from regbench.evaluation.comparison import baseline_difference, is_lower
from regbench.evaluation.rare import LARGEST_SHOWN
from regbench.metrics import METRICS
from regbench.report.coefficient_table import NAME_WIDTH
from regbench.report.console import plain
from regbench.report.labels import shortened_apart
from regbench.report.runs import StoredCoefficients
from regbench.report.scores import is_imbalanced, other_scores, written_score
from regbench.report.shown_fit import CONCAVE, ShownFit
from regbench.report.text import (
    capitalized,
    counted,
    duration,
    listed,
    number,
    p_value,
    percent,
    typeable,
    with_error,
)

_PRIORS = {"prior_laplace_scale": "Laplace of scale", "prior_variance": "Gaussian of variance"}


def fit_facts(fit: ShownFit) -> dict[str, Text]:
    """By heading, without those that do not apply."""
    facts = {
        capitalized(fit.metric.label): _error(fit, fit.metric.name),
        "Held out": plain(", ".join(_other_scores(fit, "cv"))),
        "Rare class": plain(_rare_class(fit)),
        "Baseline": _baseline(fit),
        "Test set": _test_set(fit),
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
    held_out, training = metrics.get(f"cv_{loss}", np.inf), metrics.get(f"train_{loss}")
    return Text.assemble(
        plain(with_error(held_out, metrics.get(f"cv_{loss}_se", np.nan)), "bold"),
        f" held out, {number(training)} in training" if training is not None else " held out",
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


def _named(fit: ShownFit, names: dict[str, str]) -> list[str]:
    return [
        f"{names[key]} {written_score(fit.metrics[key])}" for key in names if key in fit.metrics
    ]


def _other_scores(fit: ShownFit, rows: str) -> list[str]:
    prefix, is_rare = f"{rows}_", is_imbalanced(fit.metrics)
    own = {
        key.removeprefix(prefix): fit.metrics[key] for key in fit.metrics if key.startswith(prefix)
    }
    share = fit.metrics.get("baseline_pr_auc" if rows == "cv" else "test_baseline_pr_auc")
    return other_scores(own, fit.metric.name, fit.loss, share if is_rare else None)


def _rare_class(fit: ShownFit) -> str:
    metrics = fit.metrics
    if not is_imbalanced(metrics):
        return ""
    share = metrics["baseline_pr_auc"]
    text = f"{percent(min(share, 1 - share))} of the rows, so accuracy says little. "
    if share > 0.5:
        return text + "Name it in dataset.positive for its PR-AUC and recall."
    right = f", and is right in {metrics['cv_precision']:.0%}" if "cv_precision" in metrics else ""
    return text + (
        f"At a probability of 0.5 the model finds {metrics['cv_recall']:.0%} of it{right}; "
        "predict takes a lower threshold."
    )


def _baseline(fit: ShownFit) -> Text:
    metrics, metric = fit.metrics, fit.metric
    own, baseline = (metrics.get(f"{of}_{metric.name}", np.nan) for of in ("cv", "baseline"))
    shown = {} if metric is METRICS["accuracy"] else {"baseline_accuracy": "accuracy"}
    scores = [f"{metric.label} {number(baseline)}", *_named(fit, shown)]
    own, baseline = metric.as_loss(own), metric.as_loss(baseline)
    difference = baseline_difference(fit.folds, metrics.get("baseline_difference_se", np.nan))
    if not is_lower(own, baseline):
        outcome = plain("the model is no better", "bold yellow")
    else:
        lead = (
            f"{number(baseline - own, 2)} higher"
            if metric.is_gain
            else f"{percent(1 - own / baseline)} lower"
        )
        outcome = plain(f"the model's {metric.label} is {lead}")
        if difference and not difference.clear:
            outcome += plain(f", but not clearly ({p_value(difference.p_value)})", "yellow")
    return Text.assemble(f"{', '.join(scores)} with no feature; ", outcome)


def _test_set(fit: ShownFit) -> Text:
    metrics, name = fit.metrics, fit.metric.name
    if "n_test" not in metrics:
        return plain("")
    scores, remarks = _other_scores(fit, "test"), [counted(int(metrics["n_test"]), "row")]
    if f"test_{name}" in metrics:
        error = metrics.get(f"test_{name}_se", np.nan)
        scores.insert(0, f"{fit.metric.label} {with_error(metrics[f'test_{name}'], error)}")
        remarks += _named(fit, {f"test_baseline_{name}": "baseline"})
    return Text.assemble(", ".join(scores), plain(f"  ({'; '.join(remarks)})", "dim"))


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
    if "stiffness" in metrics:
        text += f", features.stiffness={typeable(metrics['stiffness'])}"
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
    found = f"{np.sum(real & chosen):,} of {counted(int(real.sum()), 'true feature')} found"
    risk = _named(fit, {"relative_risk": "relative risk"})
    return ", ".join([found, f"{np.sum(chosen & ~real):,} false", *risk])


def _prior(fit: ShownFit) -> str:
    return " × ".join(_named(fit, _PRIORS))


def _certificate(fit: ShownFit) -> Text:
    metrics = fit.metrics
    name = "gap" if fit.has_gap else "KKT residual"
    gap = (
        f"{name} {number(metrics['duality_gap'], 2)}" if "duality_gap" in metrics else f"no {name}"
    )
    return Text.assemble(
        plain("stationary" if fit.method in CONCAVE else "converged", "green")
        if fit.converged
        else plain("NOT CONVERGED", "bold red"),
        f", {gap}, tol {number(fit.tol)}",
        plain(f"  ({fit.solver}, {duration(metrics['fit_seconds'])})", "dim"),
    )
