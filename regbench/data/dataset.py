"""What every source of data hands to the runner."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.encoding import Encoding
from regbench.data.times import Time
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
    digest: str | None = None  # SHA-256 of fixed data's source, such as a file; None for a draw
    encoding: Encoding | None = None  # how a table's columns became the features
    is_sparse: bool = False  # the features came as a sparse matrix, as new rows then may
    cautions: tuple[str, ...] = ()  # what in the data would mislead, with the remedy
    maybe_codes: tuple[int, ...] = ()  # the features that hold a few whole numbers
    index_range: tuple[int, int] | None = None  # an svmlight file's first and last index
    # These two are filled in by `load_dataset`.
    content: str | None = None  # SHA-256 of the data as loaded
    ranges: Floats | None = None  # (2, features): about the least and the greatest value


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
