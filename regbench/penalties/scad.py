"""SCAD (Fan and Li 2001): a lasso up to λ, whose slope then falls evenly to 0 at γλ."""

from dataclasses import dataclass

from regbench.errors import InputError
from regbench.penalties.bounded import Bounded


@dataclass(frozen=True)
class Scad(Bounded):
    gamma: float = 3.7

    is_convex = False

    def __post_init__(self) -> None:
        if not 2 < self.gamma < float("inf"):
            raise InputError(f"SCAD's gamma must be a finite number above 2, not {self.gamma}.")

    @property
    def taper(self) -> tuple[float, float]:
        return 1.0, 1 / (self.gamma - 1)
