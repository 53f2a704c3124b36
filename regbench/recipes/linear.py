"""The table's own columns, and a flag for each that has gaps."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from regbench.features.base import Expanding
from regbench.features.rows import TrainingRows
from regbench.recipes.pieces import Columns


@dataclass(frozen=True)
class Linear(Expanding):
    missing_flags: bool = False

    def learn(self, rows: TrainingRows) -> Mapping[str, ArrayLike]:
        return Columns(rows).expansion(self.clips, self.missing_flags).to_learnt()
