"""Which column is the target, the weight and so on."""

from dataclasses import dataclass

from regbench.data.columns.options import TableOptions
from regbench.data.tables.table import Names, Table
from regbench.data.tables.words import listed, quoted
from regbench.errors import InputError


@dataclass(frozen=True)
class Roles:
    """Positions in the table."""

    target: int
    weight: int | None
    fold: int | None
    test: int | None
    dropped: set[int]
    categorical: set[int]
    numeric: set[int]
    count: int | None
    exposure: int | None
    offset: int | None
    event: int | None

    @property
    def reserved(self) -> set[int | None]:
        """Those that could never be features."""
        return {self.target, self.weight, self.fold, self.test, self.event, *self.amounts}

    @property
    def amounts(self) -> set[int | None]:
        """Those beside the target whose cells are numbers, whatever they look like."""
        return {self.weight, self.count, self.exposure, self.offset}

    @property
    def labels(self) -> set[int]:
        """Those whose cells are kept as they are written."""
        return self.categorical | {
            at for at in (self.fold, self.test, self.event) if at is not None
        }


def find_roles(table: Table, spec: TableOptions, fold_column: str | None) -> Roles:
    if not spec.target:
        known = listed([column.name for column in table.columns if column.name], most=12)
        raise InputError(f"Name the column to predict with dataset.target. There are {known}.")
    names = Names(table)
    roles = Roles(
        target=names.one(spec.target, "dataset.target"),
        weight=names.one(spec.weight, "dataset.weight") if spec.weight else None,
        fold=names.one(fold_column, "cv.column") if fold_column else None,
        test=names.one(spec.test_column, "dataset.test_column") if spec.test_column else None,
        dropped=names.several(spec.drop, "dataset.drop"),
        categorical=names.several(spec.categorical, "dataset.categorical"),
        numeric=names.several(spec.numeric, "dataset.numeric"),
        **{
            role: names.one(name, f"dataset.{role}") if (name := getattr(spec, role)) else None
            for role in ("count", "exposure", "offset", "event")
        },
    )
    if roles.count is not None and roles.count == roles.weight:
        raise InputError("dataset.count weights the rows already. Leave dataset.weight out.")
    for position in roles.categorical & roles.numeric:
        raise InputError(
            f"{quoted(table.columns[position].name)} is in both dataset.categorical and "
            "dataset.numeric. Name it in one."
        )
    if roles.target in {roles.fold, roles.test, roles.event, *roles.amounts, *roles.dropped}:
        raise InputError(
            f"{quoted(spec.target)} is the target, so it cannot also be in dataset.drop, "
            "or have another role, as in dataset.weight, dataset.event or cv.column."
        )
    return roles
