"""Faults in what the user asked for, as opposed to faults in regbench."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, in one or two lines."""


class UnsupportedError(InputError):
    """Parts that cannot work together. A single run is refused; a sweep skips the job."""


def nearest_hint(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known word, or else the first few."""
    by_lower_case = {name.lower(): name for name in known}
    if matches := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[matches[0]]!r}?"
    names = list(by_lower_case.values())
    return f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else '.'}"


def require_choice(key: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise InputError(f"Unknown {key} {value!r}. {nearest_hint(str(value), known)}")
