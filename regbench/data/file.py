"""The user's own table."""

from dataclasses import dataclass
from typing import ClassVar

from regbench.data.dataset import TASKS, Dataset
from regbench.data.tables.options import AUTO, ReadOptions
from regbench.errors import InputError, require_choice


@dataclass(frozen=True, kw_only=True)
class File(ReadOptions):
    is_fixed: ClassVar[bool] = True

    path: str | None
    target: str | None = None  # an svmlight file needs none
    drop: tuple[str, ...] = ()
    weight: str | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    task: str = AUTO

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset.task", self.task, (AUTO, *TASKS))
        if not self.path:
            raise InputError(
                "dataset=file needs a table and the column to predict, as in "
                "dataset.path=houses.csv dataset.target=price."
            )

    def load(self, seed: int, fold_column: str | None = None) -> Dataset:
        from regbench.data.file_dataset import read_dataset

        return read_dataset(self, fold_column)
