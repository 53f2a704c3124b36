"""Shortening the labels of one list, so that each keeps what tells it from the others."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from regbench.report.text import printable

# What is kept or dropped whole: a short remark in brackets, or else a word or number with the
# signs after it. A key stays with its value, and a negation with its word. A very long word comes
# in pieces.
_WORD = re.compile(
    r"\([^()]{1,16}\)[,;:]? ?"
    r"|(?:[^\W_]{1,12}=)?(?:no[nt]?[\W_])?-?(?:[^\W_]|(?<=\d)[.,](?=\d)|(?<=\de)-){1,14}(?:(?!-\d)[^\w(]|_){0,3}"
    r"|.",
    re.IGNORECASE,
)


def shortened_apart(labels: Sequence[str], width: int, among: Iterable[str] = ()) -> list[str]:
    """Printable labels, with words left out of those that are too long.

    Each keeps the word at which it parts from each other label, and from each of `among`, the
    names that are not shown. It is longer than `width` only where those words need the room.
    """
    texts = [printable(label) for label in labels]
    if all(len(text) <= width for text in texts):
        return texts
    everyone = {*texts, *map(printable, among)}
    words = {text: _WORD.findall(text) for text in texts}
    shared = Counter(word for split in words.values() for word in set(split))
    telling = {text: _telling(words[text], everyone) for text in words if len(text) > width}
    short = {text: text for text in words}
    short |= {text: _cut(words[text], telling[text], shared, width) for text in telling}
    # Labels that repeat a word can still look alike, and are then given in full.
    while alike := [text for text in short if text != short[text] and _is_taken(text, short)]:
        short |= {text: text for text in alike}
    return [short[text] for text in texts]


def _is_taken(text: str, short: dict[str, str]) -> bool:
    return list(short.values()).count(short[text]) > 1


def _telling(words: Sequence[str], everyone: Collection[str]) -> set[int]:
    """The positions of the words at which some other label stops agreeing."""
    places, start = {0}, ""
    for place, word in enumerate(words):
        start += word
        agreeing = [other for other in everyone if other.startswith(start)]
        if len(agreeing) < len(everyone):
            places.add(place)
        if place + 1 < len(words) and any(map(start.startswith, everyone)):  # another label ends
            places.add(place + 1)
        if len(everyone := agreeing) == 1:
            return places
    return places | {len(words) - 1}  # another label goes on from here


def _cut(words: Sequence[str], kept: set[int], shared: Counter[str], width: int) -> str:
    """Any room left goes to the last word and the neighbours of those kept, the rarest first."""
    while True:
        room = max(width, len(_joined(words, kept)))
        near = {len(words) - 1, *(place + step for place in kept for step in (-1, 1))} - kept
        fitting = [
            place
            for place in near
            if 0 <= place < len(words) and len(_joined(words, kept | {place})) <= room
        ]
        if not fitting:
            return _joined(words, kept)
        kept = kept | {min(fitting, key=lambda place: (shared[words[place]], place))}


def _joined(words: Sequence[str], kept: set[int]) -> str:
    return "".join(
        word if place in kept else "…" * (place - 1 in kept) for place, word in enumerate(words)
    )
