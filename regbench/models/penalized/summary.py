"""Boil the fits of a job down to its `Result`."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Dataset, Schema
from regbench.evaluation import cautions, metrics
from regbench.evaluation.schemes import SHUFFLED
from regbench.job import Job
from regbench.models.penalized import inference, notes
from regbench.models.penalized.final import FinalFit
from regbench.models.penalized.methods import Method, RelaxedLasso, mix_of
from regbench.models.penalized.stability import Stability
from regbench.models.penalized.tuning import Tuning
from regbench.result import LinearModel, PathSummary, Result
from regbench.training.sample import Sample, TrainingSet


@dataclass(frozen=True)
class Findings:
    sample: Sample
    whole: TrainingSet
    method: Method
    tuning: Tuning | None
    predictions: metrics.Rounds
    baselines: metrics.Rounds
    final: FinalFit
    stability: Stability | None
    seconds: float


def summarise(job: Job, dataset: Dataset, found: Findings) -> Result:
    schema = dataset.schema
    sample, whole, final, fitter = found.sample, found.whole, found.final, found.method.fitter
    problem, scaling = whole.problem, whole.scaling
    chosen = whole.in_data_units(final.model)
    coef = chosen.dense(problem.n_features)[0]
    train_loss = float(sample.mean_loss(sample.rows, chosen, scaling.means)[0])
    fold_sds, frequencies = metrics.spread_between_folds(found.predictions, problem.n_features)

    values: dict[str, float] = {
        **metrics.error_metrics(sample, found.predictions, found.baselines),
        "train_log_loss" if sample.classes else "train_mse": train_loss,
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
    if sample.copies is not None:
        values["n_copies"] = sample.n_copies
    elif job.cv.name in SHUFFLED:
        values["baseline_difference_se"] = metrics.baseline_difference_error(
            sample, found.predictions, found.baselines
        )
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
    if (counts := cautions.level_counts(dataset, sample.rows)) is not None:
        details["rows"] = np.broadcast_to(counts, coef.shape)

    errors = cautions.about_errors(
        dataset, sample, found.predictions, values, details["standardized"]
    )
    is_suspect = bool(errors or schema.cautions)
    return Result(
        job,
        schema,
        LinearModel(coef, chosen.intercepts[0], scaling.means),
        metrics={name: float(value) for name, value in values.items() if np.isfinite(value)},
        coefficient_details=details,
        path=_path_summary(schema, found, cautions.rests_on_few_rows(details, schema.n_samples)),
        folds=metrics.fold_scores(sample, found.predictions, found.baselines),
        history=final.history,
        solver=final.solver.name,
        tuned=found.tuning is not None,
        converged=fitter.worst_gap <= fitter.tol,
        notes=(
            *notes.convergence_notes(found.method, sample),
            *notes.choice_notes(found.method, found.tuning, problem, final, is_suspect),
            *notes.l1_ratio_notes(found.method, problem, final),
            *notes.relax_notes(final),
            *notes.rank_notes(values, final, problem.n_features),
            *notes.stability_notes(found.stability, final),
        ),
        cautions=(
            *schema.cautions,
            *errors,
            *cautions.rare_levels(schema, details),
            *cautions.folds(job.cv, dataset, sample),
        ),
    )


def _choice_metrics(found: Findings) -> dict[str, float]:
    curve = found.final.curve
    values = {"lambda": found.final.lam}
    if curve.lambdas.any():
        values["l1_ratio"] = curve.penalty.l1
        if found.method.spec.name == "elastic-net":
            values["mix"] = mix_of(curve.penalty, found.whole.problem.scale)
    if found.tuning and len(curve.lambdas) > 1:
        choice = found.tuning.choice()
        values["lambda_min"] = curve.lambdas[choice.at_min]
        values["lambda_1se"] = curve.lambdas[choice.at_1se]
    if isinstance(found.method, RelaxedLasso):
        values["relax"] = curve.blend
    return values


def _path_summary(schema: Schema, found: Findings, is_rare: np.ndarray) -> PathSummary:
    whole, final = found.whole, found.final
    if found.tuning:
        curve = found.tuning.choice().curve
        losses, errors = found.tuning.losses[curve], found.tuning.errors[curve]
    else:
        losses, errors = np.array([metrics.pooled_loss(found.sample, found.predictions)]).T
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
        rare=np.flatnonzero(is_rare[path.support]),
    )
