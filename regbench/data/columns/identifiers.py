"""Columns that only tell rows apart. In a sorted table they would leak the target."""

import re
from collections.abc import Collection

import numpy as np

from regbench.data.tables.levels import mostly_unique
from regbench.data.tables.table import Column
from regbench.data.tables.words import words_in
from regbench.schema import NUMBER

# The names that R, readr and pandas give to row numbers.
_INDEX = re.compile(r"unnamed: \d+(\.\d+)?|row[._]?names?|\.\.\.1|__index_level_\d+__", re.I)
_INDEX_OR_FEATURE = ("X", "X.1", "index", "level_0")
_ID_WORDS = {"id", "uid", "uuid", "pid", "identifier"}
_NUMBERED = (
    "account|applicant|booking|case|claim|client|contract|customer|employee|invoice|item|loan|member"
    "|obs|observation|order|participant|passenger|patient|person|policy|product|record|respondent"
    "|row|sample|serial|student|subject|ticket|transaction|user"
)
# Number, index and code also end the names of quantities: atomic number, price index.
_ID_NAME = re.compile(rf"({_NUMBERED}) ?(id|no|nr|num|number|#|key|code|index)")
_BARE_NAME = re.compile(rf"{_NUMBERED}|no|nr|#|key|index|idx")


def has_identifier_name(name: str) -> bool:
    words = words_in(name)
    return bool(_ID_WORDS & {*words[:1], *words[-1:]} or _ID_NAME.fullmatch(" ".join(words)))


def is_index(column: Column, columns: Collection[Column], is_first: bool) -> bool:
    if column.is_index or _INDEX.fullmatch(column.name):
        return True
    if not (is_first and column.name in _INDEX_OR_FEATURE and len(columns) > 1):
        return False
    is_a_variable = column.name == "X" and sum(len(other.name) == 1 for other in columns) > 1
    return not is_a_variable and counts_rows(column)


def counts_rows(column: Column) -> bool:
    """Whether the column numbers the rows from 0 or 1, in any order, perhaps with some gone."""
    if not column.parsed:
        return False
    values, n = column.values, len(column.lines)
    return bool(
        0 <= values.min() <= 1 + n // 10
        and n - 1 <= values.max() <= 2 * n
        and (values % 1 == 0).all()
        and len(column.distinct_values()[0]) == n
    )


def are_number_identifiers(column: Column) -> bool:
    """Whole numbers under an id's name. A bare noun, such as order, needs serial numbers."""
    is_named = has_identifier_name(column.name)
    if not (is_named or _BARE_NAME.fullmatch(" ".join(words_in(column.name)))):
        return False
    values, counts = column.distinct_values()
    is_plain = column.parsed and column.parsed.kind == NUMBER and not column.parsed.unit
    if not (is_plain and len(values) > 1 and values[0] >= 0 and (values % 1 == 0).all()):
        return False
    return (
        mostly_unique(column)
        if is_named
        else bool(np.ptp(values) < 2 * len(values) and counts.max() == 1)
    )


def is_identifier(column: Column) -> bool:
    if not column.parsed:
        return mostly_unique(column)
    return column.is_index or counts_rows(column) or are_number_identifiers(column)
