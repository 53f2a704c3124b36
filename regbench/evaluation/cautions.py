"""What the fit and its folds show about the data that would mislead a reader of the scores."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from regbench.arrays import Floats, Indices
from regbench.data.columns.times import are_sorted_dates, order_in_time
from regbench.data.dataset import Dataset, count_gaps
from regbench.data.tables.words import counted, listed, quoted
from regbench.evaluation.predictions import Predictions, held_out
from regbench.evaluation.schemes import SHUFFLED
from regbench.job import FoldSpec
from regbench.objective.design import take_columns
from regbench.result import Result
from regbench.schema import Category
from regbench.training.sample import Sample

_MOST_OUTLIERS = 5
_OUTLYING = 5  # times the other rows' root mean squared error
_EXACT = 1e-5  # of the target's variance: what rounding a sum to three digits leaves
_LACK_OF_FIT = 0.15  # of the held-out error
_LACK_OF_FIT_LEVEL = 1e-4


def about_errors(
    dataset: Dataset, sample: Sample, predictions: Predictions, result: Result
) -> list[str]:
    """What the held-out errors show. Data whose truth is known needs no such look."""
    if dataset.schema.truth is not None:
        return []
    if result.metrics.get("cv_r2", 0) >= 1 - _EXACT:
        return list(_exact_fit(result))
    return [
        *_outliers(dataset, sample, predictions),
        *_nonlinear_codes(dataset, sample, predictions),
    ]


def _outliers(dataset: Dataset, sample: Sample, predictions: Predictions) -> Iterator[str]:
    """The fewest rows that make half the error, if each is far beyond the others."""
    rows, scores = held_out(predictions[:1])
    if dataset.schema.classes or len(rows) <= 2 * _MOST_OUTLIERS:
        return
    errors = sample.weights[rows] * sample.loss.row_losses(sample.y[rows], scores)
    worst = np.argsort(-errors)[: min(_MOST_OUTLIERS, len(rows) // 10)]
    totals = errors[worst].cumsum()
    others = (errors.sum() - totals) / (len(rows) - 1 - np.arange(len(worst)))
    count = 1 + np.flatnonzero(errors[worst] > _OUTLYING**2 * others).max(initial=-1)
    if not count or not errors.sum() / 2 < totals[count - 1] < np.inf:
        return
    places = np.sort(rows[worst[:count]])
    noun, numbers = (
        ("row", places + 1) if dataset.lines is None else ("line", dataset.lines[places])
    )
    subject = (
        f"{noun} {numbers[0]} makes"
        if count == 1
        else f"{noun}s {', '.join(map(str, numbers))} make"
    )
    has_gaps = all(count_gaps(sample.X[[place]]) for place in places)
    remedy = "Fill in the gaps there" if has_gaps else "Mend any slip there"
    yield (
        f"Of {len(rows):,} rows, {subject} {min(totals[count - 1] / errors.sum(), 0.99):.0%} of "
        "the held-out error, so the scores and the choice of λ say little about the rest. "
        f"{remedy}, or else judge by the MAE."
    )


def _exact_fit(result: Result) -> Iterator[str]:
    schema, names = result.schema, _strong_columns(result)
    if len(names) == 1 and any(quoted(names[0]) in caution for caution in schema.cautions):
        return
    remedy = "with dataset.drop" if schema.encoding else "of the data"
    subject = listed(names) if names else "the features"
    yield (
        f"A likely leak: {subject} give{'s' * (len(names) == 1)} "
        f"{quoted(schema.target_name)} all but exactly. Leave out {remedy} whatever is not known "
        "before the target is."
    )


def _strong_columns(result: Result) -> list[str]:
    """The table's columns behind the features that matter, strongest first, if the model tells."""
    if not result.model:
        return []
    schema, sizes = result.schema, np.abs(result.coefficient_details["standardized"][0])
    least = 1e-3 * sizes.max()
    if result.metric == "mse":  # the coefficients are in the target's units
        least = max(least, 3 * result.metrics["cv_rmse"])
    inputs = schema.encoding.inputs if schema.encoding else ()
    columns = {name: source.name for source in inputs for name in source.feature_names}
    strong = (schema.feature_names[j] for j in np.argsort(-sizes) if sizes[j] > least)
    return list(dict.fromkeys(columns.get(name, name) for name in strong))


