"""Numbers as people read them, and users' text kept as text."""

import math
import re
from collections.abc import Sequence

from regbench.metrics import Metric

# Control characters, line separators, the marks that reorder text, and undecodable bytes.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with anything that could steer a terminal written as its escape."""
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, width: int) -> str:
    """Printable text cut in the middle. For one of a list, see `labels.shortened_apart`."""
    text = printable(text)
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[-tail:]}"


def number(value: float, digits: int = 4) -> str:
    """Significant digits, with an exponent only for the very large and the very small."""
    if 10**digits <= abs(value) + 0.5 < 1e7:
        return f"{value:,.0f}"
    return _short_exponent(f"{value + 0.0:,.{digits}g}")  # + 0.0 turns -0.0 to 0.0


def scientific(value: float, digits: int) -> str:
    return _short_exponent(f"{value + 0.0:.{digits - 1}e}")


def trimmed(text: str) -> str:
    """Without the zeros that end a number before its exponent."""
    return re.sub(r"\.?0+e", "e", text)


def _short_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0?", r"e\1", text)


def nines(value: float) -> int:
    """How many digits it takes before a number just below 1 can be told from 1."""
    return -math.ceil(math.log10(1 - value)) if 0.9 < value < 1 else 0


def typeable(value: float) -> str:
    """A setting as it would be typed: six digits of the value and, near 1, of what it lacks."""
    return _short_exponent(f"{value:.{min(6 + nines(value), 16)}g}")


def with_error(value: float, error: float) -> str:
    """`value ± error`, both to the error's second digit."""
    if not math.isfinite(value):
        return "not finite"
    if not 0 < error < math.inf:
        return number(value)
    decimals = 1 - math.floor(math.log10(error))
    if decimals > 5 or abs(value) >= 1e7:
        return trimmed(f"{scientific(value, 4)} ± {scientific(error, 2)}")
    return f"{value:,.{max(decimals, 0)}f} ± {error:,.{max(decimals, 0)}f}"


def percent(share: float) -> str:
    return "over 99%" if 0.99 < share <= 1 else f"{number(100 * share, 2)}%"


def lead_in_words(metric: Metric, lead: float, other_error: float) -> str:
    """An error by its share, and a score such as the AUC by its difference."""
    return f"{number(lead, 2)} above" if metric.is_gain else f"{percent(lead / other_error)} below"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{number(seconds * 1000, 2)} ms"
    return f"{number(seconds, 2)} s"


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the F1 in "recovery (F1)" alone."""
    return text[:1].upper() + text[1:]


def span(ordered: Sequence[str]) -> str:
    """`a to z`, or `a` alone where the two ends are the same."""
    return " to ".join(dict.fromkeys((ordered[0], ordered[-1])))


def method_in_words(label: str) -> str:
    """`none` does for a row of a table, but "none wins" would mislead."""
    return re.sub(r"^none\b", "unpenalized", label)


def natural_order(text: str) -> list[tuple[str, float]]:
    """A sort key that puts `n=20` before `n=100`."""
    return [(words, float(digits or 0)) for words, digits in re.findall(r"(\D*)(\d*\.?\d*)", text)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    """`a`, `a and b`, `a, b and c`, or `a, b and 7 others`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
