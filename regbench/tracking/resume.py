"""What earlier commands left in the store for the jobs of a sweep."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from regbench.prediction.predictor import Predictor
from regbench.tracking import names
from regbench.tracking.model import read_predictor
from regbench.tracking.store import Store


@dataclass(frozen=True)
class EarlierRun:
    run_id: str
    fingerprint: str
    sweep: str | None
    content: str | None
    params: Mapping[str, str]
    metrics: Mapping[str, float]  # without the curves
    converged: bool
    predictor: Callable[[], Predictor]


def earlier_runs(
    store: Store, code: str, fingerprints: Container[str], status: str = "FINISHED"
) -> Iterator[EarlierRun]:
    """The runs of this code that have one of these fingerprints, newest first."""

    def is_wanted(run_id: str, tags: Mapping[str, str]) -> bool:
        return tags.get(names.FINGERPRINT, "") in fingerprints

    for run in store.reader.tagged(names.CODE, code, status, is_wanted):
        tags = run.data.tags
        yield EarlierRun(
            run_id=run.info.run_id,
            fingerprint=tags[names.FINGERPRINT],
            sweep=tags.get(names.SWEEP),
            content=tags.get(names.CONTENT),
            params=run.data.params,
            metrics={key: value for key, value in run.data.metrics.items() if "/" not in key},
            converged=tags.get(names.CONVERGED) == "true",
            predictor=partial(read_predictor, store, run),
        )