def _nonlinear_codes(dataset: Dataset, sample: Sample, predictions: Predictions) -> Iterator[str]:
    """An F test for lack of fit: do a column's few values, taken as labels, explain the errors?"""
    if not (features := np.array(dataset.schema.maybe_codes, np.intp)).size:
        return
    rows, scores = held_out(predictions[:1])
    residuals = sample.loss.evaluate(scores, sample.loss.targets(sample.y[rows])).gradient
    residuals -= residuals.mean(axis=1, keepdims=True)
    found = []
    candidates = take_columns(sample.X, features)
    for place, feature in enumerate(features):
        cells = candidates[:, [place]][rows]
        cells = cells if isinstance(cells, np.ndarray) else cells.toarray()
        _, levels, counts = np.unique(cells.ravel(), return_inverse=True, return_counts=True)
        between = sum((np.bincount(levels, one) ** 2 / counts).sum() for one in residuals)
        share = between / (np.square(residuals).sum() or 1)
        p_value = special.betaincc((len(counts) - 1) / 2, (len(rows) - len(counts)) / 2, share)
        if share > _LACK_OF_FIT and p_value < _LACK_OF_FIT_LEVEL:
            found.append((share, dataset.schema.feature_names[feature]))
    if found:
        (share, first), *others = sorted(found, reverse=True)
        likewise = f" Likewise {listed([name for _, name in others])}." if others else ""
        yield (
            f"{quoted(first)} has a few whole values and is fitted as a quantity, but their "
            f"effects lie on no line: as labels they would explain {min(share, 0.99):.0%} of the "
            f"held-out error.{likewise} Name such a column in dataset.categorical."
        )


def level_counts(dataset: Dataset, rows: Indices) -> Floats | None:
    """The rows of each level of a table's text columns. NaN for the other features."""
    encoding = dataset.schema.encoding
    spans = [
        span for one, span in (encoding.spans if encoding else []) if isinstance(one, Category)
    ]
    if not spans:
        return None
    is_counted, counts = np.zeros(len(dataset.y)), np.full(dataset.X.shape[1], np.nan)
    is_counted[rows] = 1
    levels = np.r_[*spans]
    counts[levels] = (is_counted @ dataset.X)[levels]
    return counts


def folds(cv: FoldSpec, dataset: Dataset, sample: Sample) -> Iterator[str]:
    if sample.copies is not None:
        copies = counted(sample.n_copies, "row")
        if cv.name in SHUFFLED:
            yield (
                f"Exact copies of other rows: {copies}. Copies share a fold, so that none predicts "
                "its twin. They still count as often as they stand; delete any that are a slip."
            )
        elif dataset.fold_labels is not None:
            pairs = np.stack([sample.distinct_rows, dataset.fold_labels[sample.rows]])
            if np.unique(pairs, axis=1).shape[1] > len(sample.rows) - sample.n_copies:
                yield (
                    f"Exact copies of other rows: {copies}, some under another value of "
                    f"{quoted(str(cv.column))}, which flatters the scores. Delete the copies."
                )
    if cv.name == "time-series" and dataset.fold_labels is None:
        if found := order_in_time(dataset.times):
            yield f"{quoted(found[0])} gives the order in time. For another order, set cv.column."
    elif cv.name in SHUFFLED:
        for name in [name for name, time in dataset.times.items() if are_sorted_dates(time)][:1]:
            yield (
                f"The rows are in order of {quoted(name)}, and the folds ignore time: later rows "
                "help predict earlier ones. To score a forecast, use cv=time-series."
            )
