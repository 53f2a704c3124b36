"""Opening a store without importing MLflow until the store is known to answer."""

from collections.abc import Callable

from regbench.tracking.address import Tracking
lazy from regbench.tracking.store import Store, open_store


def connect(tracking: Tracking, notify: Callable[[str], None], create: bool = False) -> Store:
    """`notify` is told of anything that opening the store repaired."""
    tracking.require_reachable()

    store = open_store(tracking, create)
    for note in store.notes:
        notify(note)
    return store
