"""Job and Dataset → the sample and its folds, or the reason that the job cannot be done."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.data.columns.times import order_in_time
from regbench.data.dataset import Dataset
from regbench.errors import InputError, UnsupportedError
from regbench.evaluation.copies import copies_in_table
from regbench.evaluation.folds import Folds
from regbench.evaluation.schemes import SHUFFLED, make_rounds
from regbench.job import Job
from regbench.losses.checks import require_sound
from regbench.losses.choice import chosen_loss
from regbench.losses.criterion import Criterion
from regbench.plugins import is_built_in
from regbench.training.checks import make_sample
from regbench.training.recipes import as_fitted
from regbench.training.sample import Sample
from regbench.training.scaling import ROUNDING


@dataclass(frozen=True)
class Prepared:
    sample: Sample  # with the target in its own units
    fitted: Sample  # with the target that is fitted
    repeats: list[Folds]
    digest: str  # equal for jobs that score the same target on the same rows, weights and folds


def prepare(job: Job, dataset: Dataset) -> Prepared:
    sample = _sample(job, dataset)
    labels = _times(job, dataset) if job.cv.name == "time-series" else dataset.fold_labels
    dealt = replace(sample, y=1 - sample.y) if dataset.is_reversed else sample
    repeats = make_rounds(job.cv, dealt, labels, job.seed, dataset.cells)
    digest = hashlib.sha256(repr((dataset.schema.target_name, dataset.schema.classes)).encode())
    copies = sample.copies if job.cv.name in SHUFFLED else None
    for values in sample.y, sample.weights, labels, copies:
        digest.update(b"none" if values is None else np.ascontiguousarray(values, float).data)
    if sample.offsets is not None:
        digest.update(sample.offsets.data)
    return Prepared(sample, _fitted(job, dataset, sample), repeats, digest.hexdigest())


def _times(job: Job, dataset: Dataset) -> Indices | None:
    """Each row's rank in time, or None for the order of the rows."""
    if not dataset.fold_labels_ordered:
        raise InputError(f"Column {job.cv.column!r} is text, with no order. Use dates or numbers.")
    if dataset.fold_labels is None and (found := order_in_time(dataset.times)):
        return np.unique(found[1], return_inverse=True)[1]
    return dataset.fold_labels


def _sample(job: Job, dataset: Dataset) -> Sample:
    schema = dataset.schema
    loss, names = chosen_loss(job.loss, schema.classes, schema.target_columns), schema.feature_names
    if not (loss.is_separable or schema.target_columns.event):
        raise UnsupportedError(
            "loss=cox needs to know which times are censored. Give dataset.event=COLUMN, with 1 "
            "where the event was seen and 0 where it was not."
        )
    Criterion.of(loss, job.cv.metric)
    sample = make_sample(
        dataset.X, dataset.y, dataset.weights, loss, names, job.standardize, dataset.offsets
    )
    y = sample.y[sample.rows]
    if np.ptp(y) <= ROUNDING * np.abs(y).max() and (sample.offsets is None or not y.any()):
        raise InputError(
            f"The target {schema.target_name!r} is constant, so there is nothing to predict. "
            "Choose another target."
        )
    if job.loss:
        need = f"loss={job.loss.name} needs targets that are {loss.valid_targets}"
        suits_tweedie = job.loss.name == "gamma" and y.min() == 0
        remedy = "use loss=tweedie, which allows 0" if suits_tweedie else "choose another loss"
        _require(loss.is_valid(sample.y), need, remedy, dataset)
        if test := dataset.test:
            rows = Dataset(schema, test.X, test.y, lines=test.lines)
            _require(loss.is_valid(test.y), f"{need} in the test set too", "drop it", rows)
        if not is_built_in(type(loss)):
            require_sound(loss, y)
    are_copies_meant = job.cv.name == "time-series" or dataset.counts is not None
    copies = None if are_copies_meant else copies_in_table(sample, dataset.dropped)
    return replace(sample, encoding=schema.encoding, copies=copies, metric=job.cv.metric)


def _fitted(job: Job, dataset: Dataset, sample: Sample) -> Sample:
    if not job.log_target or sample.offsets is not None or not sample.loss.is_separable:
        return as_fitted(sample, job.log_target)
    if dataset.schema.classes:
        raise UnsupportedError("features.log_target is for numbers, and the target has classes.")
    remedy = "leave features.log_target out"
    _require(sample.y > 0, "A log target needs targets above 0", remedy, dataset)
    logged = as_fitted(sample, log_target=True)
    need = f"The loss needs logarithms that are {sample.loss.valid_targets}"
    _require(sample.loss.is_valid(logged.y), need, remedy, dataset)
    return logged


def _require(is_valid: np.ndarray, need: str, remedy: str, dataset: Dataset) -> None:
    weights: Floats | int = 1 if dataset.weights is None else dataset.weights
    if len(invalid := np.flatnonzero(~is_valid & (weights > 0))):
        first, lines = invalid[0], dataset.lines
        place = f"in row {first + 1}" if lines is None else f"on line {lines[first]}"
        raise UnsupportedError(
            f"{need}, and {dataset.schema.target_name!r} is {dataset.y[first]:.15g} {place}. "
            f"Mend or drop such rows ({len(invalid):,} in all), or {remedy}."
        )
