"""All the rows of one job, from which training sets are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.limits import available_memory
from regbench.errors import InputError
from regbench.features.base import Features
from regbench.features.rows import TrainingRows, room_for
from regbench.losses.base import Loss
from regbench.losses.criterion import Criterion
from regbench.plugins import Plugin
from regbench.schema import Encoding
from regbench.training.pooling import MomentPool

_MAX_POOLED_FEATURES = 3000  # a dozen covariance matrices of this size take about 1 GB
_MAX_POOLED_SPARSE_FEATURES = 500  # past this, a dense covariance costs more than sparse rows
_SMALLEST_THREADED = 50_000  # entries of X
_GROWTH = 25  # about so many features does a recipe make of a column
_BYTES_PER_CELL = 32  # of a recipe's features, with their copies


@dataclass(frozen=True)
class Sample:
    X: Matrix  # C-ordered, or CSR
    y: Floats
    weights: Floats
    loss: Loss
    standardize: bool
    gappy: Indices  # the features that have missing values
    names: Sequence[str] = ()
    pool: MomentPool | None = None
    copies: Indices | None = None  # a label for each row, which its copies share
    recipe: Plugin | None = None  # which each training set has still to learn and apply
    features: Features | None = None  # what has made X, once a recipe is applied
    source: Sample | None = None  # from before a recipe that learns nothing was applied
    encoding: Encoding | None = None  # how a table's columns became X, until a recipe is applied
    learnt: dict[bytes, Features] = field(default_factory=dict)  # by a digest of the training rows
    metric: str = "auto"  # the value of `cv.metric`
    offsets: Floats | None = None  # of the scores: as they were given, or the log of an exposure
    original: Sample | None = None  # as it is scored, if its targets were transformed for the fit
    is_logged: bool = False  # y holds logarithms

    @cached_property
    def criterion(self) -> Criterion:
        return Criterion.of(self.loss, self.metric)

    @property
    def observed(self) -> Sample:
        """With the targets, weights and offsets by which predictions are scored."""
        return self.original or self

    @property
    def is_scored_as_fitted(self) -> bool:
        return self.criterion.is_own and not self.original

    def offsets_of(self, rows: Indices) -> Floats | None:
        return None if self.offsets is None else self.offsets[rows]

    def without_offsets(self) -> Sample:
        """An equivalent one that has none, if the loss allows."""
        if self.offsets is None:
            return self
        if not (rates := self.loss.without_offsets(self.y, self.weights, self.offsets)):
            return self
        return replace(self, y=rates[0], weights=rates[1], offsets=None, original=self)

    @property
    def one_hot(self) -> Indices | None:
        """For each feature, which text column it is a level of, or −1."""
        return self.encoding.one_hot if self.encoding else None

    @property
    def rows(self) -> Indices:
        """Those that count: a row of weight 0 takes no part in anything."""
        return np.flatnonzero(self.weights)

    @property
    def distinct_rows(self) -> Indices:
        """For each row that counts, a label from 0 up, which only its copies share."""
        return np.arange(len(self.rows)) if self.copies is None else self.copies[self.rows]

    @property
    def n_copies(self) -> int:
        return len(self.rows) - int(self.distinct_rows.max()) - 1

    def useful_threads(self, threads: int, is_slow: bool = False) -> int:
        """Small fits spend their time in Python, where threads only contend for the GIL.

        Under a recipe each thread has features of its own, so the free memory limits them too.
        """
        size = self.X.size * (_GROWTH if self.recipe or is_slow else 1)
        if self.recipe:
            cells = self.X.size + len(self.y) * room_for(len(self.y))
            threads = max(min(threads, available_memory() // (_BYTES_PER_CELL * cells)), 1)
        return threads if size * self.loss.outputs >= _SMALLEST_THREADED else 1

    def pooled_by(self, cells: Indices | None = None) -> Sample:
        """The same sample, sharing work between training sets that are made of these cells."""
        n_samples, n_features = self.X.shape
        limit = _MAX_POOLED_SPARSE_FEATURES if sparse.issparse(self.X) else _MAX_POOLED_FEATURES
        if self.recipe or not self.loss.is_quadratic or n_features > min(2 * n_samples, limit):
            return self
        cells = np.zeros(n_samples, np.intp) if cells is None else cells
        return replace(self, pool=MomentPool(self.X, self.y, self.weights, self.gappy, cells))

    def training_rows(self, rows: Indices) -> TrainingRows:
        self.require_every_class(rows)
        own = self.X[rows], self.y[rows], self.weights[rows]
        return TrainingRows(
            *own, self.names, self.loss, self.encoding, room_for(len(self.y)), self.offsets_of(rows)
        )

    def require_every_class(self, rows: Indices) -> None:
        if lacking := self.loss.lacking(self.y[rows]):
            total = np.count_nonzero(self.loss.strata(self.y[self.rows]) == lacking[0])
            if not self.loss.is_separable:
                raise InputError(
                    f"A training set has no event ({total} of the {len(self.rows)} rows have one). "
                    "Change the folds, or get more rows with events."
                )
            copies = "" if self.copies is None else ", and copies of a row share a fold"
            raise InputError(
                f"Class {lacking[1]!r} is absent from a training set (it has {total} of "
                f"the {len(self.rows)} rows{copies}). "
                "Drop or merge that class, or change the folds."
            )
