"""The options that gradient descent and its stochastic form share."""

import math
from dataclasses import dataclass

from regbench.errors import InputError
from regbench.solvers.base import IterativeSolver


@dataclass(frozen=True)
class Descent(IterativeSolver):
    lr: float | None = None  # from the data's curvature unless given
    epochs: int = 1000

    remedy = "It ran out of epochs: raise solver.epochs, or use solver=auto."

    def __post_init__(self) -> None:
        if self.lr is not None and not 0 < self.lr < math.inf:
            raise InputError(f"solver.lr must be above 0, not {self.lr}.")
        if self.epochs < 1:
            raise InputError(f"solver.epochs must be 1 or more, not {self.epochs}.")
