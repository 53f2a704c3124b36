"""A Cholesky factor that is updated as columns join (by bordering) and leave (by Givens rotations).

`upper[:size, :size]` is R, with RᵀR = the Hessian among `active[:size]`, plus a ridge. Rows are
contiguous, so every loop here runs along them.
"""

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.compiled import routine
from regbench.linalg.dense import dot

# A column with less than this share of its variance left over depends on the active ones.
DEPENDENT = 1e-13
SMALL = 30  # a factor of this size costs next to nothing to rebuild or to solve with


@routine
def solve_in_place(upper: Floats, size: int, vector: Floats) -> None:
    """vector ← (RᵀR)⁻¹ vector."""
    _forward(upper, size, vector.reshape(1, len(vector)))
    for i in range(size - 1, size - 1 - size % 4, -1):
        vector[i] = (vector[i] - dot(upper[i, i + 1 : size], vector[i + 1 : size])) / upper[i, i]
    for i in range(size - size % 4 - 4, -1, -4):
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        for j in range(np.uint64(i + 4), np.uint64(size)):
            a -= upper[i, j] * vector[j]
            b -= upper[i + 1, j] * vector[j]
            c -= upper[i + 2, j] * vector[j]
            d -= upper[i + 3, j] * vector[j]
        vector[i + 3] = d = d / upper[i + 3, i + 3]
        vector[i + 2] = c = (c - upper[i + 2, i + 3] * d) / upper[i + 2, i + 2]
        b -= upper[i + 1, i + 2] * c + upper[i + 1, i + 3] * d
        vector[i + 1] = b = b / upper[i + 1, i + 1]
        a -= upper[i, i + 1] * b + upper[i, i + 2] * c + upper[i, i + 3] * d
        vector[i] = a / upper[i, i]


@routine
def _forward(upper: Floats, size: int, vectors: Floats) -> None:
    """Each row v ← R⁻ᵀv. One pass over the factor, four of its rows at a time, serves them all."""
    for i in range(0, size, 4):
        end = min(i + 4, size)
        for v in range(len(vectors)):
            for row in range(i, end):
                vectors[v, row] /= upper[row, row]
                for j in range(row + 1, end):
                    vectors[v, j] -= vectors[v, row] * upper[row, j]
            if end == size:
                continue
            a, b, c, d = vectors[v, i], vectors[v, i + 1], vectors[v, i + 2], vectors[v, i + 3]
            for j in range(np.uint64(end), np.uint64(size if a or b or c or d else end)):
                above = a * upper[i, j] + b * upper[i + 1, j]
                vectors[v, j] -= above + c * upper[i + 2, j] + d * upper[i + 3, j]


@routine
def append(
    upper: Floats,
    active: Indices,
    size: int,
    hessian: Floats,
    ridges: Floats,
    entering: Indices,
    n_forced: int,
) -> int:
    """Add coordinates, and return the new size. Past the first `n_forced`, skip dependent ones.

    A dependent column that is forced in gets a tiny pivot. The next Newton step then runs along
    the direction that leaves the fit unchanged, until some other coefficient reaches zero.
    """
    columns = np.empty((len(entering), size + len(entering)))
    for c, j in enumerate(entering):
        for i in range(size):
            columns[c, i] = hessian[j, active[i]]
    _forward(upper, size, columns)
    old_size, admitted = size, np.empty(len(entering), np.intp)
    for c, j in enumerate(entering):
        column = columns[c]
        for i in range(old_size, size):
            overlap = dot(columns[admitted[i - old_size], :i], column[:i])
            column[i] = (hessian[j, active[i]] - overlap) / upper[i, i]
        variance = hessian[j, j] + ridges[j]
        left_over = variance - dot(column[:size], column[:size])
        if left_over <= DEPENDENT * variance and c >= n_forced:
            continue
        column[size] = np.sqrt(max(abs(left_over), DEPENDENT * variance))
        for i in range(size + 1):
            upper[i, size] = column[i]
        active[size], admitted[size - old_size] = j, c
        size += 1
    return size


@routine
def remove(upper: Floats, active: Indices, size: int, position: int) -> None:
    """Drop one column, and restore the triangle by rotating each pair of rows below it."""
    for i in range(position + 1):
        shift_left(upper[i, position:size])
    for i in range(position, size - 1):
        active[i] = active[i + 1]
        above, below = upper[i, i : size - 1], upper[i + 1, i:size]
        shift_left(below)
        length = np.sqrt(above[0] ** 2 + below[0] ** 2)
        cosine, sine = above[0] / length, below[0] / length
        for j in range(len(above)):
            top, bottom = above[j], below[j]
            above[j], below[j] = cosine * top + sine * bottom, cosine * bottom - sine * top


@routine
def shift_left(values: Floats) -> None:
    for i in range(len(values) - 1):
        values[i] = values[i + 1]


@routine
def rebuild(upper: Floats, active: Indices, size: int, hessian: Floats, ridges: Floats) -> None:
    block = np.empty((size, size))
    for i in range(size):
        row = hessian[active[i]]
        for j in range(i + 1):  # only this triangle is read
            block[i, j] = row[np.uint64(active[j])]
        block[i, i] = (block[i, i] + ridges[active[i]]) * (1 + DEPENDENT)
    try:
        lower = np.linalg.cholesky(block)
    except Exception:  # singular; numba cannot name the exception
        append(upper, active, size - size, hessian, ridges, active[:size].copy(), size)
        return
    for first in range(0, size, 8):  # a cache line of each row at a time
        for j in range(first, size):
            for i in range(np.uint64(first), np.uint64(min(first + 8, j + 1))):
                upper[i, j] = lower[j, i]
