"""What the user says of a table: where it is, and the roles of its columns."""

from dataclasses import dataclass

from regbench.data.tables.options import AUTO, ReadOptions


@dataclass(frozen=True, kw_only=True)
class FileOptions(ReadOptions):
    path: str | None
    target: str | None = None  # an svmlight file needs none
    drop: tuple[str, ...] = ()
    weight: str | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    task: str = AUTO
