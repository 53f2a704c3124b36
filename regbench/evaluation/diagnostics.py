"""What held-out predictions look like, in bins: residuals, a classifier's curves, or survival."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regbench.arrays import Floats, Indices
from regbench.evaluation.bins import Binning
from regbench.evaluation.predictions import Predictions, held_out
from regbench.features.rounding import FEWEST_ROWS
from regbench.losses.risk_sets import has_event
from regbench.result import (
    BinnedPredictions,
    ClassCurves,
    ClassDiagnostics,
    Diagnostics,
    SurvivalCurves,
)
from regbench.training.partial_likelihood import baseline_hazard
from regbench.training.sample import Sample

MOST_BINS = 40  # more would crowd their error bars
MOST_CLASSES = 10  # with curves: each takes a sort, and a colour
_STEPS = 60  # of a ROC curve, along each axis
_CALIBRATION_BINS = 10
_ROWS_FOR_A_SHARE = 20  # the share of a class among fewer is mostly noise
_FAR = 4  # times as far from the median as the fifth farthest row


class _HeldOut(NamedTuple):
    y: Floats
    weights: Floats
    rows: Indices  # repeats and copies of a row are one row
    is_repeated: bool

    def binning(self, keys: Floats, order: Indices) -> Binning:
        rows = self.rows[order] if self.is_repeated else None
        return Binning(keys[order], self.weights[order], rows)


@np.errstate(all="ignore")  # a diverged fit
def diagnose(sample: Sample, predictions: Predictions) -> Diagnostics | None:
    """None if the rows are too few for two bins, or the fit diverged."""
    rows, scores = held_out(predictions)
    predicted = sample.loss.predictions(scores)
    if not np.isfinite(np.square(predicted).sum()):
        return None
    held = _HeldOut(
        sample.y[rows],
        sample.weights[rows] / len(predictions),
        rows if sample.copies is None else sample.copies[rows],
        len(predictions) > 1 or sample.copies is not None,
    )
    n_rows = np.count_nonzero(np.bincount(held.rows))
    if n_rows < 2 * FEWEST_ROWS:
        return None
    if not sample.loss.is_separable:
        return _of_times(sample, predictions)
    return (_of_numbers if predicted.ndim == 1 else _of_classes)(held, predicted, int(n_rows))


def _of_times(sample: Sample, predictions: Predictions) -> SurvivalCurves | None:
    rows, (scores,) = held_out(predictions[:1])
    thirds, hazards = np.digitize(scores, np.quantile(scores, [1 / 3, 2 / 3])), {}
    for third, name in enumerate(("lowest", "middle", "highest")):
        y, weights = sample.y[own := rows[thirds == third]], sample.weights[own]
        if has_event(y).sum() >= FEWEST_ROWS:
            hazards[name] = baseline_hazard(y, weights, np.zeros(len(y))).rounded(y)
    return SurvivalCurves(hazards) if len(hazards) > 1 else None


def _of_numbers(held: _HeldOut, predicted: Floats, n_rows: int) -> BinnedPredictions | None:
    residuals = held.y - predicted
    outliers = np.union1d(_lone_outliers(predicted, held), _lone_outliers(residuals, held))
    order = np.argsort(predicted)
    order = order[~np.isin(held.rows[order], outliers)]
    binning = held.binning(predicted, order)
    starts = binning.starts(binning.at_quantiles(min(math.isqrt(n_rows), MOST_BINS)))
    if len(starts) < 2:
        return None
    return BinnedPredictions(
        prediction=binning.means(binning.keys, starts),
        target=binning.means(held.y[order], starts),
        target_sd=binning.sds(held.y[order], starts),
        residual_sd=binning.sds(residuals[order], starts),
        n_outliers=len(outliers),
    )


def _lone_outliers(values: Floats, held: _HeldOut) -> Indices:
    """Up to four rows, so far out that the mean and spread of any bin would give them away."""
    distances = np.zeros(held.rows.max() + 1)
    np.maximum.at(distances, held.rows, np.abs(values - np.median(values)))
    return np.flatnonzero(distances > _FAR * np.partition(distances, -FEWEST_ROWS)[-FEWEST_ROWS])


def _of_classes(held: _HeldOut, probabilities: Floats, n_rows: int) -> ClassDiagnostics:
    n_classes, true = probabilities.shape[1], held.y.astype(np.intp)
    sizes = _distinct_rows(true, held, n_classes)
    # The curves of a class with very few rows would give each one's rank.
    is_drawn = np.minimum(sizes, n_rows - sizes) >= FEWEST_ROWS
    largest = [1] if n_classes == 2 else np.argsort(-sizes, kind="stable")[:MOST_CLASSES].tolist()
    curves = {
        one: _curves(held, probabilities[:, one], true == one, n_rows)
        for one in sorted(largest)
        if is_drawn[one]
    }
    cells = true * n_classes + probabilities.argmax(axis=1)
    confusion = np.bincount(cells, held.weights, n_classes**2).astype(float)
    counts = _distinct_rows(cells, held, n_classes**2)
    confusion[(counts > 0) & (counts < FEWEST_ROWS)] = np.nan
    found = {one: curve for one, curve in curves.items() if curve}
    return ClassDiagnostics(found, confusion.reshape(n_classes, n_classes))


def _distinct_rows(groups: Indices, held: _HeldOut, n_groups: int) -> Indices:
    if held.is_repeated:
        pairs = np.sort(held.rows * n_groups + groups)  # far faster than `np.unique`, which hashes
        groups = pairs[np.diff(pairs, prepend=-1) > 0] % n_groups
    return np.bincount(groups, minlength=n_groups)


def _curves(
    held: _HeldOut, probability: Floats, is_member: NDArray[np.bool_], n_rows: int
) -> ClassCurves | None:
    order = np.argsort(probability)
    binning, hits = held.binning(probability, order), is_member[order].astype(float)
    # Quantiles of each side, so that a rare class gets as many steps as the rest.
    cuts = [binning.at_quantiles(_STEPS, binning.weights * side) for side in (hits, 1 - hits)]
    steps = binning.starts(np.concatenate(cuts))
    edges = np.linspace(binning.keys[0], binning.keys[-1], _CALIBRATION_BINS + 1)[1:-1]
    if (mean := binning.keys.mean()) < edges[0] / 2:  # a rare class would all but fill one bin
        edges = np.union1d(edges, np.minimum(mean * 2.0 ** np.arange(6), edges[0]))
    starts = binning.starts(edges, np.clip(n_rows // 5, FEWEST_ROWS, _ROWS_FOR_A_SHARE))
    starts = starts if len(starts) else steps[:1]
    if not len(steps):
        return None
    true, false = (np.cumsum(binning.sums(side, steps)[::-1]) for side in (hits, 1 - hits))
    return ClassCurves(
        false_positive_rate=false / false[-1],
        recall=true / true[-1],
        precision=true / (true + false),
        predicted=binning.means(binning.keys, starts),
        observed=binning.means(hits, starts),
        rows=np.array([binning.effective_rows(*ends) for ends in pairwise([*starts, len(hits)])]),
    )
