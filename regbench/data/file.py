"""The user's own table, in a file."""

from dataclasses import dataclass
from typing import ClassVar

from regbench.data.columns.options import TableOptions
from regbench.data.dataset import Dataset
from regbench.errors import InputError
lazy from regbench.data.columns.to_dataset import read_file


@dataclass(frozen=True, kw_only=True)
class File(TableOptions):
    is_fixed: ClassVar[bool] = True

    path: str | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.path:
            raise InputError(
                "dataset=file needs a table and the column to predict, as in "
                "dataset.path=houses.csv dataset.target=price."
            )

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        return read_file(str(self.path), self, fold_column)
