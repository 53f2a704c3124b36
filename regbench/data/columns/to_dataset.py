"""File → Dataset: the roles of the columns, and the steps from cells to features."""

from dataclasses import dataclass, replace

import numpy as np

from regbench.arrays import Floats
from regbench.data.columns.encode import feature_matrix
from regbench.data.columns.inputs import choose_inputs
from regbench.data.columns.inspection import inspect, repeated_identifiers
from regbench.data.columns.options import FileOptions
from regbench.data.columns.target import read_target, rows_without_target
from regbench.data.columns.times import as_time
from regbench.data.dataset import CLASSIFICATION, REGRESSION, Dataset, Time, count_gaps
from regbench.data.limits import require_shape
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.kinds import recognise
from regbench.data.tables.missing_codes import blank_missing_codes
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.svmlight import feature_name, read_svmlight
from regbench.data.tables.table import Names, Table, cells_of
from regbench.data.tables.values import ranks_of, weights_of
from regbench.data.tables.words import counted, listed, name_key, quoted
from regbench.errors import InputError
from regbench.schema import DATE, NUMBER, Encoding, Input, Number, Schema


@dataclass(frozen=True)
class _Roles:
    """Positions in the table."""

    target: int
    weight: int | None
    fold: int | None
    dropped: set[int]
    categorical: set[int]
    numeric: set[int]

    @property
    def not_features(self) -> set[int | None]:
        return {self.target, self.weight, self.fold, *self.dropped}


def read_dataset(spec: FileOptions, fold_column: str | None) -> Dataset:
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


def _from_table(source: Source, spec: FileOptions, fold_column: str | None) -> Dataset:
    table = source.table([spec.target] if spec.target else [], spec)
    roles = _roles(table, spec, fold_column)
    drop_repeated_headers(table)
    labels = {*roles.categorical, *([] if roles.fold is None else [roles.fold])}
    amounts = {*roles.numeric, roles.weight, roles.target if spec.task == REGRESSION else None}
    formats = recognise(table, spec, labels, {at: NUMBER for at in amounts if at is not None})
    drop_non_data(table, declared=roles.categorical, refuse_doubtful=True)
    taken_as_given = {roles.weight, *labels, *roles.numeric, *roles.dropped}
    codes = {
        at: blank_missing_codes(table, at)
        for at in range(len(table.columns))
        if at not in taken_as_given
    }
    as_written = roles.target in roles.categorical
    _drop_rows_without_target(table, roles.target, as_written)

    columns, task = table.columns, CLASSIFICATION if as_written else spec.task
    y, classes = read_target(columns[roles.target], task, table.notes, as_written)
    unused = roles.not_features
    candidates = {at: column for at, column in enumerate(columns) if at not in unused}
    inputs = choose_inputs(candidates, roles.categorical, roles.numeric, table.notes)
    for position, one in inputs.items():
        if isinstance(one, Number):
            inputs[position] = replace(one, missing=codes.get(position, ()))
    numbered = (len(columns), roles.target + 1) if spec.header is False else None
    encoding = Encoding(tuple(inputs.values()), formats, spec.missing, table.untidy_names, numbered)
    X = feature_matrix(encoding, [columns[position] for position in inputs])
    cautions, maybe_codes = _inspected(table, roles, inputs, y, CLASSIFICATION if classes else task)
    schema = Schema(
        n_samples=len(y),
        feature_names=encoding.feature_names,
        target_name=columns[roles.target].name,
        classes=classes,
        notes=tuple(table.notes),
        encoding=encoding,
        cautions=tuple(cautions),
        maybe_codes=tuple(span.start for one, span in encoding.spans if one.name in maybe_codes),
    )
    weights = None if roles.weight is None else weights_of(columns[roles.weight])
    ranks, ordered = (None, True) if roles.fold is None else ranks_of(columns[roles.fold])
    return Dataset(schema, X, y, weights, ranks, ordered, table.lines, _times(table, roles))


def _inspected(
    table: Table, roles: _Roles, inputs: dict[int, Input], y: Floats, task: str
) -> tuple[list[str], set[str]]:
    """The cautions, and the columns that may hold codes, unless the user says that they do not."""
    columns, given = table.columns, roles.numeric | roles.categorical
    parsed = [columns[at] for at in inputs if columns[at].parsed and at not in roles.categorical]
    cautions, maybe_codes = inspect(parsed, columns[roles.target], y, task)
    in_doubt = [columns[at] for at in inputs if at not in given]
    cautions += repeated_identifiers(in_doubt, is_grouped=roles.fold is not None)
    return cautions, set(maybe_codes) & {column.name for column in in_doubt}


def _times(table: Table, roles: _Roles) -> dict[str, Time]:
    """Dropped columns too: a date that is no feature can still say which rows came first."""
    times = {}
    for position, column in enumerate(table.columns):
        if column.parsed and position not in (roles.target, roles.weight, roles.fold):
            is_date, is_dropped = column.parsed.kind == DATE, position in roles.dropped
            if time := as_time(column.name, column.values, is_date, is_dropped):
                times[column.name] = time
    return times


def _roles(table: Table, spec: FileOptions, fold_column: str | None) -> _Roles:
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
        numeric=names.several(spec.numeric, "dataset.numeric"),
    )
    for position in roles.categorical & roles.numeric:
        raise InputError(
            f"{quoted(table.columns[position].name)} is in both dataset.categorical and "
            "dataset.numeric. Name it in one."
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


def _from_svmlight(source: Source, spec: FileOptions, fold_column: str | None) -> Dataset:
    if spec.weight or spec.categorical or spec.numeric or spec.missing:
        raise InputError(
            "An svmlight file has no named columns. "
            "Leave out dataset.weight, dataset.categorical, dataset.numeric and dataset.missing."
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
    y, classes = read_target(target, spec.task, table.notes)
    schema = Schema(
        len(y),
        tuple(indices),
        target.name,
        classes,
        notes=(*table.notes,),
        is_sparse=True,
        index_range=(first, width - 1),
    )
    ranks = np.unique(pairs.queries[rows], return_inverse=True)[1] if fold_column else None
    return Dataset(schema, pairs.X[rows][:, list(indices.values())], y, fold_labels=ranks)
