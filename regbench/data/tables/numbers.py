"""Numbers as people write them: 1,234.5, 1.234,5, $12, (7), 15 %, 3 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regbench.arrays import Floats
from regbench.data.tables.options import COMMA, POINT
from regbench.data.tables.table import Mask, Parsed, read_distinct
from regbench.data.tables.words import MISSING, name_key
from regbench.schema import NUMBER

_CURRENCY = r"(?:us|[acr])?\$|[€£¥₹₩₽₺₪]|usd|eur|gbp|chf|jpy|cny|cad|aud|inr|rs\.?|kr\.?|zł"
_KNOWN_UNIT = re.compile(rf"|%|°[cf]?|({_CURRENCY}).*")
_WRITTEN = re.compile(
    rf"'?(?P<sign>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<inner_sign>[-+(]?)"
    r"(?P<digits>[.,]?\d[\d.,' ]*?|inf(?:inity)?$)(?P<exponent>e[-+]?\d{1,4})?(?P<minus>-)?"
    rf" ?(?P<unit>{_CURRENCY}|%|°[cf]?|[^\W\d_]+(?:[/.][^\W\d_]*)?[23]?)?(?P<close>\))?"
)
_DIGITS = {
    mark: re.compile(
        # Thousands, in threes or as India groups them, and then the decimals.
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
        rf"|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{own}](?P<decimals>\d*))?"
    )
    for mark, own, other in [(POINT, ".", ","), (COMMA, ",", ".")]
}
_DECIMAL_POINT = re.compile(r"\b0\.\d|\.(\d\d?|\d{4,})\b")
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "∞": "inf"})
_NO_GAPS = str.maketrans("", "", ".,' ")
_MISSING = pa.array(sorted(MISSING))


@dataclass(frozen=True)
class WrittenNumber:
    """One cell's number, under each decimal mark that can read it."""

    values: dict[str, float]
    unit: str

    def value(self, mark: str | None) -> float | None:
        if mark:
            return self.values.get(mark)
        return None if self.is_ambiguous else next(iter(self.values.values()))

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def written_number(text: str) -> WrittenNumber | None:
    found = _WRITTEN.fullmatch(name_key(unicodedata.normalize("NFKC", text)).translate(_SIGNS))
    if not found:
        return None
    signs = found["sign"] + found["inner_sign"] + (found["minus"] or "")
    if len(signs) > 1 or (signs == "(") != bool(found["close"]):
        return None
    unit = (found["currency"] or "") + (found["unit"] or "")
    if len(unit) > 2:
        unit = unit.removesuffix("s")  # 1 year, 2 years
    sign = "-" if signs in ("-", "(") else ""
    if found["digits"].startswith("inf"):
        return WrittenNumber(dict.fromkeys(_DIGITS, float(f"{sign}inf")), unit)
    # A spreadsheet shows 0.15 as 15%.
    exponent = int((found["exponent"] or "e0")[1:]) - 2 * (unit == "%")
    values = {}
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(found["digits"]):
            whole = parts["whole"].translate(_NO_GAPS)
            values[mark] = float(f"{sign}0{whole}.{parts['decimals'] or 0}e{exponent}")
    return WrittenNumber(values, unit) if values else None


def are_numbers(sample: Sequence[str]) -> list[bool]:
    """For each cell, whether it is a number. 12 kg is one, and 1st or 2 Medium is a label."""
    cells = {text: cell for text in set(sample) if (cell := written_number(text))}
    worded = {
        text: cell.unit for text, cell in cells.items() if not _KNOWN_UNIT.fullmatch(cell.unit)
    }
    # A unit goes with many numbers, and the word of a label with few.
    are_units = len(worded) > 3 * len(set(worded.values()))
    are_units &= not any(re.match(r"0\d", text) for text in worded)  # 007x is a code
    return [text in cells and (are_units or text not in worded) for text in sample]


def may_be_grouped(sample: Sequence[str]) -> bool:
    """Whether a mark in these cells could be for thousands, though none of them shows it.

    950 beside 12.500 is no way to write decimals: those are either all padded or all trimmed.
    """
    padded = any("." in text and text.rstrip().endswith("0") for text in sample)
    return "," in "".join(sample) or (padded and any("." not in text for text in sample))


def shown_mark(sample: Sequence[str]) -> str | None:
    """The decimal mark that these cells show: 0.5 and 1,234,567 show one, 7 and 1,234 do not."""
    marked = (written_number(text) for text in sample if "." in text or "," in text)
    informative = (cell for cell in marked if cell and len(cell.values) == 1)
    votes = Counter(mark for cell in islice(informative, 3) for mark in cell.values)
    return votes.most_common(1)[0][0] if votes else None


