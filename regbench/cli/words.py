"""The `key=value` words of the commands that read a store: compare, ui and predict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from regbench.errors import InputError, nearest_hint
from regbench.tracking.address import Tracking

if TYPE_CHECKING:
    from regbench.tracking.store import Store


def parse_words(args: Sequence[str], keys: Iterable[str]) -> dict[str, str]:
    """Each value as typed. The two `tracking.*` keys are always allowed."""
    known = [*keys, "tracking.uri", "tracking.experiment"]
    words = {}
    for word in args:
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"Expected key=value, not {word!r}. The keys are {', '.join(known)}.")
        if key not in known:
            raise InputError(f"Unknown key {key!r}. {key_hint(key, known)}")
        words[key] = value
    return words


def key_hint(key: str, known: Sequence[str]) -> str:
    """Offer the nearest key. People often leave out its group, as in folds for cv.folds."""
    leaf = key.rpartition(".")[2]
    same_leaf = [name for name in known if name.rpartition(".")[2] == leaf]
    return f"Did you mean {same_leaf[0]!r}?" if same_leaf else nearest_hint(key, known)


def store_from(words: Mapping[str, str]) -> Store:
    """The existing store and experiment that the words name."""
    return connect(Tracking(words.get("tracking.uri"), words.get("tracking.experiment")))


def connect(tracking: Tracking, create: bool = False) -> Store:
    tracking.require_reachable()
    from regbench.report.console import warn
    from regbench.tracking.store import open_store

    store = open_store(tracking, create)
    for note in store.notes:
        warn(note)
    return store
