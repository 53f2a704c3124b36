"""Which rows are held out when. Folds depend on the data and the seed alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regbench.arrays import Indices
from regbench.training.sample import Sample

INNER_FOLDS = 5  # where an outer training set has to be split anew
_MAX_CELLS = 12  # whose moments are kept: more would share more work, and take more memory

Seed = tuple[int, ...]


@dataclass(frozen=True)
class Split:
    train: Indices
    test: Indices


class Folds(ABC):
    """One round of cross-validation. Splits are made on demand: `loo` has one for each row."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, fold: int) -> Split: ...

    def cells(self, n_samples: int) -> Indices:
        """A label for each row, such that training sets mostly take a label's rows together."""
        return np.zeros(n_samples, np.intp)

    def inner(self, fold: int) -> Folds:
        """Folds within one training set."""
        raise NotImplementedError


@dataclass(frozen=True)
class Listed(Folds):
    """Any splits at all, such as a scikit-learn splitter's."""

    splits: list[Split]

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, fold: int) -> Split:
        return self.splits[fold]

    def cells(self, n_samples: int) -> Indices:
        labels = np.zeros(n_samples, np.intp)
        for fold, split in enumerate(self.splits):
            labels[split.test] = 1 + fold % _MAX_CELLS
        return labels


class Partition(Folds):
    """Each row is held out once, with the rows that share its label."""

    def __init__(
        self,
        rows: Indices,
        labels: Indices,
        split_anew: Callable[[Indices], Partition] | None = None,
    ) -> None:
        self.rows, self._split_anew = rows, split_anew
        used = np.bincount(labels) > 0
        self.labels, self._count = (used.cumsum() - 1)[labels], int(used.sum())

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, fold: int) -> Split:
        return Split(self.without(fold), self.only(fold))

    @property
    def nests_in_place(self) -> bool:
        """Whether the inner folds are the other folds, as they stand."""
        return len(self) > 2

    def only(self, fold: int) -> Indices:
        return self.rows[self.labels == fold]

    def without(self, fold: int, other: int = -1) -> Indices:
        return self.rows[(self.labels != fold) & (self.labels != other)]

    def among(self, rows: Indices) -> Partition:
        return Partition(rows, self.labels[np.searchsorted(self.rows, rows)])

    def cells(self, n_samples: int) -> Indices:
        labels = np.zeros(n_samples, np.intp)
        labels[self.rows] = self.labels % _MAX_CELLS
        return labels

    def inner(self, fold: int) -> Partition:
        assert self._split_anew is not None
        return self._split_anew(self.without(fold))


class LeaveOneOut(Partition):
    """Inner folds are one fixed deal, less the row left out, so they share most of their work."""

    nests_in_place = False

    def __init__(self, deal: Partition, labels: Indices) -> None:
        """A row is left out with those that share its label."""
        super().__init__(deal.rows, labels, deal.among)
        self._deal = deal

    def cells(self, n_samples: int) -> Indices:
        return self._deal.cells(n_samples)


class Forward(Folds):
    """Time is cut into periods, and each after the first is predicted from those before it."""

    def __init__(self, rows: Indices, times: Indices, n_folds: int) -> None:
        self._rows, self._times = rows, times
        _, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
        self._count = min(n_folds, len(counts) - 1)
        # Periods of about equal size, none empty, and no cut between rows of the same time.
        steps = np.arange(1, self._count + 1)
        cuts = np.searchsorted(counts.cumsum(), steps * len(rows) / (self._count + 1)) + 1
        spare = np.maximum.accumulate(cuts - steps).clip(max=len(counts) - 1 - self._count)
        self._periods = np.searchsorted(steps + spare, moment, side="right")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, fold: int) -> Split:
        return Split(self._rows[self._periods <= fold], self._rows[self._periods == fold + 1])

    def cells(self, n_samples: int) -> Indices:
        labels = np.zeros(n_samples, np.intp)
        labels[self._rows] = self._periods * _MAX_CELLS // (self._count + 1)
        return labels

    def inner(self, fold: int) -> Forward:
        past = self._periods <= fold
        return Forward(self._rows[past], self._times[past], self._count)


def dealt(sample: Sample, rows: Indices, n_folds: int, seed: Seed) -> Partition:
    """Shuffle the rows and deal them out, one class after another. Copies stay together."""
    if sample.copies is None:
        labels = _deal(sample, rows, n_folds, seed)
    else:
        _, first, copy_of, counts = np.unique(
            sample.copies[rows], return_index=True, return_inverse=True, return_counts=True
        )
        labels = _deal(sample, rows[first], n_folds, seed, counts)[copy_of]
    return Partition(rows, labels, lambda train: dealt(sample, train, INNER_FOLDS, seed))


def _deal(
    sample: Sample, rows: Indices, n_folds: int, seed: Seed, sizes: Indices | None = None
) -> Indices:
    order = np.random.default_rng(seed).permutation(len(rows))
    if sizes is not None:  # largest first, which keeps the folds about even
        order = order[np.argsort(-sizes[order], kind="stable")]
    order = order[np.argsort(sample.loss.strata(sample.y[rows[order]]), kind="stable")]
    labels = np.empty(len(rows), np.intp)
    labels[order] = np.arange(len(rows)) % n_folds
    return labels


def dealt_in_groups(
    sample: Sample, rows: Indices, groups: Indices, n_folds: int, seed: Seed
) -> Partition:
    """Give each group, largest first, to the fold that has least of what it holds."""
    _, group = np.unique(groups[rows], return_inverse=True)
    kinds = sample.loss.strata(sample.y[rows])
    shares = np.zeros((group.max() + 1, kinds.max() + 1))
    np.add.at(shares, (group, kinds), 1 / np.bincount(kinds)[kinds])
    order = np.random.default_rng(seed).permutation(len(shares))
    order = order[np.argsort(-np.bincount(group)[order], kind="stable")]
    loads, homes = np.zeros((n_folds, shares.shape[1])), np.empty(len(shares), np.intp)
    for one in order:
        # The small share of the whole load breaks ties, so that no fold stays empty.
        homes[one] = (loads @ (shares[one] + 1e-9)).argmin()
        loads[homes[one]] += shares[one]
    return Partition(
        rows, homes[group], lambda train: dealt_in_groups(sample, train, groups, INNER_FOLDS, seed)
    )
