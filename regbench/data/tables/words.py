"""When two names or labels are the same, and how messages quote them."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Context, Decimal

# In number and date columns. In a text column these are levels like any other.
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "?", "??", "\\n", "<na>", "na", "n/a"}
    | {"n.a.", "n.a", "nan", "-nan", "nat", "nil", "none", "null", "(null)", "missing", "unknown"}
    | {"#n/a", "#na", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)

_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_GAP = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_NUMBER = re.compile(r"[+-]?\d{1,50}(\.\d{0,50})?(e[+-]\d{1,3})?", re.ASCII)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")
_EXACT = Context(prec=100)


def tidy(text: str) -> str:
    """The text as it looks: one line, single spaces, accents composed."""
    if text.isascii() and text.isprintable():  # the same, only quicker
        return " ".join(text.split())
    return _GAP.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text))).strip()


def name_key(text: str) -> str:
    """Equal for texts that differ only in spaces and letter case."""
    return tidy(text).casefold()


def words_in(name: str) -> list[str]:
    """In lower case, from `patient_id`, `PatientID` or `patient id` alike."""
    return [word.lower() for word in _WORD.findall(name)]


def level_key(text: str) -> str:
    """As `name_key`, and equal for 7, 07 and 7.0, which other programs turn into each other."""
    key = name_key(text)
    return format(_EXACT.plus(Decimal(key)).normalize(_EXACT), "f") if is_number(key) else key


def is_number(key: str) -> bool:
    return _NUMBER.fullmatch(key) is not None


def level_order(key: str) -> tuple[bool, Decimal, str]:
    """Numbers by value, then text."""
    return (False, Decimal(key), "") if is_number(key) else (True, Decimal(0), key)


def quoted(text: str) -> str:
    text = tidy(text)
    return repr(text if len(text) <= 40 else f"{text[:39]}…")


def listed(texts: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def on_lines(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:5])) + (", …" if len(lines) > 5 else "")
    return f"line{'' if len(lines) == 1 else 's'} {shown}"
