"""Boil the fits of a job down to its `Result`."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Schema
from regbench.evaluation import inference, metrics, notes
from regbench.evaluation.final import FinalFit
from regbench.evaluation.methods import Method, RelaxedLasso
from regbench.evaluation.stability import Stability
from regbench.evaluation.tuning import Tuning
from regbench.job import Job
from regbench.objective.sample import Sample, TrainingSet
from regbench.result import FoldScore, LinearModel, PathSummary, Result


@dataclass(frozen=True)
class Findings:
    sample: Sample
    whole: TrainingSet
    method: Method
    tuning: Tuning | None
    predictions: metrics.Rounds
    final: FinalFit
    stability: Stability | None
    seconds: float


def summarise(job: Job, schema: Schema, found: Findings) -> Result:
    sample, whole, final, fitter = found.sample, found.whole, found.final, found.method.fitter
    problem, scaling = whole.problem, whole.scaling
    chosen = whole.in_data_units(final.model)
    coef = chosen.dense(problem.n_features)[0]
    train_loss = float(sample.mean_loss(sample.rows, chosen, scaling.means)[0])
    folds = metrics.fold_scores(sample, found.predictions)
    fold_sds, frequencies = metrics.spread_between_folds(found.predictions, problem.n_features)

    values: dict[str, float] = {
        **metrics.error_metrics(sample, found.predictions, folds, train_loss),
        **_choice_metrics(found),
        **metrics.sparsity_metrics(coef),
        **inference.conditioning(problem),
        "dof": inference.degrees_of_freedom(problem, final),
        "coef_sd": float(np.mean(fold_sds * scaling.sds)),
        "duality_gap": fitter.worst_gap,
        "fit_seconds": found.seconds,
    }
    details: dict[str, Floats] = {
        "standardized": coef * scaling.sds,
        "fold_sd": fold_sds,
        "selection_frequency": frequencies,
    }
    if schema.truth:
        values |= metrics.recovery_metrics(coef, schema.truth)
        details["true"] = schema.truth.coef
    if sample.loss.is_quadratic:
        noise = inference.noise_variance(problem.n_samples, train_loss, values["dof"])
        values |= inference.implied_prior(problem.n_samples, noise, final)
        if (sds := inference.ridge_posterior_sds(problem, noise, final)) is not None:
            details |= inference.credible_columns(coef, sds * scaling.multipliers)
    if found.stability:
        values |= {"n_stable": found.stability.n_stable, "stability_bound": found.stability.bound}
        details["stability"] = np.broadcast_to(found.stability.frequencies, coef.shape)

    return Result(
        job,
        schema,
        LinearModel(coef, chosen.intercepts[0], scaling.means),
        metrics={name: float(value) for name, value in values.items() if np.isfinite(value)},
        coefficient_details=details,
        path=_path_summary(schema, found, folds),
        folds=folds,
        history=final.history,
        solver=final.solver.name,
        tuned=found.tuning is not None,
        converged=fitter.worst_gap <= fitter.tol,
        notes=(
            *notes.convergence_notes(found.method),
            *notes.choice_notes(found.method, found.tuning, final),
            *notes.rank_notes(values, final, problem.n_features),
            *notes.stability_notes(found.stability),
        ),
    )


def _choice_metrics(found: Findings) -> dict[str, float]:
    curve = found.final.curve
    values = {"lambda": found.final.lam}
    if curve.lambdas.any():
        values["l1_ratio"] = curve.penalty.l1
    if found.tuning and len(curve.lambdas) > 1:
        choice = found.tuning.choice()
        values["lambda_min"] = curve.lambdas[choice.at_min]
        values["lambda_1se"] = curve.lambdas[choice.at_1se]
    if isinstance(found.method, RelaxedLasso):
        values["relax"] = curve.blend
    return values


def _path_summary(schema: Schema, found: Findings, folds: tuple[FoldScore, ...]) -> PathSummary:
    whole, final = found.whole, found.final
    if found.tuning:
        curve = found.tuning.choice().curve
        losses, errors = found.tuning.losses[curve], found.tuning.errors[curve]
    else:
        losses, errors = np.array([metrics.pooled_loss(folds)]).T
    path = whole.in_data_units(final.path)
    return PathSummary(
        lambdas=final.curve.lambdas,
        cv_loss=losses,
        cv_loss_se=errors,
        train_loss=found.sample.mean_loss(found.sample.rows, path, whole.scaling.means),
        n_nonzero=np.count_nonzero(path.coefs, axis=(1, 2)),
        support=path.support,
        names=tuple(schema.feature_names[feature] for feature in path.support),
        scales=whole.scaling.sds[path.support],
        coefs=path.coefs,
        intercepts=path.intercepts,
    )
