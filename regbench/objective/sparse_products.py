"""Products of a CSC matrix with many vectors, several times as fast as SciPy's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regbench.arrays import Floats
from regbench.compiled import kernel, routine, whole_number
from regbench.lanes import LANES, Lanes, blank, each, load, packed, store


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


@routine
def correlate_lanes(
    columns: Columns, vectors: Floats, weights: Floats, products: Floats, start: int
) -> None:
    """Write Xᵀv to `products[:, start:]`, with X centred. Centring v instead does the same."""
    total, last = each(0.0), blank(1)
    for i in range(len(vectors)):
        total += load(vectors, i)
    for i in range(len(vectors)):
        store(vectors, i, load(vectors, i) - each(weights[i]) * total)
    for j in range(len(columns.starts) - 1):
        store(last, 0, column_dot(columns, j, vectors))
        for lane in range(len(products)):
            products[lane, np.uint64(start + j)] = last[0, lane]


@kernel
def correlate(columns: Columns, vectors: Floats, weights: Floats) -> Floats:
    """Xᵀv for each row v, with X centred under `weights`."""
    products = np.empty((len(vectors), len(columns.starts) - 1))
    for first in range(0, len(vectors), LANES):
        group = packed(vectors[first : first + LANES])
        correlate_lanes(columns, group, weights, products[first : first + LANES], whole_number(0))
    return products
