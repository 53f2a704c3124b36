"""Which columns of a table are features, and of what kind. Nothing here sees the target."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from regbench.data.encoding import Category, Date, Input, Number
from regbench.data.limits import MAX_LEVELS
from regbench.data.tables.levels import levels_of
from regbench.data.tables.options import COMMA
from regbench.data.tables.table import DATE, Column
from regbench.data.tables.words import MISSING, counted, level_key, listed, quoted
from regbench.errors import InputError

# The names that R, readr and pandas give to row numbers.
_INDEX = re.compile(
    r"|unnamed: \d+(\.\d+)?|row[._]?names?|\.\.\.1|__index_level_\d+__", re.IGNORECASE
)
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
        elif _is_index(column, may_be=position < 2 and not inputs and len(columns) > 1):
            choice = "row numbers or names" if column.name else "without a name"
        else:
            choice = _measure(column, remarks) if column.parsed else _category(column, remarks)
        if not isinstance(choice, str):
            inputs[position] = choice
        elif column.name or column.cells.null_count < len(column.cells):
            remarks[f"Left out, {choice}: {{}}."].append(column.name or f"column {position + 1}")
    if not inputs:
        left_out = " ".join(remark.format(listed(names)) for remark, names in remarks.items())
        raise InputError(f"No column is left to predict from. {left_out}".strip())
    _require_distinct_names(inputs.values())
    notes.extend(remark.format(listed(names)) for remark, names in remarks.items())
    return inputs


def _is_index(column: Column, may_be: bool) -> bool:
    if _INDEX.fullmatch(column.name):
        return True
    if not (may_be and column.parsed and column.name in _INDEX_OR_FEATURE):
        return False
    return _counts_rows(column)


def _counts_rows(column: Column) -> bool:
    """Whether the column numbers the rows from 0 or 1, in any order, perhaps with some gone."""
    assert column.parsed
    values = column.parsed.values
    if not (
        np.array_equal(values[:100], np.round(values[:100]))
        and 0 <= values.min() <= 1 + len(values) // 10
    ):
        return False
    return bool(values.max() <= 2 * len(values) and len(np.unique(values)) == len(values))


def _measure(column: Column, remarks: dict[str, list[str]]) -> Input | str:
    """A number or date input, or else why the column is left out."""
    parsed = column.parsed
    assert parsed
    if np.isnan(parsed.values).all() and not parsed.strays.any():
        return "empty"
    if parsed.kind == DATE:
        remarks["Dates, as days since 1970: {}."].append(column.name)
        return Date(column.name)
    if parsed.habit == COMMA:
        remarks["Read with a decimal comma: {}."].append(column.name)
    if parsed.unit == "%":
        remarks["Percentages, as fractions: {}."].append(column.name)
    if len(parsed.values) > _FEW_LEVELS and _counts_rows(column):
        remarks["Kept, though it seems to number the rows (see dataset.drop): {}."].append(
            column.name
        )
    return Number(column.name, parsed.unit)


def _category(column: Column, remarks: dict[str, list[str]], vouched: bool = False) -> Input | str:
    """A one-hot input, or else why the column is left out."""
    levels = levels_of(column)
    n, count = len(levels.codes), len(levels.labels)
    if count == 1:
        return "empty" if level_key(levels.labels[0]) in MISSING else "the same in every row"
    alone = int((np.bincount(levels.codes) == 1).sum())
    if not vouched and (alone == n or (count > _FEW_LEVELS and alone > n / 2)):
        return "as identifiers (dataset.categorical keeps them)"
    if count > MAX_LEVELS:
        raise InputError(
            f"Column {quoted(column.name)} has {counted(count, 'level')}, past the limit of "
            f"{MAX_LEVELS:,}. Merge the rare ones, or leave it out with dataset.drop."
        )
    remarks["One-hot encoded: {}."].append(column.name)
    if levels.merged:
        remarks["Labels that differ only in letter case are one level in {}."].append(column.name)
    return Category(column.name, levels.labels)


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
