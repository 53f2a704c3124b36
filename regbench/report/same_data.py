"""Which runs met the same data and the same folds, and so may be ranked together."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from regbench.report.entries import Entry
from regbench.report.runs import FinishedRun, Params, frozen, grouped, is_penalized
from regbench.report.variants import Runs, with_variants_joined


def by_data(runs: Iterable[FinishedRun]) -> list[Runs]:
    """`runs` come newest first, and so do the runs of each group."""
    runs = list(runs)
    fixed = grouped((run for run in runs if run.digest), _table_and_folds)
    drawn = grouped((run for run in runs if not run.digest), lambda run: frozen(run.data_and_folds))
    tables = [group for group in fixed.values() if group[0].content]
    for older in (group for group in fixed.values() if not group[0].content):
        if home := next((group for group in tables if _reads_alike(older[0], group)), None):
            home += older
        else:
            tables.append(older)
    versions = [version for group in drawn.values() for version in _versions(group)]
    return list(map(_with_rival_losses, with_variants_joined(tables, _scheme) + versions))


def _with_rival_losses(runs: Runs) -> Runs:
    """Where runs differ in their loss, it is part of the method, and a deviance ranks nothing."""

    def variant(run: FinishedRun) -> Params:
        is_told_apart = "cv_deviance" in run.metrics and run.params.get("cv.metric") == "mse"
        return {**run.loss_params, **({"cv.metric": "mse"} if is_told_apart else {})}

    if not runs[0].meets_other_losses or len({frozen(variant(run)) for run in runs}) == 1:
        return runs
    keys = {key for run in runs for key in variant(run)}
    return [
        replace(
            run,
            varied=run.varied | keys,
            variant={**run.variant, **variant(run)},
            is_ranked_by_mse=Entry("", (run,)).metric.name == "deviance",
        )
        for run in runs
    ]


def _table_and_folds(run: FinishedRun) -> Hashable:
    if not run.content:
        return _source(run)
    # Copies of a row decide the folds, and releases before `scored` dealt them another way.
    return _scheme(run), run.content, "n_copies" in run.metrics and run.scored


def _scheme(run: FinishedRun) -> Hashable:
    """The folds and the metric, however that was spelt."""
    own = {k: v for k, v in run.data_and_folds.items() if k.startswith(("cv", "loss"))}
    metric = Entry("", (run,)).metric.name
    return frozen(
        own, without="cv.metric"
    ), "mse" if metric == "deviance" and run.meets_other_losses else metric


def _source(run: FinishedRun) -> Hashable:
    return frozen(run.problem, without="dataset.path"), run.digest


def _reads_alike(older: FinishedRun, group: Runs) -> bool:
    """The first release digested only the file. Its model shows which features it made of it."""
    alike = (run for run in group if run.content and _source(run) == _source(older))
    newer = next((run for run in alike if is_penalized(run.params)), None)
    if newer is None or "n_copies" in newer.metrics:
        return False
    if older.params["cv"] == "time-series" and "cv.column" not in older.params:
        return False  # it took the rows in their order, whatever their dates
    old, new = older.predictor(), newer.predictor()
    is_alike = (old.columns, old.classes, old.n_samples) == (
        new.columns,
        new.classes,
        new.n_samples,
    )
    return is_alike and np.allclose(old.column_means, new.column_means, rtol=1e-9)


def _versions(runs: Sequence[FinishedRun]) -> list[Runs]:
    """Part the runs of one generator where its draws have changed.

    A seed in common settles that. Without one, the digest of the generator's source does.
    """
    versions: list[tuple[dict[int, str], set[str | None], Runs]] = []
    for batch in grouped(runs, lambda run: run.sweep or run.run_id).values():
        own, source = {run.seed: run.content for run in batch if run.content}, batch[0].generator
        for draws, sources, members in versions:
            agree = [draws[seed] == own[seed] for seed in draws.keys() & own]
            if all(agree) and (agree or source in sources or not own):
                draws |= own
                sources.add(source)
                members += batch
                break
        else:
            versions.append((own, {source}, batch))
    places = {run.run_id: place for place, run in enumerate(runs)}
    return [sorted(members, key=lambda run: places[run.run_id]) for *_, members in versions]
