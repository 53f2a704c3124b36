"""Anderson acceleration: the affine combination of recent iterates with the least residual."""

from regbench.arrays import Floats
from regbench.compiled import routine
from regbench.linalg.lanes import blank, each, load, store

# Epochs between extrapolations. A longer history gives better jumps, but fewer of them.
DEPTH = 6


@routine
def shares_to_undo(moves: Floats) -> Floats:
    """The best mix is the last epoch's point, less these shares of each epoch's move."""
    system, mix = blank(DEPTH * DEPTH), blank(DEPTH)
    for a in range(DEPTH):
        store(mix, a, 1.0)
        for b in range(a, DEPTH):
            left, right, total = moves[a], moves[b], each(0.0)
            for j in range(len(left)):
                total += load(left, j) * load(right, j)
            store(system, a * DEPTH + b, total * (1 + 1e-12 * (a == b)))
    for a in range(DEPTH):  # eliminate within the upper triangle, then substitute back
        for b in range(a + 1, DEPTH):
            ratio = load(system, a * DEPTH + b) / load(system, a * DEPTH + a)
            store(mix, b, load(mix, b) - ratio * load(mix, a))
            for c in range(b, DEPTH):
                reduced = load(system, b * DEPTH + c) - ratio * load(system, a * DEPTH + c)
                store(system, b * DEPTH + c, reduced)
    total = each(0.0)
    for a in range(DEPTH - 1, -1, -1):
        rest = load(mix, a)
        for b in range(a + 1, DEPTH):
            rest -= load(system, a * DEPTH + b) * load(mix, b)
        store(mix, a, rest / load(system, a * DEPTH + a))
        total += load(mix, a)
    undone = blank(DEPTH)
    for a in range(1, DEPTH):
        store(undone, a, load(undone, a - 1) + load(mix, a - 1) / total)
    return undone
