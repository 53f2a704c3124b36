"""The minimax concave penalty (Zhang 2010): a lasso whose slope falls evenly to 0 at γλ."""

from dataclasses import dataclass

from regbench.errors import InputError
from regbench.penalties.bounded import Bounded


@dataclass(frozen=True)
class Mcp(Bounded):
    gamma: float = 3.0

    is_convex = False

    def __post_init__(self) -> None:
        if not 1 < self.gamma < float("inf"):
            raise InputError(f"MCP's gamma must be a finite number above 1, not {self.gamma}.")

    @property
    def taper(self) -> tuple[float, float]:
        return 0.0, 1 / self.gamma
