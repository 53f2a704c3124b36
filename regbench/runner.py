"""Job → Result. No logging and no printing, so that any worker can run it."""

from dataclasses import replace

import numpy as np

from regbench.arrays import Floats
from regbench.data.dataset import Dataset, TestSet
from regbench.errors import UnsupportedError
from regbench.evaluation import cautions, metrics
from regbench.evaluation.cases import with_cases
from regbench.evaluation.diagnostics import diagnose
from regbench.evaluation.predictions import Predictions, held_out_rows
from regbench.evaluation.rare import rare_levels
from regbench.evaluation.schemes import SHUFFLED
from regbench.evaluation.workers import Progress, working
from regbench.features.levels import with_level_shares
from regbench.job import Job
from regbench.losses.base import Loss
from regbench.losses.choice import chosen_loss
from regbench.models.base import Assessment, Model
from regbench.models.baseline import baseline_predictions, baseline_test_scores
from regbench.models.penalized.model import Penalized
from regbench.models.scikit import Estimator
from regbench.prediction.predictor import Predictor
from regbench.preparation import Prepared, prepare
from regbench.result import Result
from regbench.training.recipes import with_recipe
from regbench.training.sample import Sample

__all__ = ["Progress", "check_job", "run_job"]


def check_job(job: Job) -> None:
    """Refuse parts that cannot work together, as far as that is known without the data."""
    _model(job, chosen_loss(job.loss, classes=None), dataset=None)


def run_job(
    job: Job,
    dataset: Dataset,
    threads: int = 1,
    progress: Progress | None = None,
    in_detail: bool = False,
) -> Result:
    """`in_detail` adds what only a single run shows, such as each row's held-out prediction."""
    dataset = with_cases(dataset, job.cv, job.seed)
    prepared = prepare(job, dataset)
    sample, repeats, test = prepared.sample, prepared.repeats, dataset.test
    model = _model(job, sample.loss, dataset)
    # First, since it soon finds a fold that no model could be fitted to.
    baseline = baseline_predictions(sample, repeats)
    metrics.require_measurable(sample, baseline)
    fitted, test_scores = with_recipe(prepared.fitted, job.features), None
    with working(fitted.useful_threads(threads, is_slow=bool(job.model)), progress) as workers:
        assessment = model.assess(fitted, repeats, workers)
        result = _scored(job, dataset, prepared, assessment, baseline)
        result = assessment.with_extras(result, dataset, in_detail)
        if test:
            test_scores = _test_scores(model, fitted, result, test)
            constants = baseline_test_scores(sample, test)
            result.metrics.update(metrics.of_test_set(sample, test, test_scores, constants))
    if sample.loss.is_separable:
        result.metrics.update(metrics.deviance_explained(result.metrics))
    predictions = assessment.predictions
    if in_detail:
        result = replace(
            result,
            diagnostics=diagnose(sample, predictions),
            held_out=held_out_rows(sample, dataset, predictions, test_scores),
        )
    errors = cautions.about_errors(dataset, sample, predictions, result)
    return replace(
        result,
        metrics={
            name: float(value) for name, value in result.metrics.items() if np.isfinite(value)
        },
        notes=(
            *assessment.notes(result, bool(errors or dataset.schema.cautions)),
            *cautions.log_target(job, dataset, sample, predictions, test_scores),
            *cautions.negative_predictions(dataset, sample, predictions),
        ),
        cautions=(
            *dataset.schema.cautions,
            *errors,
            *rare_levels(result),
            *cautions.folds(job.cv, dataset, sample),
            *cautions.seen_test_rows(dataset, sample),
        ),
    )


def _model(job: Job, loss: Loss, dataset: Dataset | None) -> Model | Penalized:
    if not job.model:
        return Penalized.of(job, loss, dataset)
    if not loss.is_separable:
        raise UnsupportedError(
            f"model={job.model.name} cannot fit censored times. Use model=penalized."
        )
    if job.model.is_estimator:
        return Estimator(job.model.target, job.model.options)
    return job.model.build(Model)


def _scored(
    job: Job, dataset: Dataset, prepared: Prepared, assessment: Assessment, baseline: Predictions
) -> Result:
    """All that follows from held-out predictions, whatever model made them."""
    own, sample = assessment.predictions, prepared.sample
    values = {
        f"{of}_{name}": value
        for of, predictions in (("cv", own), ("baseline", baseline))
        for name, value in metrics.held_out_metrics(sample, predictions).items()
    }
    values["fit_seconds"] = assessment.seconds
    if sample.copies is not None:
        values["n_copies"] = sample.n_copies
    elif job.cv.name in SHUFFLED and dataset.cells is None:
        values |= metrics.baseline_difference_errors(sample, own, baseline)
    folds = metrics.fold_scores(sample, own, baseline)
    return Result(job, dataset.schema, sample.loss.metric, values, folds, scored=prepared.digest)


def _test_scores(model: Model | Penalized, fitted: Sample, result: Result, test: TestSet) -> Floats:
    """From the fit to all training rows: for a penalized model, the very one that is stored."""
    if isinstance(model, Model):
        return model.test_scores(fitted, test)
    predictor, X = Predictor.of(result), test.X
    if fitted.one_hot is not None and not predictor.model.features:
        X = with_level_shares(X, fitted.one_hot, predictor.column_means)
    return predictor.scores(X, offsets=test.offsets)
