"""Job → Result. No logging and no printing, so that any worker can run it."""

from dataclasses import replace
from importlib import import_module
from time import perf_counter

import numpy as np

from regbench.arrays import Indices
from regbench.data.columns.times import order_in_time
from regbench.data.dataset import Dataset
from regbench.errors import InputError
from regbench.evaluation.copies import find_copies
from regbench.evaluation.schemes import make_rounds
from regbench.evaluation.workers import Progress, working
from regbench.job import Job
from regbench.models.baseline import predict_baseline
from regbench.models.penalized.final import fit_final
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import make_method, needs_of
from regbench.models.penalized.nesting import predict_folds
from regbench.models.penalized.stability import stability_selection
from regbench.models.penalized.summary import Findings, summarise
from regbench.models.penalized.tuning import Round, tune
from regbench.result import Result
from regbench.solvers import compile_kernels, load_solver, require_support
from regbench.solvers.base import Solver
from regbench.training.checks import factors_by_name, make_sample
from regbench.training.sample import Sample
from regbench.training.scaling import ROUNDING

__all__ = ["Progress", "check_job", "run_job"]


def check_job(job: Job, loss: str = "squared") -> Solver:
    """The job's solver, unless it cannot do what the job asks. Every solver knows squared loss."""
    solver = load_solver(job.solver.name, **job.solver.options)
    require_support(solver, needs_of(job.penalty, list(job.penalty.factors.values()), loss))
    return solver


def run_job(
    job: Job, dataset: Dataset, threads: int = 1, progress: Progress | None = None
) -> Result:
    sample = _sample_of(job, dataset)
    factors = factors_by_name(job.penalty.factors, dataset.schema.feature_names)
    fitter = Fitter(check_job(job, sample.loss.name), job.solver.tol)
    method = make_method(job.penalty, factors, fitter)
    labels = _times(job, dataset) if job.cv.name == "time-series" else dataset.fold_labels
    all_folds = make_rounds(job.cv, sample, labels, job.seed)
    compile_kernels()  # loading is no part of the fit's time
    for module in fitter.solver.imports:
        import_module(module)

    started = perf_counter()
    with working(sample.useful_threads(threads), progress) as workers:
        rounds = [Round.of(sample, folds, workers) for folds in all_folds]
        pooled = rounds[0].sample
        whole = pooled.training_set(sample.rows)
        tuning = tune(rounds, method, whole.problem, workers) if method.is_tuned else None
        curves = tuning.curves if tuning else method.curves(whole.problem)
        curve, position = tuning.chosen(job.cv.rule) if tuning else (curves[0], 0)
        predictions = [predict_folds(one, method, curves, job.cv.rule, workers) for one in rounds]
        final = fit_final(
            whole.problem, method, curve, position, tuning.whole_fit if tuning else None
        )
        seconds = perf_counter() - started - final.seconds_watching

        stability = None
        if job.stability:
            groups = dataset.fold_labels if job.cv.name == "group" else None
            stability = stability_selection(sample, factors, groups, job.seed, workers)
        baselines = [predict_baseline(sample, folds) for folds in all_folds]
        found = Findings(
            pooled, whole, method, tuning, predictions, baselines, final, stability, seconds
        )
        return summarise(job, dataset, found)


def _times(job: Job, dataset: Dataset) -> Indices | None:
    """Each row's rank in time, or None for the order of the rows."""
    if not dataset.fold_labels_ordered:
        raise InputError(f"Column {job.cv.column!r} is text, with no order. Use dates or numbers.")
    if dataset.fold_labels is None and (found := order_in_time(dataset.times)):
        return np.unique(found[1], return_inverse=True)[1]
    return dataset.fold_labels


def _sample_of(job: Job, dataset: Dataset) -> Sample:
    schema = dataset.schema
    classes, names = schema.classes or (), schema.feature_names
    sample = make_sample(dataset.X, dataset.y, dataset.weights, classes, names, job.standardize)
    y = sample.y[sample.rows]
    if np.ptp(y) <= ROUNDING * np.abs(y).max():
        raise InputError(
            f"The target {schema.target_name!r} is constant, so there is nothing to predict. "
            "Choose another target."
        )
    copies = None if job.cv.name == "time-series" else find_copies(sample)
    return replace(
        sample, one_hot=schema.encoding.one_hot if schema.encoding else None, copies=copies
    )
