"""Dates as people write them, turned into days since 1970."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache, partial
from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regbench.arrays import Floats
from regbench.data.tables.numbers import without_missing
from regbench.data.tables.options import DAY_FIRST, MONTH_FIRST
from regbench.data.tables.table import Mask, Parsed, read_distinct
from regbench.data.tables.words import MISSING, name_key
from regbench.schema import DATE

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_TIMESTAMP = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>.+?)"
    r"(?:(?:t|,? )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<utc>z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_UNAMBIGUOUS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?|[a-z]+)\2(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]+)[.,]?[- /]?{_YEAR}",
        rf"(?P<month>[a-z]+)\.?[- /](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- /]{_YEAR}",
        r"(?P<month>[a-z]+)\.?[- /](?P<year>\d{4})",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    )
]
_BY_ORDER = {
    DAY_FIRST: re.compile(rf"(?P<day>\d\d?)([-/])(?P<month>\d\d?)\2{_YEAR}"),
    MONTH_FIRST: re.compile(rf"(?P<month>\d\d?)([-/])(?P<day>\d\d?)\2{_YEAR}"),
}
_DAY = 86_400  # seconds
_LAST_SHORT_YEAR = 2029  # as spreadsheets read them: 29 is 2029, and 30 is 1930


def written_date(text: str) -> dict[str, float]:
    """The cell's time under each order of day and month that can read it."""
    if not (stamp := _TIMESTAMP.fullmatch(name_key(text))) or not (days := _days(stamp["day"])):
        return {}
    try:
        clock = _time_of_day(stamp)
    except ValueError:
        return {}
    return {order: datetime.combine(day, clock).timestamp() / _DAY for order, day in days.items()}


def _time_of_day(stamp: re.Match[str]) -> time:
    if not stamp["hour"]:
        return time(tzinfo=UTC)
    hour = int(stamp["hour"])
    if stamp["half"]:
        hour = hour % 12 + 12 * (stamp["half"] == "pm")
    return time.fromisoformat(f"{hour:02}{stamp['rest']}{stamp['offset'] or 'Z'}")


@lru_cache(maxsize=1 << 16)
def _days(text: str) -> dict[str, date]:
    days = {}
    for order, ordered in _BY_ORDER.items():
        found = next(
            filter(None, (form.fullmatch(text) for form in [*_UNAMBIGUOUS, ordered])), None
        )
        if found and (day := _day(found.groupdict())):
            days[order] = day
    return days


def _day(parts: dict[str, str]) -> date | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - year) % 100
    month = parts.get("month") or str(3 * int(parts["quarter"]) - 2)
    try:
        return date(year, _MONTH_NUMBERS.get(month) or int(month), int(parts.get("day", 1)))
    except ValueError:
        return None


def shown_order(cells: pa.ChunkedArray) -> str | None:
    """The order that the first unambiguous date shows: 31/01/2024 is one, and 01/02/2024 is not."""
    informative = pc.match_substring_regex(cells, r"^\s*\D*\d\d?[-/]\d\d?[-/]")
    for text in cells.filter(informative).unique().to_pylist():
        if len(readings := written_date(text)) == 1:
            return next(iter(readings))
    return None


def parse_dates(cells: pa.ChunkedArray, order: str | None) -> Parsed:
    """With no `order`, a date that the two orders read differently is invalid."""

    def read(text: str) -> float | None:
        if not (readings := written_date(text)):
            return nan if name_key(text) in MISSING else None
        if order:
            return readings.get(order)
        days, *others = set(readings.values())
        return None if others else days

    values, invalid = _iso(cells) or read_distinct(cells, read)
    return Parsed(DATE, values, invalid, partial(_explain, order), order)


def _iso(cells: pa.ChunkedArray) -> tuple[Floats, Mask] | None:
    """All the cells at once, if they are in ISO 8601, as programs write them."""
    cells = without_missing(cells)
    for zone in None, "UTC":
        with suppress(pa.ArrowInvalid):
            microseconds = cells.cast(pa.timestamp("us", zone)).cast(pa.int64())
            return np.asarray(microseconds) / 1e6 / _DAY, np.zeros(len(cells), dtype=bool)
    return None


def _explain(order: str | None, text: str) -> str:
    if not written_date(text):
        return "is not a date. Mend it, or give it as dataset.missing."
    if order:
        return f"does not fit dates in the order {order}. Mend it, or check dataset.date_order."
    return "could start with the day or the month. Say dataset.date_order=dmy, or mdy."
