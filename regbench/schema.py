"""What is known of a dataset without its rows. Results and stored models carry it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import ClassVar

import numpy as np

from regbench.arrays import Floats, Indices

NUMBER, DATE = "number", "date"  # the kinds of column, beside text
BLANK = "(blank)"


@dataclass(frozen=True)
class Number:
    kind: ClassVar[str] = NUMBER

    name: str
    unit: str = ""
    missing: Sequence[float] = ()  # codes such as -999, which the training table had

    @property
    def feature_names(self) -> list[str]:
        return [self.name]


@dataclass(frozen=True)
class Date:
    kind: ClassVar[str] = DATE

    name: str

    @property
    def feature_names(self) -> list[str]:
        return [self.name]


@dataclass(frozen=True)
class Category:
    """One feature a level, or one for the second of two levels."""

    kind: ClassVar[str] = "category"

    name: str
    levels: Sequence[str]

    @property
    def feature_names(self) -> list[str]:
        first = int(len(self.levels) == 2)
        return [f"{self.name}={self.label(at)}" for at in range(first, len(self.levels))]

    def label(self, position: int) -> str:
        return self.levels[position] or BLANK


Input = Number | Date | Category
INPUT_KINDS: dict[str, type[Input]] = {kind.kind: kind for kind in (Number, Date, Category)}


@dataclass(frozen=True)
class Formats:
    """How a table writes numbers and dates. `None` where nothing shows it."""

    decimal: str | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Encoding:
    """How a table's columns become features. It is stored with a model, to treat new rows alike.

    No statistic of the rows is kept here. Missing values stay NaN, for each fit to impute from its
    own training rows. The levels' training shares likewise stand in for a level that those lack.
    """

    inputs: tuple[Input, ...]
    formats: Formats = field(default_factory=Formats)
    missing: tuple[str, ...] = ()  # the user's own spellings
    untidy_names: Mapping[str, str] = field(default_factory=dict)  # as the header had them
    # Of a table with no header: how many columns it had, and which was the target, from 1.
    numbered: Sequence[int] | None = None

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for source in self.inputs for name in source.feature_names)

    @cached_property
    def spans(self) -> list[tuple[Input, slice]]:
        """Each input, with where its features are."""
        edges = accumulate((len(source.feature_names) for source in self.inputs), initial=0)
        return list(zip(self.inputs, starmap(slice, pairwise(edges)), strict=True))

    @cached_property
    def sources(self) -> Indices:
        """For each feature, the first feature of its input."""
        starts = [span.start for _, span in self.spans]
        return np.repeat(starts, [span.stop - span.start for _, span in self.spans])

    @cached_property
    def by_source(self) -> dict[int, Input]:
        return {span.start: one for one, span in self.spans}

    @cached_property
    def one_hot(self) -> Indices:
        """For each feature, its input's position if that has one feature a level, and else −1."""
        sizes = np.array([span.stop - span.start for _, span in self.spans])
        return np.where(sizes > 1, np.arange(len(sizes)), -1).repeat(sizes)


@dataclass(frozen=True)
class TargetColumns:
    """The names of the columns that go with the target, and are no features."""

    exposure: str | None = None
    offset: str | None = None
    event: str | None = None
    event_label: str | None = None  # the value that marks an event, if that is not 1


NO_COLUMNS = TargetColumns()


@dataclass(frozen=True)
class Truth:
    """The model that drew synthetic data. Shapes are those of `LinearModel`."""

    coef: Floats
    intercept: Floats
    noise_sd: float | None  # None unless the noise is normal
    # Maps rows b, of shape (m, p), to each bᵀΣb. Σ itself would not fit in memory for wide data.
    signal_variance: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Schema:
    """What is known of a dataset without its rows. It travels with the result.

    A dataset of your own needs only the first two parameters, and `classes` for classification.

    Parameters
    ----------
    n_samples : int
        The number of rows.
    feature_names : tuple of str
        A name for each column of X.
    target_name : str, default "y"
        The target's name in reports.
    classes : tuple of str, optional
        The class labels, in which y holds positions. None for regression.
    truth : Truth, optional
        The model that drew synthetic data. The fit is then scored against it too.
    notes : tuple of str
        Sentences for the user on what was read and decided.
    digest : str, optional
        SHA-256 of fixed data's source, such as a file; by default `content`. None for a draw.
    encoding : Encoding, optional
        How a table's columns became the features.
    is_sparse : bool, default False
        Whether the features came as a sparse matrix, as new rows then may.
    cautions : tuple of str
        Sentences on what in the data would mislead, each with its remedy.
    maybe_codes : tuple of int
        The positions of the features that hold a few whole numbers, and so may be labels.
    index_range : (int, int), optional
        An svmlight file's first and last index.
    content : str, optional
        SHA-256 of the data as loaded. regbench fills it in.
    ranges : ndarray of shape (2, n_features), optional
        About the least and the greatest value of each feature. regbench fills it in.
    test_content, test_targets : str, optional
        SHA-256 of the test set, and of its targets and weights alone. regbench fills them in.
    target_columns : TargetColumns, optional
        The names of the exposure or offset, and of the event, if the data has them.
    groups : mapping of str to tuple of str, optional
        Features that the group lasso keeps or drops together, under any labels.
    """

    n_samples: int
    feature_names: tuple[str, ...]
    target_name: str = "y"
    classes: tuple[str, ...] | None = None
    truth: Truth | None = None
    notes: tuple[str, ...] = ()
    digest: str | None = None
    encoding: Encoding | None = None
    is_sparse: bool = False
    cautions: tuple[str, ...] = ()
    maybe_codes: tuple[int, ...] = ()
    index_range: tuple[int, int] | None = None
    content: str | None = None
    ranges: Floats | None = None
    test_content: str | None = None
    test_targets: str | None = None
    target_columns: TargetColumns = NO_COLUMNS
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def rest_of(label: str) -> str:
    """The name of all the other classes together."""
    return f"not {label}"
