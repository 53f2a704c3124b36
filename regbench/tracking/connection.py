"""Opening a store without importing MLflow until the store is known to answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from regbench.tracking.address import Tracking

if TYPE_CHECKING:
    from regbench.tracking.store import Store


def connect(tracking: Tracking, notify: Callable[[str], None], create: bool = False) -> Store:
    """`notify` is told of anything that opening the store repaired."""
    tracking.require_reachable()
    from regbench.tracking.store import open_store

    store = open_store(tracking, create)
    for note in store.notes:
        notify(note)
    return store
