"""The user's own table."""

from dataclasses import dataclass
from typing import ClassVar

from regbench.data.columns.options import FileOptions
from regbench.data.dataset import TASKS, Dataset
from regbench.data.tables.options import AUTO
from regbench.errors import InputError, require_choice


@dataclass(frozen=True, kw_only=True)
class File(FileOptions):
    is_fixed: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset.task", self.task, (AUTO, *TASKS))
        if not self.path:
            raise InputError(
                "dataset=file needs a table and the column to predict, as in "
                "dataset.path=houses.csv dataset.target=price."
            )

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        # Imported late: it loads pyarrow, which planning a sweep does not need.
        from regbench.data.columns.to_dataset import read_dataset

        return read_dataset(self, fold_column)
