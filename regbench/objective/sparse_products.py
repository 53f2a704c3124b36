"""Products of a CSC matrix with many vectors, several times as fast as SciPy's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine
from regbench.lanes import LANES, Lanes, blank, each, load, packed, store, unpack


class Columns(NamedTuple):
    """A CSC matrix as kernels take it. Unsigned indices spare them a test for negative ones."""

    starts: NDArray[np.uint64]
    rows: NDArray[np.uint32]
    values: Floats
    n_rows: int

    @staticmethod
    def of(matrix: sparse.csc_array) -> "Columns":
        starts, rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        return Columns(starts, rows, matrix.data, matrix.shape[0])


@routine
def column_dot(columns: Columns, j: int, vectors: Floats) -> Lanes:
    total = each(0.0)
    for entry in range(columns.starts[j], columns.starts[j + 1]):
        total += each(columns.values[entry]) * load(vectors, columns.rows[entry])
    return total


@routine
def add_column(columns: Columns, j: int, multiples: Lanes, vectors: Floats) -> None:
    for entry in range(columns.starts[j], columns.starts[j + 1]):
        i = columns.rows[entry]
        store(vectors, i, load(vectors, i) + each(columns.values[entry]) * multiples)


@kernel
def correlate(columns: Columns, vectors: Floats, weights: Floats) -> Floats:
    """Xᵀv for each row v, with X centred under `weights`. Centring v instead does the same."""
    products = np.empty((len(vectors), len(columns.starts) - 1))
    last = blank(1)
    for first in range(0, len(vectors), LANES):
        group, total = packed(vectors[first : first + LANES]), each(0.0)
        for i in range(len(group)):
            total += load(group, i)
        for i in range(len(group)):
            store(group, i, load(group, i) - each(weights[i]) * total)
        for j in range(products.shape[1]):
            store(last, 0, column_dot(columns, j, group))
            for lane in range(min(LANES, len(vectors) - first)):
                products[first + lane, j] = last[0, lane]
    return products


@kernel
def combine(columns: Columns, support: Indices, coefs: Floats) -> Floats:
    """X[:, support] b for each row b."""
    sums = np.empty((len(coefs), columns.n_rows))
    for first in range(0, len(coefs), LANES):
        group, totals = packed(coefs[first : first + LANES]), blank(columns.n_rows)
        for position, j in enumerate(support):
            add_column(columns, j, load(group, position), totals)
        unpack(totals, sums[first : first + LANES])
    return sums
