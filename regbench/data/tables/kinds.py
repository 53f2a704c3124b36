"""Which columns hold numbers, which dates and which text.

A column's kind is that of most of its cells. The other cells are invalid, and refused by name
if the column is used: one of them never turns numbers into categories.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regbench.data.tables import numbers
from regbench.data.tables.dates import parse_dates, shown_order, written_date
from regbench.data.tables.levels import mostly_unique
from regbench.data.tables.options import AUTO, POINT, ReadOptions
from regbench.data.tables.table import Column, Parsed, Table, cells_of
from regbench.data.tables.words import MISSING, is_number, name_key, words_in
from regbench.schema import DATE, NUMBER, Formats

# Cells sampled from a column: first a few, which settle plain numbers, and then more. Larger
# samples see rarer formats, and cost time in every column.
_QUICK_SAMPLE, _SAMPLE = 16, 300
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "postal", "phone", "no", "nr", "number", "ref"}
# Distinct words among digits. More make the column codes; up to this many are taken for typos.
_MOST_TYPOS = 20


@dataclass(frozen=True)
class _Profile:
    """What a sample of a column shows."""

    kind: str | None
    format: str | None = None
    unit: str = ""
    may_be_grouped: bool = False


def recognise(
    table: Table,
    options: ReadOptions,
    keep_text: Collection[int],
    known_kinds: Mapping[int, str] | None = None,
    learnt: Formats | None = None,
) -> Formats:
    """Parse the number and date columns in place, and return the table's formats.

    An ambiguous cell follows the user's option, else its column, else the other columns, else the
    formats `learnt` from the training table. Columns in `keep_text` keep their cells as written.
    """
    formats = _parse_columns(table, options, keep_text, known_kinds or {}, learnt or Formats())
    # Only now is the text gone: while any one column of it lives, it pins the pages of all.
    pa.default_memory_pool().release_unused()
    return formats


def _parse_columns(
    table: Table,
    options: ReadOptions,
    keep_text: Collection[int],
    known_kinds: Mapping[int, str],
    learnt: Formats,
) -> Formats:
    for position, column in enumerate(table.columns):
        table.columns[position] = _blanked(column, options.missing)
    profiles = [_profile(column, known_kinds.get(at)) for at, column in enumerate(table.columns)]
    # Beside commas as separators, a decimal comma is rare enough to need showing.
    usual_mark = POINT if table.separator == "," else learnt.decimal
    marks = {profile.format for profile in profiles if profile.kind == NUMBER} - {None}
    mark = _unanimous(marks) or (None if marks else usual_mark)
    order = (
        _unanimous(profile.format for profile in profiles if profile.kind == DATE)
        or learnt.date_order
    )
    for position, profile in enumerate(profiles):
        column = table.columns[position]
        is_open = position not in known_kinds and position not in keep_text
        if profile.kind == NUMBER and is_open and (why := _why_labels(column, profile, table)):
            table.columns[position] = replace(column, why_labels=why)
            continue
        if not column.is_text:
            values = np.asarray(column.cells.cast(pa.float64(), safe=False))
            parsed = Parsed(NUMBER, values, np.zeros(len(values), dtype=bool))
        elif profile.kind == NUMBER:
            # Semicolons suggest a decimal comma, and so that 1.234 may be thousands.
            in_doubt = profile.may_be_grouped or table.separator == ";"
            own = (
                _chosen(options.decimal) or profile.format or mark or (None if in_doubt else POINT)
            )
            parsed = numbers.parse_numbers(column.cells, own, profile.unit)
        elif profile.kind == DATE:
            parsed = parse_dates(
                column.cells, _chosen(options.date_order) or profile.format or order
            )
        else:
            continue
        table.columns[position] = _with_values(
            column, parsed, options.missing, position in keep_text
        )
    return Formats(_chosen(options.decimal) or mark, _chosen(options.date_order) or order)


def _why_labels(column: Column, profile: _Profile, table: Table) -> str:
    """Why a column of text that reads as numbers holds labels all the same, if it does.

    Labels that hardly repeat would be left out, so those that may be amounts stay numbers.
    """
    has_marks = bool(profile.format or profile.unit)
    if table.is_typed and column.name not in table.untyped:
        return "" if has_marks and mostly_unique(column) else "stored as text"
    if has_marks:
        return ""
    cells = pc.utf8_trim(column.cells, " '")
    padded = cells.filter(pc.and_(pc.starts_with(cells, "0"), pc.ascii_is_decimal(cells)))
    if np.count_nonzero(np.asarray(pc.binary_length(padded)) > 1) < 2:  # one 07 is a slip
        return ""
    are_digits = pc.all(pc.ascii_is_decimal(numbers.without_missing(cells))).as_py()
    may_be_amounts = mostly_unique(column) and not _CODE_WORDS & set(words_in(column.name))
    return "codes with leading zeros" if are_digits and not may_be_amounts else ""


def _chosen(option: str) -> str | None:
    return None if option == AUTO else option


def _unanimous(formats: Iterable[str | None]) -> str | None:
    shown = set(formats) - {None}
    return shown.pop() if len(shown) == 1 else None


def _blanked(column: Column, missing: Sequence[str]) -> Column:
    if not (missing and column.is_text):
        return column
    spelled = pc.utf8_lower(pc.utf8_trim_whitespace(column.cells))
    blank = pc.is_in(spelled, pa.array([text.strip().lower() for text in missing]))
    return replace(column, cells=pc.if_else(blank, None, column.cells))


def _with_values(column: Column, parsed: Parsed, missing: Sequence[str], keep_text: bool) -> Column:
    if codes := [float(key) for key in map(name_key, missing) if is_number(key)]:
        is_code = np.isin(parsed.values, codes)
        parsed = replace(parsed, values=np.where(is_code, np.nan, parsed.values))
    # Dropping the text halves the memory that a large table needs.
    drops_text = parsed.kind == NUMBER and not (keep_text or parsed.invalid.any())
    shares = drops_text or pa.types.is_float64(column.cells.type)
    return replace(column, parsed=parsed, cells=cells_of(parsed.values) if shares else column.cells)


def _profile(column: Column, known_kind: str | None) -> _Profile:
    if not column.is_text:
        return _Profile(None)
    # Most columns are plain in a small sample, which matters when there are thousands of them.
    quick_sample = _evenly_spaced(column.cells, _QUICK_SAMPLE)
    if len(quick_sample) == _QUICK_SAMPLE and numbers.are_plain_decimals(quick_sample):
        return _Profile(NUMBER, POINT)
    sample = _sample(column.cells)
    kind = known_kind or _kind(sample)
    if kind == NUMBER:
        mark, unit = numbers.shown_mark(sample), numbers.usual_unit(sample)
        return _Profile(NUMBER, mark, unit, not mark and numbers.may_be_grouped(sample))
    return _Profile(DATE, shown_order(column.cells)) if kind == DATE else _Profile(None)


def _kind(sample: list[str]) -> str | None:
    if not sample:
        return None
    if numbers.are_plain(sample) or _readable_cells_decide(sample, numbers.are_numbers(sample)):
        return NUMBER
    dated = {text: bool(written_date(text)) for text in set(sample)}
    return DATE if _readable_cells_decide(sample, map(dated.get, sample)) else None


def _sample(cells: pa.ChunkedArray) -> list[str]:
    sample = _evenly_spaced(cells, _SAMPLE)
    if len(cells) > _SAMPLE > 2 * len(sample):  # mostly missing
        return _evenly_spaced(numbers.without_missing(cells).drop_null(), _SAMPLE)
    return sample


def _evenly_spaced(cells: pa.ChunkedArray, count: int) -> list[str]:
    """Cells from all through the column, but for those that are missing."""
    count = min(count, len(cells))
    rows = [at * len(cells) // count for at in range(count)]
    if cells.num_chunks == 1 and count > _QUICK_SAMPLE:
        texts = cells.take(rows).to_pylist()
    else:  # `take` is slow to start, and would copy the chunks into one
        texts = [cells[row].as_py() for row in rows]
    return [text for text in texts if text and text.strip().lower() not in MISSING]


def _readable_cells_decide(sample: list[str], readings: Iterable[object]) -> bool:
    """Whether the cells that could be read set the column's kind."""
    read: list[str] = []
    unread: list[str] = []
    for text, reading in zip(sample, readings, strict=True):
        (read if reading else unread).append(text)
    worded = {text for text in unread if any(map(str.isalpha, text))}
    if len(worded) > _MOST_TYPOS and all(text.strip().isalnum() for text in read):
        return False  # codes, of which some happen to be all digits
    # "not measured" may fill most rows of a number column, but it is only one value.
    return len(read) >= len(unread) or len(set(read)) > max(2 * len(set(unread)), 4)
