"""Job → Result. No logging and no printing, so that any worker can run it."""

from dataclasses import replace

import numpy as np

from regbench.arrays import Indices
from regbench.data.columns.times import order_in_time
from regbench.data.dataset import Dataset
from regbench.errors import InputError, UnsupportedError
from regbench.evaluation import cautions, metrics
from regbench.evaluation.copies import find_copies
from regbench.evaluation.diagnostics import diagnose
from regbench.evaluation.predictions import Predictions
from regbench.evaluation.rare import rare_levels
from regbench.evaluation.schemes import SHUFFLED, make_rounds
from regbench.evaluation.workers import Progress, Workers, working
from regbench.job import Job
from regbench.losses.base import Loss
from regbench.losses.checks import require_sound
from regbench.losses.choice import chosen_loss
from regbench.models.base import Assessment, Model
from regbench.models.baseline import Baseline
from regbench.models.penalized.model import Penalized
from regbench.result import Result
from regbench.training.checks import make_sample
from regbench.training.recipes import with_recipe
from regbench.training.sample import Sample
from regbench.training.scaling import ROUNDING

__all__ = ["Progress", "check_job", "run_job"]


def check_job(job: Job) -> None:
    """Refuse parts that cannot work together, as far as that is known without the data."""
    _model(job, chosen_loss(job.loss, classes=None), groups=None)


def run_job(
    job: Job,
    dataset: Dataset,
    threads: int = 1,
    progress: Progress | None = None,
    with_diagnostics: bool = False,
) -> Result:
    sample = _sample(job, dataset)
    model = _model(job, sample.loss, dataset.fold_labels if job.cv.name == "group" else None)
    labels = _times(job, dataset) if job.cv.name == "time-series" else dataset.fold_labels
    repeats = make_rounds(job.cv, sample, labels, job.seed)
    # First, since it soon finds a fold that no model could be fitted to.
    baseline = Baseline().assess(sample, repeats, Workers()).predictions
    with working(sample.useful_threads(threads), progress) as workers:
        assessment = model.assess(with_recipe(sample, job.features), repeats, workers)
        result = assessment.with_extras(
            _scored(job, dataset, sample, assessment, baseline), dataset
        )
    finite = {name: float(value) for name, value in result.metrics.items() if np.isfinite(value)}
    errors = cautions.about_errors(dataset, sample, assessment.predictions, result)
    return replace(
        result,
        metrics=finite,
        diagnostics=diagnose(sample, assessment.predictions) if with_diagnostics else None,
        notes=tuple(assessment.notes(result, bool(errors or dataset.schema.cautions))),
        cautions=(
            *dataset.schema.cautions,
            *errors,
            *rare_levels(result),
            *cautions.folds(job.cv, dataset, sample),
        ),
    )


def _model(job: Job, loss: Loss, groups: Indices | None) -> Model | Penalized:
    return job.model.build(Model) if job.model else Penalized.of(job, loss, groups)


def _scored(
    job: Job, dataset: Dataset, sample: Sample, assessment: Assessment, baseline: Predictions
) -> Result:
    """All that follows from held-out predictions, whatever model made them."""
    own = assessment.predictions
    folds = metrics.fold_scores(sample, own, baseline)
    errors = {
        "cv": metrics.error_metrics(sample, own, folds) | metrics.fold_metrics(sample, own),
        "baseline": metrics.error_metrics(sample, baseline, [one.of_baseline for one in folds]),
    }
    values = {f"{of}_{name}": value for of in errors for name, value in errors[of].items()}
    values["fit_seconds"] = assessment.seconds
    if sample.copies is not None:
        values["n_copies"] = sample.n_copies
    elif job.cv.name in SHUFFLED:
        values["baseline_difference_se"] = metrics.baseline_difference_error(sample, own, baseline)
    return Result(job, dataset.schema, sample.loss.metric, values, folds)


def _times(job: Job, dataset: Dataset) -> Indices | None:
    """Each row's rank in time, or None for the order of the rows."""
    if not dataset.fold_labels_ordered:
        raise InputError(f"Column {job.cv.column!r} is text, with no order. Use dates or numbers.")
    if dataset.fold_labels is None and (found := order_in_time(dataset.times)):
        return np.unique(found[1], return_inverse=True)[1]
    return dataset.fold_labels


def _sample(job: Job, dataset: Dataset) -> Sample:
    schema = dataset.schema
    loss, names = chosen_loss(job.loss, schema.classes), schema.feature_names
    sample = make_sample(dataset.X, dataset.y, dataset.weights, loss, names, job.standardize)
    y = sample.y[sample.rows]
    if np.ptp(y) <= ROUNDING * np.abs(y).max():
        raise InputError(
            f"The target {schema.target_name!r} is constant, so there is nothing to predict. "
            "Choose another target."
        )
    if job.loss:
        _require_valid_targets(job.loss.name, sample, dataset)
        require_sound(loss, y)
    copies = None if job.cv.name == "time-series" else find_copies(sample)
    return replace(
        sample, one_hot=schema.encoding.one_hot if schema.encoding else None, copies=copies
    )


def _require_valid_targets(loss_name: str, sample: Sample, dataset: Dataset) -> None:
    if len(invalid := sample.rows[~sample.loss.is_valid(sample.y[sample.rows])]):
        first, lines = invalid[0], dataset.lines
        place = f"in row {first + 1}" if lines is None else f"on line {lines[first]}"
        raise UnsupportedError(
            f"loss={loss_name} needs targets that are {sample.loss.valid_targets}, and "
            f"{dataset.schema.target_name!r} is {sample.y[first]:.15g} {place}. Mend or drop such "
            f"rows ({len(invalid):,} in all), or choose another loss."
        )
