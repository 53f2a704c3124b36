"""Columns that only tell rows apart. In a sorted table they would give the target away."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from regbench.data.tables.options import NUMBER
from regbench.data.tables.table import Column

_FEW_LEVELS = 20
# The names that R, readr and pandas give to row numbers.
_INDEX = re.compile(r"unnamed: \d+(\.\d+)?|row[._]?names?|\.\.\.1|__index_level_\d+__", re.I)
_INDEX_OR_FEATURE = ("X", "X.1", "index", "level_0")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")
_ID_WORDS = {"id", "uid", "uuid", "pid", "identifier"}
# These end the names of ids, but also those of quantities: atomic number, price index, amount paid.
_DOUBTFUL_ENDING = re.compile(
    r".*id|no|nr|num|number|#|key|code|index|idx|serial|order|row|obs|record"
    r"|case|subject|patient|participant|sample"
)


def words_in(name: str) -> list[str]:
    """In lower case, from `patient_id`, `PatientID` or `patient id` alike."""
    return [word.lower() for word in _WORD.findall(name)]


def has_identifier_name(name: str) -> bool:
    words = words_in(name)
    return bool(_ID_WORDS & {*words[:1], *words[-1:]})


def is_index(column: Column, columns: Collection[Column], leads: bool) -> bool:
    if column.is_index or _INDEX.fullmatch(column.name):
        return True
    if not (leads and column.name in _INDEX_OR_FEATURE and len(columns) > 1):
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


def are_text_identifiers(column: Column) -> bool:
    labels = pc.utf8_lower(pc.utf8_trim_whitespace(column.cells.cast("string")))
    return _mostly_stand_alone(np.asarray(pc.value_counts(labels).field("counts")))


def are_number_identifiers(column: Column) -> bool:
    """Whole numbers under an id's name. A doubtful name needs serial numbers as well."""
    words, is_named = words_in(column.name), has_identifier_name(column.name)
    if not (is_named or (words and _DOUBTFUL_ENDING.fullmatch(words[-1]))):
        return False
    values, counts = column.distinct_values()
    is_plain = column.parsed and column.parsed.kind == NUMBER and not column.parsed.unit
    if not (is_plain and len(values) > 1 and values[0] >= 0 and (values % 1 == 0).all()):
        return False
    if is_named:
        return _mostly_stand_alone(counts)
    is_a_run = np.ptp(values) < 2 * len(values)
    has_one_width = len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}") >= 5
    is_serial = is_a_run or (has_one_width and not words[-1].endswith("id"))
    return bool(is_serial and counts.max() == 1)


def _mostly_stand_alone(counts: np.ndarray) -> bool:
    """Whether every value stands in one row only or, among many values, most rows' do."""
    alone, n = (counts == 1).sum(), counts.sum()
    return bool(alone == n or (len(counts) > _FEW_LEVELS and alone > n / 2))
