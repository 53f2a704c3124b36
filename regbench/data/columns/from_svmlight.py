"""An svmlight file → Dataset."""

import numpy as np

from regbench.data.columns.held_back import with_test_rows
from regbench.data.columns.options import TableOptions
from regbench.data.columns.svmlight_rows import SvmlightLayout, label_table, svmlight_rows
from regbench.data.columns.target import drop_rows_without_target, read_target
from regbench.data.dataset import Dataset
from regbench.data.tables.source import Source
from regbench.data.tables.svmlight import feature_name, read_svmlight
from regbench.data.tables.words import name_key, quoted
from regbench.errors import InputError
from regbench.schema import Schema


def from_svmlight(source: Source, spec: TableOptions, fold_column: str | None) -> Dataset:
    if spec.weight or spec.categorical or spec.numeric or spec.missing or spec.test_column:
        raise InputError(
            "An svmlight file has no named columns. Leave out dataset.weight, "
            "dataset.categorical, dataset.numeric, dataset.missing and dataset.test_column."
        )
    for role in "count", "exposure", "offset", "event":
        if getattr(spec, role):
            raise InputError(f"An svmlight file has no named columns. Leave out dataset.{role}.")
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
    table = label_table(spec.target or "label", pairs.labels)
    drop_rows_without_target(table, 0, as_written=False)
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


def with_svmlight_test(training: Dataset, source: Source) -> Dataset:
    schema = training.schema
    layout = SvmlightLayout(schema.feature_names, schema.index_range, training.X.mean(axis=0))
    return with_test_rows(
        training, *svmlight_rows(layout, source, None, schema.target_name), TableOptions()
    )
