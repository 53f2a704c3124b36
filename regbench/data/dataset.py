"""What every source of data hands to the runner."""

from __future__ import annotations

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


@dataclass(frozen=True)
class Dataset:
    schema: Schema
    X: Matrix  # float64, dense or CSR; NaN is a missing value, which each fit imputes
    y: Floats  # numbers, or positions in `schema.classes`
    weights: Floats | None = None
    fold_labels: Indices | None = None  # `cv.column` as ranks 0, 1, …: equal values, equal ranks
    fold_labels_ordered: bool = True  # False for text, whose ranks are no order in time
    lines: Indices | None = None  # where each row is in its file
    times: Mapping[str, Time] = field(default_factory=dict)  # the columns that could order the rows


def count_gaps(X: Matrix) -> int:
    return int(np.count_nonzero(np.isnan(X if isinstance(X, np.ndarray) else X.data)))


def refuse_fold_column(fold_column: str | None) -> None:
    if fold_column is not None:
        raise InputError(
            "cv.column names a column of your own table, and built-in data has none. "
            "Use dataset=file, or leave cv.column out."
        )
