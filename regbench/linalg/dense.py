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


def submatrix(square: Floats, indices: Indices) -> Floats:
    """For ascending indices."""
    if len(indices) == len(square):
        return square
    return square.take(indices, axis=0).take(indices, axis=1)
