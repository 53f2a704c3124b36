"""From the `cv` settings to folds, or to the reason that they cannot be made."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regbench.arrays import Indices
from regbench.errors import InputError, require_choice
from regbench.evaluation.folds import (
    INNER_FOLDS,
    Folds,
    Forward,
    LeaveOneOut,
    Partition,
    Seed,
    dealt,
    dealt_in_groups,
)
from regbench.job import FoldSpec
from regbench.losses.risk_sets import has_event
from regbench.training.sample import Sample

SHUFFLED = ("kfold", "loo")  # the schemes that choose for themselves which rows part
_FOLD_STREAM = 0xF01D  # keeps the shuffle apart from the draws that made synthetic data


def make_rounds(
    spec: FoldSpec, sample: Sample, labels: Indices | None, seed: int, cells: Indices | None = None
) -> list[Folds]:
    """One set of folds for each repeat. `labels` are the ranks of `cv.column`. The rows of one of
    the `cells` stay together."""
    require_choice("cv", spec.name, tuple(_SCHEMES))
    seeds = [(seed, repeat, _FOLD_STREAM) for repeat in range(spec.repeats)]
    if cells is None:
        rounds = [_SCHEMES[spec.name](spec, sample, labels, one) for one in seeds]
    else:
        rounds = [_kfold(spec, replace(sample, copies=cells), None, one) for one in seeds]
    if not sample.loss.is_separable and spec.name != "loo":
        _require_events(spec, sample, rounds[0])
    return rounds


def _require_events(spec: FoldSpec, sample: Sample, folds: Folds) -> None:
    for fold in range(len(folds)):
        if sample.loss.lacking(sample.y[folds[fold].test]):
            total = int(has_event(sample.y[sample.rows]).sum())
            by = f" by {spec.column!r}" if spec.column else ""
            remedy = (
                "Merge it with another in that column"
                if spec.name == "predefined"
                else "Lower cv.folds"
            )
            raise InputError(
                f"Fold {fold + 1} of {len(folds)}{by} has no event, so it cannot rank any row; the "
                f"table has {total:,}. {remedy}."
            )


def _kfold(spec: FoldSpec, sample: Sample, labels: Indices | None, seed: Seed) -> Folds:
    what = "rows" if sample.copies is None else "distinct rows"
    _require_enough(spec.folds, len(sample.rows) - sample.n_copies, what)
    return dealt(sample, sample.rows, spec.folds, seed)


def _loo(spec: FoldSpec, sample: Sample, labels: Indices | None, seed: Seed) -> Folds:
    _refuse_repeats(spec)
    return LeaveOneOut(dealt(sample, sample.rows, INNER_FOLDS, seed), sample.distinct_rows)


def _predefined(spec: FoldSpec, sample: Sample, labels: Indices | None, seed: Seed) -> Folds:
    _refuse_repeats(spec)
    folds = Partition(
        sample.rows,
        _required(spec, labels)[sample.rows],
        lambda train: dealt(sample, train, INNER_FOLDS, seed),
    )
    if len(folds) < 2:
        raise InputError(f"Column {spec.column!r} names only one fold. It needs two or more.")
    return folds


def _group(spec: FoldSpec, sample: Sample, labels: Indices | None, seed: Seed) -> Folds:
    groups = _required(spec, labels)
    _require_enough(spec.folds, len(np.unique(groups[sample.rows])), "groups")
    return dealt_in_groups(sample, sample.rows, groups, spec.folds, seed)


def _time_series(spec: FoldSpec, sample: Sample, labels: Indices | None, seed: Seed) -> Folds:
    _refuse_repeats(spec)
    times = sample.rows if labels is None else labels[sample.rows]
    _require_enough(spec.folds, len(np.unique(times)) - 1, "times after the first")
    return Forward(sample.rows, times, spec.folds)


_SCHEMES: dict[str, Callable[[FoldSpec, Sample, Indices | None, Seed], Folds]] = {
    "kfold": _kfold,
    "loo": _loo,
    "predefined": _predefined,
    "group": _group,
    "time-series": _time_series,
}


def _require_enough(n_folds: int, count: int, what: str) -> None:
    if n_folds > count:
        remedy = f"Use {count} folds or fewer." if count > 1 else "It takes at least two."
        raise InputError(f"There are more folds ({n_folds}) than {what} ({count}). {remedy}")


def _required(spec: FoldSpec, labels: Indices | None) -> Indices:
    if labels is None:
        raise InputError(f"cv={spec.name} needs a column of your table. Give cv.column=NAME.")
    return labels


def _refuse_repeats(spec: FoldSpec) -> None:
    if spec.repeats > 1:
        raise InputError(f"cv={spec.name} gives the same folds each time. Leave cv.repeats out.")
