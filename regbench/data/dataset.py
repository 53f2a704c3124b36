"""What every source of data hands to the runner."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.encoding import Encoding
from regbench.errors import InputError

REGRESSION, CLASSIFICATION = TASKS = ("regression", "classification")


@dataclass(frozen=True)
class Truth:
    """The model that drew synthetic data. Shapes are those of `LinearModel`."""

    coef: Floats
    intercept: Floats
    noise_sd: float | None  # None for classes
    # Maps rows b, of shape (m, p), to each bᵀΣb. Σ itself would not fit in memory for wide data.
    signal_variance: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Schema:
    """What is known of a dataset without its rows. It travels with the result."""

    n_samples: int
    feature_names: tuple[str, ...]
    target_name: str = "y"
    classes: tuple[str, ...] | None = None  # None for regression
    truth: Truth | None = None
    notes: tuple[str, ...] = ()  # what was read and decided, for the user
    digest: str | None = None  # SHA-256 of fixed data; synthetic data is known by its config
    encoding: Encoding | None = None  # how a table's columns became the features
    is_sparse: bool = False  # the features came as a sparse matrix, as new rows then may


@dataclass(frozen=True)
class Dataset:
    schema: Schema
    X: Matrix  # float64, dense or CSR; NaN is a missing value, which each fit imputes
    y: Floats  # numbers, or positions in `schema.classes`
    weights: Floats | None = None
    fold_labels: Indices | None = None  # `cv.column` as ranks 0, 1, …: equal values, equal ranks
    fold_labels_ordered: bool = True  # False for text, whose ranks are no order in time


class DatasetSpec(Protocol):
    """A frozen dataclass whose fields are the `dataset.*` keys."""

    # Fixed data is the same for every seed. A sweep reads it once, and sends it to its workers.
    is_fixed: ClassVar[bool]

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        """Make or read the data. `fold_column` becomes `fold_labels`, and is no feature."""
        ...


def refuse_fold_column(fold_column: str | None) -> None:
    if fold_column is not None:
        raise InputError(
            "cv.column names a column of your own table, and built-in data has none. "
            "Use dataset=file, or leave cv.column out."
        )
