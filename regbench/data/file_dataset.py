"""File → Dataset: the parts that the columns play."""

from dataclasses import dataclass, replace

import numpy as np

from regbench.data.dataset import CLASSIFICATION, Dataset, Schema
from regbench.data.encoding import Encoding, count_gaps
from regbench.data.features import choose_inputs
from regbench.data.file import File
from regbench.data.limits import require_shape
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.kinds import recognise
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.svmlight import feature_name, read_svmlight
from regbench.data.tables.table import Names, Table, cells_of
from regbench.data.tables.values import ranks_of, weights_of
from regbench.data.tables.words import counted, listed, name_key, quoted
from regbench.data.target import read_target, rows_without_target
from regbench.errors import InputError


@dataclass(frozen=True)
class _Roles:
    """Positions in the table."""

    target: int
    weight: int | None
    fold: int | None
    dropped: set[int]
    categorical: set[int]

    @property
    def not_features(self) -> set[int | None]:
        return {self.target, self.weight, self.fold, *self.dropped}


def read_dataset(spec: File, fold_column: str | None) -> Dataset:
    source = Source(str(spec.path))
    read = _from_svmlight if source.is_svmlight else _from_table
    dataset = read(source, spec, fold_column)
    schema = dataset.schema
    require_shape(schema.n_samples, len(schema.feature_names), TOO_LARGE)
    target = f"{len(schema.classes)} classes" if schema.classes else "a number"
    summary = (
        f"Read {counted(schema.n_samples, 'row')} from {source.path.name}: "
        f"{counted(len(schema.feature_names), 'feature')}, to predict "
        f"{quoted(schema.target_name)} ({target})."
    )
    notes = (summary, *schema.notes)
    if gaps := count_gaps(dataset.X):
        notes += (f"{counted(gaps, 'missing value')}: each fit uses its training rows' mean.",)
    return replace(dataset, schema=replace(schema, notes=notes, digest=source.digest()))


def _from_table(source: Source, spec: File, fold_column: str | None) -> Dataset:
    table = source.table([spec.target] if spec.target else [], spec)
    roles = _roles(table, spec, fold_column)
    drop_repeated_headers(table)
    labels = {*roles.categorical, *([] if roles.fold is None else [roles.fold])}
    habits = recognise(table, spec, keep_text=labels)
    drop_non_data(table, vouched=roles.categorical, refuse_doubtful=True)
    as_written = roles.target in roles.categorical
    _drop_rows_without_target(table, roles.target, as_written)

    columns = table.columns
    y, classes = read_target(columns[roles.target], CLASSIFICATION if as_written else spec.task)
    unused = roles.not_features
    candidates = {at: column for at, column in enumerate(columns) if at not in unused}
    inputs = choose_inputs(candidates, roles.categorical, table.notes)
    encoding = Encoding(tuple(inputs.values()), habits, spec.missing, table.untidy_names)
    X = encoding.matrix([columns[position] for position in inputs])
    schema = Schema(
        n_samples=len(y),
        feature_names=encoding.feature_names,
        target_name=columns[roles.target].name,
        classes=classes,
        notes=tuple(table.notes),
        encoding=encoding,
    )
    weights = None if roles.weight is None else weights_of(columns[roles.weight])
    ranks, ordered = (None, True) if roles.fold is None else ranks_of(columns[roles.fold])
    return Dataset(schema, X, y, weights, ranks, ordered)


def _roles(table: Table, spec: File, fold_column: str | None) -> _Roles:
    if not spec.target:
        known = listed([column.name for column in table.columns if column.name], most=12)
        raise InputError(f"Name the column to predict with dataset.target. There are {known}.")
    names = Names(table)
    roles = _Roles(
        target=names.one(spec.target, "dataset.target"),
        weight=names.one(spec.weight, "dataset.weight") if spec.weight else None,
        fold=names.one(fold_column, "cv.column") if fold_column else None,
        dropped=names.several(spec.drop, "dataset.drop"),
        categorical=names.several(spec.categorical, "dataset.categorical"),
    )
    if roles.target in {roles.weight, roles.fold, *roles.dropped}:
        raise InputError(
            f"{quoted(spec.target)} is the target, so it cannot also be in dataset.drop, "
            "dataset.weight or cv.column."
        )
    return roles


def _drop_rows_without_target(table: Table, position: int, as_written: bool) -> None:
    target = table.columns[position]
    without = rows_without_target(target, as_written)
    if without.all():
        raise InputError(f"The target {quoted(target.name)} is missing in every row.")
    if count := int(without.sum()):
        table.notes.append(f"Dropped {counted(count, 'row')} with no {quoted(target.name)}.")
        table.keep_rows(~without)


def _from_svmlight(source: Source, spec: File, fold_column: str | None) -> Dataset:
    if spec.weight or spec.categorical or spec.missing:
        raise InputError(
            "An svmlight file has no named columns. "
            "Leave out dataset.weight, dataset.categorical and dataset.missing."
        )
    pairs = read_svmlight(source)
    n, width = pairs.X.shape
    if fold_column and (fold_column != "qid" or len(pairs.queries) != n):
        raise InputError("For an svmlight file, cv.column can only be qid, given on every line.")
    first = 0 if (pairs.X.indices == 0).any() else 1
    indices = {feature_name(index): index for index in range(first, width)}
    for name in spec.drop:
        if indices.pop(name_key(name), None) is None:
            raise InputError(
                f"There is no feature {quoted(name)} (dataset.drop). "
                f"They are {feature_name(first)} to {feature_name(width - 1)}."
            )
    table = Table(np.arange(1, n + 1))
    table.add(spec.target or "label", cells_of(pairs.labels))
    recognise(table, spec, keep_text=())
    _drop_rows_without_target(table, 0, as_written=False)
    target, rows = table.columns[0], table.lines - 1
    y, classes = read_target(target, spec.task)
    schema = Schema(
        len(y), tuple(indices), target.name, classes, notes=(*table.notes,), is_sparse=True
    )
    ranks = np.unique(pairs.queries[rows], return_inverse=True)[1] if fold_column else None
    return Dataset(schema, pairs.X[rows][:, list(indices.values())], y, fold_labels=ranks)
