"""What every source of data hands to the runner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regbench.arrays import Floats, Indices, Matrix
from regbench.errors import InputError
from regbench.schema import Schema

REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")


class Time(NamedTuple):
    values: Floats
    is_date: bool  # or else numbers, under a name such as year


class TestSet(NamedTuple):
    """Rows on which nothing is fitted or tuned, in the form of the training rows."""

    X: Matrix
    y: Floats
    weights: Floats
    lines: Indices
    offsets: Floats | None = None


@dataclass(frozen=True)
class Dataset:
    """Features and a target, as a dataset's `load` returns them.

    Parameters
    ----------
    schema : Schema
        The names of the features and classes, and the number of rows.
    X : ndarray or scipy.sparse.csr_array of shape (n_samples, n_features)
        The features as float64, in their own units. NaN is a missing value, which each fit imputes
        from its training rows.
    y : ndarray of shape (n_samples,)
        The target as floats: numbers, or positions in `schema.classes`. If the schema names an
        event, they are times, with a minus sign where they are censored.
    weights : ndarray of shape (n_samples,), optional
        Sample weights, 0 or more.
    fold_labels : ndarray of int, of shape (n_samples,), optional
        The values of `cv.column` as ranks 0, 1, …, where equal values have equal ranks.
    fold_labels_ordered : bool, default True
        False for text, whose ranks are no order in time.
    lines : ndarray of int, of shape (n_samples,), optional
        Each row's line in its file, for messages.
    times : mapping of str to Time, optional
        The columns that could order the rows in time, by name.
    test : TestSet, optional
        The fit to all the other rows is scored on it.
    dropped : ndarray of shape (n_samples, n_dropped), optional
        The columns of `dataset.drop`. Rows that differ in them alone are no copies of each other.
    is_reversed : bool, default False
        Whether `dataset.positive` has swapped two classes, which leaves the folds as they were.
    offsets : ndarray of shape (n_samples,), optional
        What joins each row's score: the offset that the schema names, or the log of its exposure.
    counts : ndarray of shape (n_samples,), optional
        How many cases each row stands for.
    cells : ndarray of int, of shape (n_samples,), optional
        Which rows share a fold, once their cases have been dealt. regbench fills it in.

    Examples
    --------
    >>> X, y = np.array([[1.0, 0.5], [2.0, np.nan], [4.0, 1.5]]), np.array([0.0, 1.0, 1.0])
    >>> data = Dataset(Schema(3, ("age", "dose"), classes=("ill", "well")), X, y)
    """

    schema: Schema
    X: Matrix
    y: Floats
    weights: Floats | None = None
    fold_labels: Indices | None = None
    fold_labels_ordered: bool = True
    lines: Indices | None = None
    times: Mapping[str, Time] = field(default_factory=dict)
    test: TestSet | None = None
    dropped: Floats | None = None
    is_reversed: bool = False
    offsets: Floats | None = None
    counts: Floats | None = None
    cells: Indices | None = None


def count_gaps(X: Matrix) -> int:
    return int(np.count_nonzero(np.isnan(X if isinstance(X, np.ndarray) else X.data)))


def refuse_fold_column(fold_column: str | None) -> None:
    if fold_column is not None:
        raise InputError(
            "cv.column names a column of your own table, and built-in data has none. "
            "Use dataset=file, or leave cv.column out."
        )
