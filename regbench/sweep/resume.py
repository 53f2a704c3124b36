"""What earlier commands left in the store for the jobs of a sweep."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from regbench.sweep.fingerprint import code_digest
from regbench.tracking import names

if TYPE_CHECKING:
    from mlflow.entities import Run

    from regbench.tracking.store import Store


def earlier_runs(
    store: Store, fingerprints: Container[str], status: str = "FINISHED"
) -> Iterator[tuple[str, Run]]:
    """The runs with one of these fingerprints, newest first."""
    for run in store.search(f"tags.`{names.CODE}` = '{code_digest()}'", status):
        if (fingerprint := run.data.tags.get(names.FINGERPRINT, "")) in fingerprints:
            yield fingerprint, run


def half_written(store: Store, fingerprints: Container[str]) -> Iterator[Run]:
    """Runs that a kill cut short, or that another command is writing this moment."""
    yield from (run for _, run in earlier_runs(store, fingerprints, "RUNNING"))
