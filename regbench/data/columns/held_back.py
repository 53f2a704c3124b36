"""Rows that take no part in fitting or tuning. Even their levels are unknown to the encoding."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
lazy from pandas import DataFrame

from regbench.arrays import Matrix
from regbench.data.columns import matching
from regbench.data.columns.encode import feature_matrix, level_codes
from regbench.data.columns.options import TableOptions
from regbench.data.columns.target import known_targets
from regbench.data.columns.target_columns import counts_of, offsets_of, with_events
from regbench.data.dataset import Dataset, TestSet
from regbench.data.tables.dates import parse_dates
from regbench.data.tables.frames import frame_table
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.source import Source
from regbench.data.tables.table import Names, Table
from regbench.data.tables.values import weights_of
from regbench.data.tables.words import counted, listed, quoted, tidy
from regbench.errors import InputError
from regbench.features.missing import observed_means
from regbench.schema import DATE, Category, Encoding


def split_off(table: Table, position: int, value: str) -> Table:
    """Take the rows with this value out of the table, and return them."""
    column = table.columns[position]
    is_test = level_codes(Category(column.name, (tidy(value),)), column) == 0
    if column.parsed and column.parsed.kind == DATE:
        is_test |= (
            column.values == parse_dates(pa.chunked_array([[value]]), column.parsed.format).values
        )
    if not is_test.any():
        raise InputError(
            f"No row has {quoted(value)} in {quoted(column.name)} "
            f"(dataset.test_value). The rows have {listed(sorted(set(column.spellings[0])))}."
        )
    if is_test.all():
        raise InputError(
            f"Every row has {quoted(value)} in {quoted(column.name)}, which leaves none to train "
            "on. Check dataset.test_column."
        )
    test = replace(table, columns=list(table.columns), notes=[])
    test.keep_rows(is_test)
    table.keep_rows(~is_test)
    return test


def read_test_file(encoding: Encoding, source: Source, spec: TableOptions) -> Table:
    options = replace(spec, sheet=spec.sheet if source.is_workbook else None)
    table = matching.table_like(encoding, source, options)
    matching.parse_like(encoding, table, options, Names(table).matches(str(spec.target)))
    matching.drop_totals(encoding, table)
    return table


def read_test_frame(encoding: Encoding, frame: DataFrame, training: Dataset) -> Table:
    table = frame_table(frame)
    means = observed_means(training.X, np.ones(len(training.y)))
    matching.restore_lost_levels(encoding, table, means)
    matching.parse_like(encoding, table, ReadOptions())
    return table


def with_test_table(training: Dataset, table: Table, spec: TableOptions) -> Dataset:
    encoding = training.schema.encoding
    assert encoding
    X = feature_matrix(encoding, columns := matching.input_columns(encoding, table))
    for source, column in zip(encoding.inputs, columns, strict=True):
        if isinstance(source, Category):
            table.notes += matching.new_level_notes(column, level_codes(source, column) < 0)
    return with_test_rows(training, X, table, spec)


def with_test_rows(training: Dataset, X: Matrix, table: Table, spec: TableOptions) -> Dataset:
    """The table has the targets of the rows of X, and perhaps their weights."""
    schema, names = training.schema, Names(table)
    target = table.columns[names.one(schema.target_name, "dataset.target")]
    y = known_targets(target, schema.classes, is_against_rest=False)
    if np.isnan(y).all():
        raise InputError(
            f"No row has a {quoted(target.name)}, so none can be scored. To predict them, use "
            "regbench predict."
        )
    y, is_known = with_events(y, target, table, schema.target_columns), ~np.isnan(y)
    known = replace(table, columns=list(table.columns))
    known.keep_rows(is_known)
    weights, offsets = is_known.astype(float), offsets_of(known, schema.target_columns)
    if spec.weight:
        weights[is_known] = weights_of(known.columns[names.one(spec.weight, "dataset.weight")])
    if (counts := counts_of(known, spec.count)) is not None:
        weights[is_known] *= counts
    if not len(rows := np.flatnonzero(weights)):
        raise InputError("The test rows' weights are all zero. Give some of them weight.")
    note = (
        f"The test set has {counted(len(rows), 'more row')}, on which nothing is fitted or tuned."
    )
    if lacking := int(np.isnan(y).sum()):
        note += f" Dropped {lacking:,} with no {quoted(target.name)}."
    notes = (*schema.notes, note, *(f"Test set: {one}" for one in table.notes))
    test = TestSet(
        X[rows],
        y[rows],
        weights[rows],
        table.lines[rows],
        None if offsets is None else offsets[weights[is_known] > 0],
    )
    return replace(training, schema=replace(schema, notes=notes), test=test)
