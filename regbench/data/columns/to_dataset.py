"""File or DataFrame → Dataset: the steps from cells to features."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
lazy from pandas import DataFrame

from regbench.arrays import Floats
from regbench.data.columns import held_back
from regbench.data.columns.encode import feature_matrix
from regbench.data.columns.from_svmlight import from_svmlight, with_svmlight_test
from regbench.data.columns.identifiers import is_identifier
from regbench.data.columns.inputs import choose_inputs
from regbench.data.columns.inspection import inspect, repeated_identifiers
from regbench.data.columns.options import TableOptions
from regbench.data.columns.roles import Roles, find_roles
from regbench.data.columns.target import drop_rows_without_target, read_target
from regbench.data.columns.target_columns import (
    counts_of,
    offsets_of,
    require_an_event,
    with_events,
)
from regbench.data.columns.times import as_time
from regbench.data.dataset import CLASSIFICATION, REGRESSION, Dataset, Time, count_gaps
from regbench.data.limits import require_shape
from regbench.data.tables.frames import frame_table, table_digest
from regbench.data.tables.grid import TOO_LARGE
from regbench.data.tables.kinds import recognise
from regbench.data.tables.missing_codes import blank_missing_codes
from regbench.data.tables.options import AUTO
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.table import Table
from regbench.data.tables.values import ranks_of, weights_of
from regbench.data.tables.words import counted, quoted
from regbench.errors import InputError
from regbench.losses.risk_sets import has_event
from regbench.schema import DATE, NUMBER, Encoding, Formats, Input, Number, Schema, TargetColumns


def read_file(path: str, spec: TableOptions, fold_column: str | None) -> Dataset:
    source = Source(path)
    if source.is_svmlight:
        dataset = from_svmlight(source, spec, fold_column)
    else:
        wanted = [spec.target] if spec.target else []
        dataset = _from_table(source.table(wanted, spec), spec, fold_column)
    return _with_test_file(_described(dataset, source.path.name, source.digest()), spec)


def read_frame(
    frame: DataFrame, test: DataFrame | None, spec: TableOptions, fold_column: str | None
) -> Dataset:
    if test is not None and (spec.test or spec.test_column):
        raise InputError("test= and the dataset.test keys both name a test set. Give one.")
    digest = table_digest(table := frame_table(frame))
    dataset = _described(_from_table(table, spec, fold_column), "the frame", digest)
    if test is None or not (encoding := dataset.schema.encoding):
        return _with_test_file(dataset, spec)
    with _blaming("test="):
        table = held_back.read_test_frame(encoding, test, dataset)
        return held_back.with_test_table(dataset, table, spec)


def _described(dataset: Dataset, name: str, digest: str) -> Dataset:
    schema = dataset.schema
    require_shape(schema.n_samples, len(schema.feature_names), TOO_LARGE)
    target = f"{len(schema.classes)} classes" if schema.classes else "a number"
    if event := schema.target_columns.event:
        target = (
            f"a time, with {counted(int(has_event(dataset.y).sum()), 'event')} in {quoted(event)}"
        )
    if exposure := schema.target_columns.exposure:
        target += f", in proportion to {quoted(exposure)}"
    cases = "" if dataset.counts is None else f" of {counted(int(dataset.counts.sum()), 'case')}"
    summary = (
        f"Read {counted(schema.n_samples, 'row')}{cases} from {name}: "
        f"{counted(len(schema.feature_names), 'feature')}, to predict "
        f"{quoted(schema.target_name)} ({target})."
    )
    notes = (summary, *schema.notes)
    if gaps := count_gaps(dataset.X):
        notes += (f"{counted(gaps, 'missing value')}: each fit uses its training rows' mean.",)
    return replace(dataset, schema=replace(schema, notes=notes, digest=digest))


def _with_test_file(dataset: Dataset, spec: TableOptions) -> Dataset:
    if not spec.test:
        return dataset
    with _blaming("dataset.test"):
        source, encoding = Source(spec.test, "dataset.test"), dataset.schema.encoding
        if source.digest() == dataset.schema.digest:
            raise InputError("It is the training file. Give rows that the model has not seen.")
        if source.is_svmlight != (encoding is None):
            raise InputError("Either both files are svmlight, or neither is.")
        if encoding is None:
            return with_svmlight_test(dataset, source)
        table = held_back.read_test_file(encoding, source, spec)
        return held_back.with_test_table(dataset, table, spec)


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the test set ({key}): {error}") from None


def _from_table(table: Table, spec: TableOptions, fold_column: str | None) -> Dataset:
    roles = find_roles(table, spec, fold_column)
    drop_repeated_headers(table)
    if spec.task == AUTO and (spec.event or spec.exposure):
        spec = replace(spec, task=REGRESSION)
    amounts = {*roles.numeric, *roles.amounts, roles.target if spec.task == REGRESSION else None}
    formats = recognise(table, spec, roles.labels, {at: NUMBER for at in amounts if at is not None})
    drop_non_data(table, declared=roles.categorical, refuse_doubtful=True)
    test = (
        None if roles.test is None else held_back.split_off(table, roles.test, str(spec.test_value))
    )
    taken_as_given = {*roles.amounts, *roles.labels, *roles.numeric, *roles.dropped}
    codes = {
        at: blank_missing_codes(table, at)
        for at in range(len(table.columns))
        if at not in taken_as_given
    }
    as_written = roles.target in roles.categorical
    drop_rows_without_target(table, roles.target, as_written)
    training = _encoded(table, spec, roles, formats, codes)
    if test is None:
        return training
    with _blaming("dataset.test_column"):
        return held_back.with_test_table(training, test, spec)


def _encoded(
    table: Table,
    spec: TableOptions,
    roles: Roles,
    formats: Formats,
    codes: Mapping[int, tuple[float, ...]],
) -> Dataset:
    """`codes` are the numbers that stand for a missing value, by column."""
    as_written = roles.target in roles.categorical
    columns, task = table.columns, CLASSIFICATION if as_written else spec.task
    y, classes = read_target(columns[roles.target], task, table.notes, as_written)
    unused = roles.reserved | roles.dropped
    candidates = {at: column for at, column in enumerate(columns) if at not in unused}
    inputs = choose_inputs(candidates, roles.categorical, roles.numeric, table.notes)
    for position, one in inputs.items():
        if isinstance(one, Number):
            inputs[position] = replace(one, missing=codes.get(position, ()))
    numbered = (len(columns), roles.target + 1) if spec.header is False else None
    encoding = Encoding(tuple(inputs.values()), formats, spec.missing, table.untidy_names, numbered)
    X = feature_matrix(encoding, [columns[position] for position in inputs])
    cautions, maybe_codes = _inspected(table, roles, inputs, y, CLASSIFICATION if classes else task)
    names = (
        None if at is None else columns[at].name
        for at in (roles.exposure, roles.offset, roles.event)
    )
    named = replace(TargetColumns(*names), event_label=spec.positive if spec.event else None)
    y = with_events(y, columns[roles.target], table, named)
    if roles.event is not None:
        require_an_event(y, columns[roles.event])
    schema = Schema(
        n_samples=len(y),
        feature_names=encoding.feature_names,
        target_name=columns[roles.target].name,
        classes=classes,
        notes=tuple(table.notes),
        encoding=encoding,
        cautions=tuple(cautions),
        maybe_codes=tuple(span.start for one, span in encoding.spans if one.name in maybe_codes),
        target_columns=named,
    )
    weights = None if roles.weight is None else weights_of(columns[roles.weight])
    ranks, ordered = (None, True) if roles.fold is None else ranks_of(columns[roles.fold])
    times, dropped = _times(table, roles), _dropped_cells(table, roles)
    return Dataset(
        schema,
        X,
        y,
        weights,
        ranks,
        ordered,
        table.lines,
        times,
        dropped=dropped,
        offsets=offsets_of(table, named),
        counts=counts_of(table, spec.count),
    )


def _inspected(
    table: Table, roles: Roles, inputs: dict[int, Input], y: Floats, task: str
) -> tuple[list[str], set[str]]:
    """The cautions, and the columns that may hold codes, unless the user says that they do not."""
    columns, given = table.columns, roles.numeric | roles.categorical
    parsed = [columns[at] for at in inputs if columns[at].parsed and at not in roles.categorical]
    cautions, maybe_codes = inspect(parsed, columns[roles.target], y, task)
    in_doubt = [columns[at] for at in inputs if at not in given]
    cautions += repeated_identifiers(in_doubt, is_grouped=roles.fold is not None)
    return cautions, set(maybe_codes) & {column.name for column in in_doubt}


def _times(table: Table, roles: Roles) -> dict[str, Time]:
    """Dropped columns too: a date that is no feature can still say which rows came first."""
    times = {}
    for position, column in enumerate(table.columns):
        if column.parsed and position not in roles.reserved:
            is_date, is_dropped = column.parsed.kind == DATE, position in roles.dropped
            if time := as_time(column.name, column.values, is_date, is_dropped):
                times[column.name] = time
    return times


def _dropped_cells(table: Table, roles: Roles) -> Floats | None:
    """As numbers, but for identifiers, which would tell any two rows apart."""
    columns = [table.columns[at] for at in sorted(roles.dropped - roles.reserved)]
    cells = [
        column.values if column.parsed else column.spellings[1]
        for column in columns
        if not is_identifier(column)
    ]
    return np.column_stack(cells).astype(float) if cells else None