def usual_unit(sample: Sequence[str]) -> str:
    if are_plain(sample):
        return ""
    units = Counter(cell.unit for text in sample if (cell := written_number(text)))
    # A currency sign is often typed on some amounts only.
    signed = [unit for unit, _ in units.most_common() if re.fullmatch(_CURRENCY, unit)]
    return [*signed, *(unit for unit, _ in units.most_common(1)), ""][0]


def are_plain(sample: Sequence[str]) -> bool:
    """A quick test that the cells hold digits and signs alone, as nearly all number columns do."""
    try:
        np.array(sample, dtype=float)
    except ValueError:
        return False
    return "_" not in "".join(sample)


def are_plain_decimals(sample: Sequence[str]) -> bool:
    """As `are_plain`, with a point in some cell that cannot be for thousands."""
    return are_plain(sample) and _DECIMAL_POINT.search(" ".join(sample)) is not None


def parse_numbers(cells: pa.ChunkedArray, mark: str | None, unit: str = "") -> Parsed:
    """With no `mark`, a cell that the two marks read differently is invalid."""
    bare_allowed = not unit or re.fullmatch(_CURRENCY, unit) is not None
    values, invalid = [], []
    for chunk in cells.chunks:
        plain = _plain(chunk, mark) if bare_allowed else None
        is_invalid = np.zeros(len(chunk), dtype=bool)
        if plain is None:
            plain = _formatted(chunk, mark, unit)
            rest = np.isnan(plain)
            units = {unit, ""} if bare_allowed else {unit}
            plain[rest], is_invalid[rest] = _one_by_one(chunk.filter(rest), mark, units)
        values.append(plain)
        invalid.append(is_invalid)
    explain = partial(_explain, mark, unit)
    return Parsed(NUMBER, np.concatenate(values), np.concatenate(invalid), explain, mark, unit)


def without_missing(cells: pa.Array) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(trimmed), _MISSING), None, trimmed)


def _plain(cells: pa.Array, mark: str | None) -> Floats | None:
    """All the cells at once, if they are bare numbers."""
    if mark != POINT and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if mark == COMMA:
        cells = pc.replace_substring(cells, ",", ".")
    for prepare in (lambda cells: cells), without_missing:
        try:
            prepared = prepare(cells)
            return np.asarray(prepared.cast(pa.float64()))
        except pa.ArrowInvalid:
            continue
    return None


def _formatted(cells: pa.Array, mark: str | None, unit: str) -> Floats:
    """At once, the cells that a spreadsheet's usual formats show, such as $1,234.50. Others NaN."""
    if not mark:
        return np.full(len(cells), nan)
    own, other = (".", ",") if mark == POINT else (",", ".")
    digits = rf"(\d+|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{own}]\d+)?"
    literal = re.escape(unit)
    in_front = f"|{literal}{digits}" if re.fullmatch(_CURRENCY, unit) else ""
    fitting = pc.match_substring_regex(cells, f"^-?({digits} ?{literal}{in_front})$")
    bare = pc.if_else(fitting, cells, None)
    for old, new in (unit, ""), (" ", ""), (other, ""), (own, "."):
        bare = pc.replace_substring(bare, old, new) if old else bare
    if unit == "%":
        bare = pc.binary_join_element_wise(bare, "e-2", "")
    return np.array(bare.cast(pa.float64()))


def _one_by_one(cells: pa.Array, mark: str | None, units: set[str]) -> tuple[Floats, Mask]:
    def read(text: str) -> float | None:
        if not (cell := written_number(text)):
            return nan if name_key(text) in MISSING else None
        value = cell.value(mark)
        return value if cell.unit in units or value == 0 else None

    return read_distinct(cells, read)


def _explain(mark: str | None, unit: str, text: str) -> str:
    if not (cell := written_number(text)):
        return "is not a number. Mend it, or give it as dataset.missing."
    if cell.value(mark) is not None:
        usual = f"in {unit!r}" if unit else "without a unit"
        return f"stands among numbers {usual}. Mend it."
    if mark:
        return f"does not fit numbers with a decimal {mark}. Mend it, or check dataset.decimal."
    return (
        f"could be {cell.values[POINT]:g} or {cell.values[COMMA]:g}. "
        "Say dataset.decimal=point for the first, or dataset.decimal=comma for the second."
    )
