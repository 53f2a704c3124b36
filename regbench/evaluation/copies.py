"""Rows that are copies of each other. Dealt into different folds, they would predict themselves."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regbench.arrays import Floats, Indices, Matrix
from regbench.training.sample import Sample

Hashes = NDArray[np.uint64]

_FEWEST_DISTINCT = 10  # rows; fewer are the cells of a small design
_BEYOND_CHANCE = 20  # times as many repeated rows as chance would give
_SELDOM = 0.15  # the chance that two distinct rows agree in their other half and target
_FEW = 0.01  # of the rows: too few twins to move a score
_CHUNK_ELEMENTS = 2**18


def find_copies(sample: Sample) -> Indices | None:
    """A label for each row, shared by its copies. None if there are none, or they may be chance.

    Rows of a few discrete columns repeat by chance. Then many also agree in half their columns and
    differ in the rest, which sets the rate of chance however the columns depend on each other.
    """
    rows, y = sample.rows, sample.y[sample.rows]
    if not _has_ties(sample):
        return None
    halves = _hash_halves(sample.X)[:, rows]
    whole: Hashes = halves[0] + halves[1] + _words(y)
    _, first, labels, counts = np.unique(
        whole, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) < _FEWEST_DISTINCT or len(first) == len(rows):
        return None
    by_chance = min(_repeats_by_chance(half[first], (whole - half)[first]) for half in halves)
    if np.count_nonzero(counts > 1) <= _BEYOND_CHANCE * by_chance:
        return None
    copies = np.zeros(len(sample.y), np.intp)
    # By first row and not by hash, so that the folds do not depend on which columns are kept.
    copies[rows] = np.argsort(np.argsort(first))[labels]
    return copies


def copies_in_table(sample: Sample, dropped: Floats | None) -> Indices | None:
    """Rows that differ only in dropped columns are no copies, so that jobs which drop different
    columns meet the same folds. If there are many such rows, they are copies all the same."""
    kept = find_copies(sample)
    if dropped is None or not _has_ties(sample):
        return kept
    X = sample.X
    joined = (
        np.hstack([X, dropped]) if isinstance(X, np.ndarray) else sparse.hstack([X, dropped], "csr")
    )
    whole = find_copies(replace(sample, X=joined))
    n_more = replace(sample, copies=kept).n_copies - replace(sample, copies=whole).n_copies
    return kept if n_more > _FEW * len(sample.rows) else whole


def count_seen(sample: Sample, X: Matrix, y: Floats) -> int:
    """How many of these rows are in the sample too, unless its own repeat as often by chance."""
    own = (_hash_halves(sample.X).sum(axis=0) + _words(sample.y))[sample.rows]
    count = int(np.isin(_hash_halves(X).sum(axis=0) + _words(y), own).sum())
    by_chance = 0 if sample.copies is not None else 1 - len(np.unique(own)) / len(own)
    return count if count > (_FEW + 3 * by_chance) * len(y) else 0


def _has_ties(sample: Sample) -> bool:
    return len(np.unique(sample.y[sample.rows])) < len(sample.rows)


def _repeats_by_chance(half: Hashes, rest: Hashes) -> float:
    """At most those that agree in one half alone, as long as the rest seldom agrees by itself."""
    agreement = np.square(np.unique(rest, return_counts=True)[1] / len(rest)).sum()
    return len(half) - len(np.unique(half)) if agreement < _SELDOM else np.inf


def _hash_halves(X: Matrix) -> Hashes:
    """Of each row's even and odd columns. Integer sums wrap, and are the same in any order."""
    n_rows, n_columns = X.shape
    odd = np.random.PCG64(0).random_raw(n_columns) | np.uint64(1)
    multipliers = np.zeros((n_columns, 2), np.uint64)
    multipliers[np.arange(n_columns), np.arange(n_columns) % 2] = odd
    if not isinstance(X, np.ndarray):
        return (sparse.csr_array((_words(X.data), X.indices, X.indptr), X.shape) @ multipliers).T
    size = 1 + _CHUNK_ELEMENTS // n_columns
    chunks = [np.dot(_words(X[i : i + size]), multipliers) for i in range(0, n_rows, size)]
    return np.vstack(chunks).T


def _words(values: Floats) -> Hashes:
    """The bits, with those that vary most moved to the low end. Adding 0 turns −0 into 0."""
    words = (values + 0.0).view(np.uint64)
    return words ^ (words >> np.uint64(32)) ^ (words >> np.uint64(48))
