"""What several studies ask of their runs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from regbench.arrays import Floats
from regbench.errors import InputError, nearest_hint
from regbench.evaluation.comparison import PairedLosses, differences_from
from regbench.job import Job
from regbench.report.entries import Entry
from regbench.report.figures.fits import nearest
from regbench.report.runs import FinishedRun, grouped, method_labels
from regbench.report.text import listed
from regbench.result import PathSummary
from regbench.schema import Truth

Average = Callable[[list[float]], float]
Estimate = tuple[float, float]  # a value and its standard error

_BOOTSTRAP_RESAMPLES = 500  # more gives a steadier standard error, and takes longer


@dataclass(frozen=True)
class Lead:
    label: str
    clear: bool  # of every other method, by a paired test over independent draws


def lead(entries: Sequence[Entry], metric: str, average: Average = fmean) -> Lead | None:
    """The converged method with the lowest average of the metric, on the seeds that all have."""
    entries = [e for e in entries if e.converged and math.isfinite(e.mean(metric))]
    if not entries or not (seeds := frozenset.intersection(*(e.seeds for e in entries))):
        return None
    entries = sorted((e.on(seeds) for e in entries), key=lambda e: average(e.values(metric)))
    clear = False
    if len(entries) > 1 and entries[0].independent:
        paired = PairedLosses.of_draws([entry.values(metric) for entry in entries])
        clear = all(d.clear and d.mean > 0 for d in differences_from(0, paired).values())
    return Lead(entries[0].label, clear)


def method_names(runs: Sequence[FinishedRun], varied: str = "") -> dict[str, str]:
    """A name for each run's method, by run id, that says nothing of the `varied` key."""
    methods = [{key: value for key, value in run.method.items() if key != varied} for run in runs]
    names, _ = method_labels(methods)
    return {run.run_id: name for run, name in zip(runs, names, strict=True)}


def entries_of(runs: Sequence[FinishedRun], names: Mapping[str, str]) -> list[Entry]:
    by_name = grouped(sorted(runs, key=lambda run: run.seed), lambda run: names[run.run_id])
    return [Entry(name, tuple(by_name[name])) for name in sorted(by_name)]


def require_distinct_seeds(entries: Sequence[Entry], allowed: str) -> None:
    if any(len(entry.seeds) < len(entry.runs) for entry in entries):
        raise InputError(f"Of the data's keys, this study can sweep only {allowed}. Fix the rest.")


def require_metric(runs: Sequence[FinishedRun], metric: str) -> None:
    known = sorted({name for run in runs for name in run.metrics})
    if metric not in known:
        raise InputError(f"The study's runs have no {metric!r}. {nearest_hint(metric, known)}")


def setting(run: FinishedRun, key: str) -> str:
    if key not in run.params:
        hint = nearest_hint(key, sorted(run.params))
        raise InputError(f"The study needs {key} in every job. {hint}")
    return run.params[key]


def numeric(run: FinishedRun, key: str) -> float:
    text = setting(run, key)
    try:
        return float(text)
    except ValueError:
        raise InputError(f"The study needs a number for {key} in every job.") from None


def truth_of(job: Job) -> Truth:
    truth = job.dataset.load(job.seed).schema.truth
    if truth is None:
        raise InputError("This study needs the true coefficients. Give it a synthetic dataset.")
    return truth


def dense_coefs(path: PathSummary, n_features: int) -> Floats:
    """The first output's coefficients, of shape (lambdas, features)."""
    coefs = np.zeros((len(path.lambdas), n_features))
    coefs[:, path.support] = path.coefs[:, 0]
    return coefs


def chosen_fit(run: FinishedRun, n_features: int) -> tuple[Floats, float]:
    """The final model's coefficients and intercept."""
    path = run.path()
    step = nearest(path.lambdas, run.metrics["lambda"])
    return dense_coefs(path, n_features)[step], float(path.intercepts[step, 0])


def median_with_error(values: Sequence[float] | Floats) -> Estimate:
    """The standard error is the bootstrap's. A single value has none."""
    if len(values) == 1:
        return float(values[0]), math.nan
    resamples = np.random.default_rng(0).choice(values, size=(_BOOTSTRAP_RESAMPLES, len(values)))
    return float(np.median(values)), float(np.median(resamples, axis=1).std())


def unconverged(runs: Sequence[FinishedRun]) -> list[str]:
    """A sentence, if any is due."""
    failed = [run for run in runs if not run.converged]
    if not failed:
        return []
    solvers = listed(sorted({run.params["solver"] for run in failed}))
    return [f"{len(failed)} of the {len(runs)} runs did not converge (solver {solvers})."]
