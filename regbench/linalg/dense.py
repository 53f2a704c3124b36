"""Small operations on dense vectors and matrices."""

from regbench.arrays import Floats, Indices
from regbench.compiled import routine


@routine
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@routine
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    """target += multiple * source, without a temporary."""
    for i in range(len(target)):
        target[i] += multiple * source[i]


@routine
def add_rows(target: Floats, matrix: Floats, multiples: Floats, rows: Indices) -> None:
    """Add each of these rows, times its own entry in `multiples`."""
    n_single = len(rows) % 4
    for j in rows[:n_single]:
        add_multiple(target, multiples[j], matrix[j])
    for i in range(n_single, len(rows), 4):  # four to each pass over the target
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        wa, wb, wc, wd = multiples[a], multiples[b], multiples[c], multiples[d]
        for j in range(len(target)):
            target[j] += (
                wa * matrix[a, j] + wb * matrix[b, j] + wc * matrix[c, j] + wd * matrix[d, j]
            )


def submatrix(square: Floats, indices: Indices) -> Floats:
    """For ascending indices."""
    if len(indices) == len(square):
        return square
    return square.take(indices, axis=0).take(indices, axis=1)
