"""Products of a CSC matrix with many vectors, several times as fast as SciPy's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regbench.arrays import Floats, Indices
from regbench.compiled import kernel, routine, whole_number
from regbench.linalg.lane_math import LANES, Lanes
from regbench.linalg.lanes import blank, each, load, packed, store


class Columns(NamedTuple):
    """A CSC matrix as kernels take it. Unsigned indices spare them a test for negative ones."""

    starts: NDArray[np.uint64]
    rows: NDArray[np.uint32]
    values: Floats
    n_rows: int

    @staticmethod
    def of(matrix: sparse.csc_array) -> Columns:
        starts, rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        return Columns(starts, rows, matrix.data, matrix.shape[0])


@routine
def column_dot(columns: Columns, j: int, vectors: Floats) -> Lanes:
    total = other = each(vectors.dtype.type(0))  # two sums take turns, so neither is waited for
    for entry in range(columns.starts[j], columns.starts[j + 1]):
        total, other = (
            other + columns.values[entry] * load(vectors, columns.rows[entry]),
            total,
        )
    return total + other


@routine
def add_column(columns: Columns, j: int, multiples: Lanes, vectors: Floats) -> None:
    for entry in range(columns.starts[j], columns.starts[j + 1]):
        i = columns.rows[entry]
        store(vectors, i, load(vectors, i) + columns.values[entry] * multiples)


@routine
def correlate_lanes(
    columns: Columns, vectors: Floats, weights: Floats, products: Floats, start: int
) -> None:
    """Write Xᵀv to `products[:, start:]`, with X centred. Centring v instead does the same."""
    total, last = each(0.0), blank(1)
    for i in range(len(vectors)):
        total += load(vectors, i)
    for i in range(len(vectors)):
        store(vectors, i, load(vectors, i) - weights[i] * total)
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


@kernel
def scaled_gram(rows: Columns, scales: Floats, places: Indices, size: int) -> Floats:
    """ZᵀZ, where Z has columns of [1, X] times rows of `scales`, each at its place unless -1.

    `rows` is the transpose of X, and places rise along each row of `places`, and row by row.
    """
    gram, where, values = np.zeros((size, size)), np.empty(size + 1, np.uint64), np.empty(size + 1)
    for i in range(len(rows.starts) - 1):
        count = 0
        for k in range(len(scales)):
            where[count], values[count] = places[k, 0], scales[k, i]
            count += places[k, 0] >= 0
            for entry in range(rows.starts[i], rows.starts[i + 1]):
                place = places[k, 1 + rows.rows[entry]]
                where[count], values[count] = place, scales[k, i] * rows.values[entry]
                count += place >= 0
        for a in range(count):
            line, value = gram[where[a]], values[a]
            for b in range(a + 1):
                line[where[b]] += value * values[b]
    for a in range(size):
        for b in range(a):
            gram[b, a] = gram[a, b]
    return gram
