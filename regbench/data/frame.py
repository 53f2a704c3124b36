"""The user's own table, in a DataFrame. The config holds its options, and the plan its rows."""

from __future__ import annotations  # or defining a class would resolve the lazy imports

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

lazy from pandas import DataFrame

from regbench.data.columns.options import TableOptions
from regbench.data.dataset import Dataset
from regbench.errors import InputError
lazy from regbench.data.columns.to_dataset import read_frame


class Frames(NamedTuple):
    data: DataFrame
    test: DataFrame | None = None


@dataclass(frozen=True, kw_only=True)
class Frame(TableOptions):
    is_fixed: ClassVar[bool] = True

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        raise InputError(
            "dataset=frame takes its rows from Python, as in regbench.run(…, data=frame). "
            "For a file, use dataset=file."
        )

    def read(self, frames: Frames, fold_column: str | None) -> Dataset:
        return read_frame(frames.data, frames.test, self, fold_column)
