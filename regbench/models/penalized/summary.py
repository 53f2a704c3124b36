"""What a penalized model adds to a `Result`: coefficients, a path and a certificate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Dataset
from regbench.evaluation import cautions
from regbench.evaluation.rare import rests_on_few_rows
from regbench.features.effects import Effect
from regbench.losses.criterion import Criterion
from regbench.models.base import Assessment
from regbench.models.penalized import coefficients, inference, notes
from regbench.models.penalized.decomposition import MOST_EFFECTS, MOST_SHAPES, find_effects
from regbench.models.penalized.fit import PenalizedFit, linear_model
from regbench.models.penalized.methods import RelaxedLasso, mix_of
from regbench.models.penalized.nesting import FoldFit
from regbench.models.penalized.stability import Stability
from regbench.objective.path import Path
from regbench.penalties.elastic_net import ElasticNet
from regbench.result import PathSummary, Result
from regbench.training.checks import canonical
from regbench.training.training_set import TrainingSet


@dataclass(frozen=True)
class PenalizedAssessment(Assessment):
    fit: PenalizedFit
    fold_fits: Sequence[FoldFit]
    stability: Stability | None

    def with_extras(self, result: Result, dataset: Dataset, in_detail: bool) -> Result:
        whole, final, fitter = self.fit.whole, self.fit.final, self.fit.method.fitter
        sample, problem, scaling = whole.sample, whole.problem, whole.scaling
        chosen = whole.in_data_units(final.model)
        coef = (model := linear_model(self.fit)).coef
        fold_sds, frequencies = coefficients.variation_between_folds(self.fold_fits, coef.shape)
        metrics = {
            **_training_metrics(whole, chosen),
            **_choice_metrics(self.fit),
            **coefficients.sparsity_metrics(coef),
            **inference.conditioning(problem),
            "dof": inference.degrees_of_freedom(problem, final),
            "coef_sd": float(np.mean(fold_sds * scaling.sds)),
            "duality_gap": fitter.worst_gap,
        }
        if self.fit.method.has_curves and model.features and (terms := model.features.expansion):
            owners, first = terms.owners(np.arange(coef.shape[1])), len(terms.means)
            frequencies[:, first:] = coefficients.term_frequencies(self.fold_fits, owners)
            fold_sds[:, first:] = metrics["coef_sd"] = np.nan
        details: dict[str, Floats] = {
            "standardized": coef * scaling.sds,
            "fold_sd": fold_sds,
            "selection_frequency": frequencies,
        }
        # True coefficients are those of the data's own columns and link.
        if (truth := result.schema.truth) and not result.job.changes_coefficients:
            metrics |= coefficients.recovery_metrics(coef, truth)
            details["true"] = truth.coef
        if sample.loss.is_quadratic:
            train_loss = float(whole.mean_loss(sample.rows, chosen)[0])
            noise = inference.noise_variance(problem.n_samples, train_loss, metrics["dof"])
            metrics |= inference.implied_prior(problem.n_samples, noise, final)
            if (sds := inference.ridge_posterior_sds(problem, noise, final)) is not None:
                details |= inference.credible_columns(coef, sds * scaling.multipliers)
        if stability := self.stability:
            metrics |= {"n_stable": stability.n_stable, "stability_bound": stability.bound}
            details["stability"] = np.broadcast_to(stability.frequencies, coef.shape)
        if (counts := cautions.level_counts(dataset, sample.rows)) is not None:
            counts = sample.features.from_columns(counts, np.nan) if sample.features else counts
            details["rows"] = np.broadcast_to(counts, coef.shape)

        # A sweep's many small draws go without effects, which would add to their time.
        effects: tuple[Effect, ...] = ()
        if in_detail or model.features or dataset.schema.digest:
            schema = dataset.schema
            own = canonical(dataset.X), sample.weights, schema.feature_names, schema.encoding
            effects = find_effects(
                *own, model, scaling.sds, MOST_EFFECTS if in_detail else MOST_SHAPES
            )
        is_rare = rests_on_few_rows(details, result.schema.n_samples)
        return replace(
            result,
            schema=replace(result.schema, feature_names=tuple(sample.names)),
            metrics=result.metrics | metrics,
            model=model,
            effects=effects,
            coefficient_details=details,
            path=_path_summary(self.fit, result.metrics, is_rare),
            history=final.history,
            solver=final.solver.name,
            tuned=self.fit.tuning is not None,
            converged=fitter.worst_gap <= fitter.tol,
        )

    def notes(self, result: Result, is_suspect: bool) -> Iterator[str]:
        fit = self.fit
        yield from notes.convergence_notes(fit)
        yield from notes.choice_notes(fit, is_suspect)
        yield from notes.no_optimum_notes(fit)
        yield from notes.l1_ratio_notes(fit)
        yield from notes.relax_notes(fit.final)
        yield from notes.rank_notes(result.metrics, fit.final, fit.whole.problem.n_features)
        yield from notes.stability_notes(self.stability, fit.final)


def _training_metrics(whole: TrainingSet, model: Path) -> dict[str, float]:
    criteria = {Criterion.of(whole.sample.loss, "auto"), whole.sample.criterion}
    return {
        f"train_{one.metric.name}": one.metric.as_loss(whole.in_training(one, model)[0])
        for one in criteria
    }


def _choice_metrics(fit: PenalizedFit) -> dict[str, float]:
    curve = fit.final.curve
    values = {"lambda": fit.final.lam}
    if curve.lambdas.any() and isinstance(curve.penalty, ElasticNet):
        values["l1_ratio"] = curve.penalty.l1
        if fit.method.spec.name == "elastic-net":
            values["mix"] = mix_of(curve.penalty, fit.whole.problem.score_scale)
    if fit.tuning and len(curve.lambdas) > 1:
        choice = fit.tuning.choice()
        values["lambda_min"] = curve.lambdas[choice.at_min]
        values["lambda_1se"] = curve.lambdas[choice.at_1se]
    if curve.lambdas.any() and fit.method.has_curves:
        values["stiffness"] = curve.stiffness
    if isinstance(fit.method, RelaxedLasso):
        values["relax"] = curve.blend
    return values


def _path_summary(
    fit: PenalizedFit, metrics: Mapping[str, float], is_rare: np.ndarray
) -> PathSummary:
    whole, final, criterion = fit.whole, fit.final, fit.whole.sample.criterion
    if fit.tuning:
        curve = fit.tuning.choice().curve
        losses, errors = fit.tuning.losses[curve], fit.tuning.errors[curve]
    else:
        name = f"cv_{criterion.metric.name}"
        losses = criterion.metric.as_loss(np.array([metrics[name]]))
        errors = np.array([metrics[f"{name}_se"]])
    path = whole.in_data_units(final.path)
    return PathSummary(
        lambdas=final.curve.lambdas,
        cv_loss=losses,
        cv_loss_se=errors,
        train_loss=whole.in_training(criterion, path),
        n_nonzero=np.count_nonzero(path.coefs, axis=(1, 2)),
        support=path.support,
        names=tuple(whole.sample.names[feature] for feature in path.support),
        scales=whole.scaling.sds[path.support],
        coefs=path.coefs,
        intercepts=path.intercepts,
        rare=np.flatnonzero(is_rare[path.support]),
    )
