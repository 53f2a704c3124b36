"""Which columns of a table are features, and of what kind. Nothing here sees the target."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from regbench.data.columns.identifiers import are_number_identifiers, counts_rows, is_index
from regbench.data.limits import MAX_LEVELS
from regbench.data.tables.levels import levels_of, mostly_unique
from regbench.data.tables.options import COMMA
from regbench.data.tables.table import Column
from regbench.data.tables.words import MISSING, counted, level_key, listed, quoted
from regbench.errors import InputError
from regbench.schema import DATE, Category, Date, Input, Number

_FEW_ROWS = 20  # up to this many may be numbered 1, 2, 3 by design, and get no note


def choose_inputs(
    columns: Mapping[int, Column],
    categorical: Collection[int],
    numeric: Collection[int],
    notes: list[str],
) -> dict[int, Input]:
    """An input for each column that is a feature, by position. Decisions go into `notes`."""
    inputs: dict[int, Input] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for position, column in columns.items():
        if position in categorical:
            choice = _category(column, remarks, declared=True)
        elif position in numeric:
            choice = _number_or_date(column, remarks, declared=True)
        elif not column.name:
            choice = _unnamed(column, position, is_first=not inputs)
        elif is_index(column, columns.values(), is_first=position < 2 and not inputs):
            choice = "as an index"
        else:
            choice = (
                _number_or_date(column, remarks) if column.parsed else _category(column, remarks)
            )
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


def _unnamed(column: Column, position: int, is_first: bool) -> str:
    """An index or a side note is left out. Other numbers may have slipped out of their column."""
    if column.parsed and not is_first and not counts_rows(column):
        line = column.lines[np.isfinite(column.parsed.values).argmax()]
        raise InputError(
            f"Column {position + 1} has no name, but it has a value on line {line}. "
            "Name the column or delete it, and check that no cell holds an unquoted separator."
        )
    return "without a name"


def _number_or_date(
    column: Column, remarks: dict[str, list[str]], declared: bool = False
) -> Input | str:
    """A number or date input, or else why the column is left out."""
    parsed = column.parsed
    assert parsed
    if not declared and are_number_identifiers(column):
        return "as identifiers (dataset.numeric keeps them)"
    remedy = (
        "take the column out of dataset.numeric"
        if declared
        else "name the column in dataset.categorical or dataset.drop"
    )
    column.refuse_invalid(f"Or {remedy}.")
    if np.isnan(parsed.values).all():
        return "empty"
    if parsed.kind == DATE:
        remarks["Dates, as days since 1970: {}."].append(column.name)
        return Date(column.name)
    if parsed.format == COMMA:
        remarks["Read with a decimal comma: {}."].append(column.name)
    if parsed.unit:
        unit = "% (as fractions)" if parsed.unit == "%" else parsed.unit
        remarks[f"Read as numbers in {unit}: {{}}."].append(column.name)
    if not declared and len(parsed.values) > _FEW_ROWS and counts_rows(column):
        remarks["Kept, but may only number the rows (see dataset.drop): {}."].append(column.name)
    return Number(column.name, parsed.unit)


def _category(column: Column, remarks: dict[str, list[str]], declared: bool = False) -> Input | str:
    """A one-hot input, or else why the column is left out."""
    if not declared and mostly_unique(column):
        if column.why_labels:
            return f"as identifiers, being {column.why_labels} (dataset.numeric keeps them)"
        return "as identifiers (dataset.categorical keeps them)"
    levels = levels_of(column, as_written=declared)
    count = len(levels.labels)
    for remark in levels.remarks:
        remarks[remark].append(column.name)
    if count == 1:
        return "empty" if level_key(levels.labels[0]) in MISSING else "the same in every row"
    if count > MAX_LEVELS:
        raise InputError(
            f"Column {quoted(column.name)} has {counted(count, 'level')}, past the limit of "
            f"{MAX_LEVELS:,}. Merge the rare ones, or leave it out with dataset.drop."
        )
    remarks["One-hot encoded: {}."].append(column.name)
    if column.why_labels:
        remark = (
            f"Read as labels, being {column.why_labels} (dataset.numeric makes them amounts): {{}}."
        )
        remarks[remark].append(column.name)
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
