"""What earlier commands left in the store for the jobs of a sweep."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from regbench.data.predictor import Predictor
from regbench.tracking import names
from regbench.tracking.model import read_predictor
from regbench.tracking.store import Store


@dataclass(frozen=True)
class EarlierRun:
    run_id: str
    fingerprint: str
    sweep: str | None
    params: Mapping[str, str]
    metrics: Mapping[str, float]  # without the curves
    converged: bool
    predictor: Callable[[], Predictor]


def earlier_runs(
    store: Store, code: str, fingerprints: Container[str], status: str = "FINISHED"
) -> Iterator[EarlierRun]:
    """The runs of this code that have one of these fingerprints, newest first."""
    for run in store.search(f"tags.`{names.CODE}` = '{code}'", status):
        tags = run.data.tags
        if tags.get(names.FINGERPRINT, "") in fingerprints:
            yield EarlierRun(
                run_id=run.info.run_id,
                fingerprint=tags[names.FINGERPRINT],
                sweep=tags.get(names.SWEEP),
                params=run.data.params,
                metrics={key: value for key, value in run.data.metrics.items() if "/" not in key},
                converged=tags.get(names.CONVERGED) == "true",
                predictor=partial(read_predictor, store, run),
            )
