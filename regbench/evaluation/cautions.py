"""What the fit and its folds show about the data that would mislead a reader of the scores."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy import special

from regbench.arrays import Floats, Indices
from regbench.data.columns.times import are_sorted_dates, order_in_time
from regbench.data.dataset import Dataset, count_gaps
from regbench.data.tables.words import counted, listed, on_lines, quoted, words_in
from regbench.evaluation.copies import count_seen
from regbench.evaluation.predictions import Predictions, held_out
from regbench.evaluation.schemes import SHUFFLED
from regbench.features.log_target import overshoots
from regbench.job import FoldSpec, Job
from regbench.objective.design import take_columns
from regbench.result import Result
from regbench.schema import Category
from regbench.training.sample import Sample

_MOST_OUTLIERS = 5
_OUTLYING = 5  # times the other rows' root mean squared error
_EXACT = 1e-5  # of the target's variance: what rounding a sum to three digits leaves
_LACK_OF_FIT = 0.15  # of the held-out error
_LACK_OF_FIT_LEVEL = 1e-4
_SPLIT_WORDS = {"train", "test", "split", "set", "subset", "partition"}


def about_errors(
    dataset: Dataset, sample: Sample, predictions: Predictions, result: Result
) -> list[str]:
    """What the held-out errors show. Data whose truth is known needs no such look."""
    if dataset.schema.truth is not None or not sample.loss.is_separable:
        return []
    if result.metrics.get("cv_r2", 0) >= 1 - _EXACT:
        return list(_exact_fit(result))
    return [
        *_outliers(dataset, sample, predictions),
        *(() if result.job.features else _nonlinear_codes(dataset, sample, predictions)),
    ]


def _outliers(dataset: Dataset, sample: Sample, predictions: Predictions) -> Iterator[str]:
    """The fewest rows that make half the error, if each is far beyond the others."""
    rows, scores = held_out(predictions[:1])
    if dataset.schema.classes or dataset.counts is not None or len(rows) <= 2 * _MOST_OUTLIERS:
        return
    errors = sample.weights[rows] * sample.loss.row_losses(sample.y[rows], scores)
    order = np.argsort(-errors)
    worst = order[: min(_MOST_OUTLIERS, len(rows) // 10)]
    totals = errors[worst].cumsum()
    # Summed apart, since one huge error would leave nothing of them in a difference.
    others = np.array([errors[order[1 + place :]].mean() for place in range(len(worst))])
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
    if result.model.features and result.effects:
        least = 0.01 * result.effects[0].importance
        strong = (one.columns for one in result.effects if one.importance > least)
        return list(dict.fromkeys(chain(*strong)))
    schema, sizes = result.schema, np.abs(result.coefficient_details["standardized"][0])
    least = 1e-3 * sizes.max()
    if result.metric == "mse":  # the coefficients are in the target's units
        least = max(least, 3 * result.metrics["cv_rmse"])
    inputs = schema.encoding.inputs if schema.encoding else ()
    columns = {name: source.name for source in inputs for name in source.feature_names}
    names = (schema.feature_names[j] for j in np.argsort(-sizes) if sizes[j] > least)
    return list(dict.fromkeys(columns.get(name, name) for name in names))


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
    is_counted[rows] = 1 if dataset.counts is None else dataset.counts[rows]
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
    if cv.name == "predefined" and dataset.test is None and _is_a_split(cv, dataset):
        yield (
            f"If {quoted(str(cv.column))} marks a test set, this is not its score: each part is "
            "predicted from the others, and the model is fitted to them all. In place of "
            f"cv=predefined, give dataset.test_column={cv.column} and dataset.test_value."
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


def _is_a_split(cv: FoldSpec, dataset: Dataset) -> bool:
    words = set(words_in(cv.column or ""))
    n_parts = len(np.unique(dataset.fold_labels)) if dataset.fold_labels is not None else 0
    return (n_parts == 2 and "fold" not in words) or (n_parts == 3 and bool(words & _SPLIT_WORDS))


def seen_test_rows(dataset: Dataset, sample: Sample) -> Iterator[str]:
    if (
        (test := dataset.test)
        and dataset.counts is None
        and (count := count_seen(sample, test.X, test.y))
    ):
        yield (
            f"Of the test set's {counted(len(test.y), 'row')}, {count:,} also stand among the "
            "training rows, which flatters its scores. Delete them from one of the two."
        )


def negative_predictions(
    dataset: Dataset, sample: Sample, predictions: Predictions
) -> Iterator[str]:
    y, (_, scores) = sample.y[sample.rows], held_out(predictions[:1])
    if not sample.loss.is_quadratic or y.min() < 0 or not (count := np.count_nonzero(scores < 0)):
        return
    advice = "amounts, try loss=gamma" if y.min() else "amounts with zeros, try loss=tweedie"
    if not (y % 1).any():
        advice = f"counts, try loss=poisson; for {advice}"
    yield (
        f"{quoted(dataset.schema.target_name)} is never negative, but {count:,} of "
        f"{scores.size:,} held-out predictions {'is' if count == 1 else 'are'}. For {advice}."
    )


def log_target(
    job: Job, dataset: Dataset, sample: Sample, predictions: Predictions, test_scores: Floats | None
) -> Iterator[str]:
    if not job.log_target:
        return
    (rows, scores), largest = held_out(predictions[:1]), sample.y[sample.rows].max()
    lines = rows + 1 if dataset.lines is None else dataset.lines[rows]
    is_swayed = job.penalty.is_tuned and not job.model and job.cv.metric != "mae"
    on_tuning = " They also sway the choice of λ, for which cv.metric=mae is steadier."
    parts = [("", lines, scores, on_tuning if is_swayed else "")]
    if dataset.test and test_scores is not None:
        parts.append((" of the test set", dataset.test.lines, test_scores, ""))
    remedy = (
        "" if job.features else ", or use features=curves, which holds each column to its range"
    )
    for where, lines, scores, sway in parts:
        means = sample.loss.predictions(scores)
        if len(found := overshoots(means, largest)):
            yield (
                f"The log target runs away on {on_lines(np.sort(lines[found]).tolist())}{where}: "
                f"it predicts up to {means[found[0]] / largest:.2g} times the largest training "
                f"target. New rows like these will fare as badly. Check those rows{remedy}.{sway}"
            )
