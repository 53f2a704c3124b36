"""What the user says of a table: the roles of its columns, and which rows are a test set."""

from dataclasses import dataclass

from regbench.data.dataset import TASKS
from regbench.data.tables.options import AUTO, ReadOptions
from regbench.errors import InputError, require_choice


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadOptions):
    target: str | None = None  # an svmlight file needs none
    drop: tuple[str, ...] = ()
    weight: str | None = None
    count: str | None = None
    exposure: str | None = None
    offset: str | None = None
    event: str | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    task: str = AUTO
    positive: str | None = None
    test: str | None = None  # a file
    test_column: str | None = None
    test_value: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset.task", self.task, (AUTO, *TASKS))
        if (self.test_column is None) != (self.test_value is None):
            raise InputError(
                "dataset.test_column and dataset.test_value go together, as in "
                "dataset.test_column=split dataset.test_value=test. Give both."
            )
        if self.exposure and self.offset:
            raise InputError(
                "Give dataset.exposure or dataset.offset. For both, add the log of the exposure "
                "to the offset."
            )
        if self.test and self.test_column:
            raise InputError("dataset.test and dataset.test_column both name a test set. Give one.")
