"""Which columns of a table are features, and of what kind. Nothing here sees the target."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow.compute as pc

from regbench.data.encoding import Category, Date, Input, Number
from regbench.data.limits import MAX_LEVELS
from regbench.data.tables.levels import levels_of
from regbench.data.tables.options import COMMA, DATE
from regbench.data.tables.table import Column
from regbench.data.tables.words import MISSING, counted, level_key, listed, quoted
from regbench.errors import InputError

# The names that R, readr and pandas give to row numbers.
_INDEX = re.compile(r"unnamed: \d+(\.\d+)?|row[._]?names?|\.\.\.1|__index_level_\d+__", re.I)
_INDEX_OR_FEATURE = ("X", "X.1", "index", "level_0")
_FEW_LEVELS = 20


def choose_inputs(
    columns: Mapping[int, Column], categorical: Collection[int], notes: list[str]
) -> dict[int, Input]:
    """An input for each column that is a feature, by position. Decisions go into `notes`."""
    inputs: dict[int, Input] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for position, column in columns.items():
        if position in categorical:
            choice = _category(column, remarks, vouched=True)
        elif not column.name:
            choice = _unnamed(column, position, leads=not inputs)
        elif _is_index(column, columns.values(), leads=position < 2 and not inputs):
            choice = "as an index"
        else:
            choice = _measure(column, remarks) if column.parsed else _category(column, remarks)
        if not isinstance(choice, str):
            inputs[position] = choice
        elif column.name:
            remarks[f"Left out, {choice}: {{}}."].append(column.name)
        elif column.cells.null_count < len(column.cells):
            notes.append(f"Left out column {position + 1}, which has no name.")
    if not inputs:
        left_out = " ".join(remark.format(listed(names)) for remark, names in remarks.items())
        raise InputError(f"No column is left to predict from. {left_out}".strip())
    _require_distinct_names(inputs.values())
    notes.extend(remark.format(listed(names)) for remark, names in remarks.items())
    return inputs


def _unnamed(column: Column, position: int, leads: bool) -> str:
    """An index or a side note is left out. Other numbers may have slipped out of their column."""
    if column.parsed and not leads and not _counts_rows(column):
        line = column.lines[np.isfinite(column.parsed.values).argmax()]
        raise InputError(
            f"Column {position + 1} has no name, but it has a value on line {line}. "
            "Name the column or delete it, and check that no cell holds an unquoted separator."
        )
    return "without a name"


def _is_index(column: Column, columns: Collection[Column], leads: bool) -> bool:
    if _INDEX.fullmatch(column.name):
        return True
    if not (leads and column.name in _INDEX_OR_FEATURE and len(columns) > 1):
        return False
    is_a_variable = column.name == "X" and sum(len(other.name) == 1 for other in columns) > 1
    return not is_a_variable and _counts_rows(column)


def _counts_rows(column: Column) -> bool:
    """Whether the column numbers the rows from 0 or 1, in any order, perhaps with some gone."""
    if not column.parsed:
        return False
    values, n = column.parsed.values, len(column.lines)
    return bool(
        0 <= values.min() <= 1 + n // 10
        and n - 1 <= values.max() <= 2 * n
        and (values % 1 == 0).all()
        and len(np.unique(values)) == n
    )


def _measure(column: Column, remarks: dict[str, list[str]]) -> Input | str:
    """A number or date input, or else why the column is left out."""
    parsed = column.parsed
    assert parsed
    column.refuse_strays("Or name the column in dataset.categorical or dataset.drop.")
    if np.isnan(parsed.values).all():
        return "empty"
    if parsed.kind == DATE:
        remarks["Dates, as days since 1970: {}."].append(column.name)
        return Date(column.name)
    if parsed.habit == COMMA:
        remarks["Read with a decimal comma: {}."].append(column.name)
    if parsed.unit:
        unit = "% (as fractions)" if parsed.unit == "%" else parsed.unit
        remarks[f"Read as numbers in {unit}: {{}}."].append(column.name)
    if len(parsed.values) > _FEW_LEVELS and _counts_rows(column):
        remarks["Kept, but may only number the rows (see dataset.drop): {}."].append(column.name)
    return Number(column.name, parsed.unit)


def _category(column: Column, remarks: dict[str, list[str]], vouched: bool = False) -> Input | str:
    """A one-hot input, or else why the column is left out."""
    if not vouched and _are_identifiers(column):
        return "as identifiers (dataset.categorical keeps them)"
    levels = levels_of(column)
    count = len(levels.labels)
    if count == 1:
        return "empty" if level_key(levels.labels[0]) in MISSING else "the same in every row"
    if count > MAX_LEVELS:
        raise InputError(
            f"Column {quoted(column.name)} has {counted(count, 'level')}, past the limit of "
            f"{MAX_LEVELS:,}. Merge the rare ones, or leave it out with dataset.drop."
        )
    remarks["One-hot encoded: {}."].append(column.name)
    if levels.merged:
        remarks["Labels that differ only in letter case are one level in {}."].append(column.name)
    return Category(column.name, levels.labels)


def _are_identifiers(column: Column) -> bool:
    """Whether every label stands in one row only or, among many labels, most rows' do."""
    labels = pc.utf8_lower(pc.utf8_trim_whitespace(column.cells))
    counts = np.asarray(pc.value_counts(labels).field("counts"))
    alone, n = int((counts == 1).sum()), len(labels)
    return alone == n or (len(counts) > _FEW_LEVELS and alone > n / 2)


def _require_distinct_names(inputs: Collection[Input]) -> None:
    for names in (
        [source.name for source in inputs],
        [name for source in inputs for name in source.feature_names],
    ):
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{count} columns are named {quoted(name)}. Rename all but one, "
                "or leave them out with dataset.drop."
            )
