"""Tune what is open, and refit on all rows: the one route for the runner and the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Floats
from regbench.evaluation.folds import Folds
from regbench.evaluation.workers import Workers
from regbench.features.rounding import rounded_outwards
from regbench.job import PenaltySpec
from regbench.models.penalized.final import FinalFit, fit_final
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import Curve, Method, make_method
from regbench.models.penalized.tuning import Round, Tuning, tune
from regbench.result import LinearModel
from regbench.training.partial_likelihood import baseline_hazard
from regbench.training.sample import Sample
from regbench.training.training_set import TrainingSet


@dataclass(frozen=True)
class PenalizedFit:
    method: Method
    rounds: Sequence[Round]
    whole: TrainingSet  # of all rows
    curves: Sequence[Curve]  # the candidates
    tuning: Tuning | None
    final: FinalFit


def tune_and_refit(
    sample: Sample,
    repeats: Sequence[Folds],
    spec: PenaltySpec,
    fitter: Fitter,
    rule: str,
    workers: Workers,
    factors: Floats | None = None,
) -> PenalizedFit:
    """There need be no folds if nothing is tuned. `factors`, one for each of the data's own
    columns, stand in place of those of `spec`."""
    rounds = [Round.of(sample, folds, workers) for folds in repeats]
    whole = TrainingSet.of(rounds[0].sample if rounds else sample.pooled_by(), sample.rows)
    method = make_method(spec, spec.factors if factors is None else factors, whole, fitter)
    tuning = tune(rounds, method, whole, workers) if spec.is_tuned else None
    curves = tuning.curves if tuning else method.curves(whole.problem)
    curve, position = tuning.chosen(rule) if tuning else (curves[0], 0)
    final = fit_final(whole.problem, method, curve, position, tuning.whole_fit if tuning else None)
    return PenalizedFit(method, rounds, whole, curves, tuning, final)


def linear_model(fit: PenalizedFit, is_stored: bool = True) -> LinearModel:
    """The chosen fit to all rows, in the data's units. A stored one keeps no row's own time."""
    whole, sample = fit.whole, fit.whole.sample
    chosen = whole.in_data_units(fit.final.model)
    coef, (smearing,) = chosen.dense(whole.problem.n_features)[0], whole.smearing_factors(chosen)
    largest = None
    if smearing is not None:
        largest = rounded_outwards(
            np.zeros(1), sample.observed.y[whole.rows].max(keepdims=True)
        ).item(1)
    hazard = None
    if not sample.loss.is_separable:
        y, (scores,) = sample.y[whole.rows], whole.scores(whole.rows, chosen)
        hazard = baseline_hazard(y, sample.weights[whole.rows], scores[0])
        hazard = hazard.rounded(y) if is_stored else hazard
    return LinearModel(
        coef, chosen.intercepts[0], whole.scaling.means, sample.features, smearing, largest, hazard
    )
