"""Runs that score one target on the same rows and folds from different columns. They are rivals."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from regbench.report.runs import FinishedRun

type Runs = list[FinishedRun]  # of one content, newest first
type Family = list[Runs]
type Scheme = Callable[[FinishedRun], Hashable]  # a run's folds, loss and metric


def with_variants_joined(tables: list[Runs], scheme: Scheme) -> list[Runs]:
    """Join first the readings of one table, as under `dataset.drop`, and then other tables.

    The same columns with other values are an edited table, which stays apart.
    """
    families: list[Family] = []
    for family in _by_source(tables, scheme):
        if host := next((other for other in families if _are_rivals(family, other, scheme)), None):
            host += family
        else:
            families.append(family)
    return [_as_rivals(family) if family[1:] else family[0] for family in families]


def _by_source(tables: list[Runs], scheme: Scheme) -> list[Family]:
    found: list[tuple[set[Hashable], Family]] = []
    for runs in tables:
        sources = {(scheme(run), run.scored, run.digest) for run in _scored([runs])}
        if not (home := next((pair for pair in found if pair[0] & sources), None)):
            found.append(home := (set(), []))
        home[0].update(sources)
        home[1].append(runs)
    return [family for _, family in found]


def _are_rivals(one: Family, other: Family, scheme: Scheme) -> bool:
    first, second = _scored(one), _scored(other)
    if not (first and second):
        return False
    if (scheme(first[0]), first[0].scored) != (scheme(second[0]), second[0].scored):
        return False
    own, others = ({run.columns for run in runs} for runs in (first, second))
    return None not in own | others and not own & others


def _scored(family: Family) -> Runs:
    return [run for runs in family for run in runs if run.scored]


def _as_rivals(family: Family) -> Runs:
    newest = [runs[0] for runs in family]
    has_files = len({run.digest for run in newest}) > 1
    readings = [_reading(run, has_files) for run in newest]
    keys = {key for one in readings for key in one}
    varied = frozenset(key for key in keys if len({one.get(key) for one in readings}) > 1)
    variants = [{key: one[key] for key in varied & one.keys()} for one in readings]
    for key, describe in ("dataset.with", _further_columns), ("dataset.content", _content):
        alike = [
            [run for run, other in zip(newest, variants, strict=True) if other == one]
            for one in variants
        ]
        variants = [
            variant | ({key: value} if peers[1:] and (value := describe(run, peers)) else {})
            for run, variant, peers in zip(newest, variants, alike, strict=True)
        ]
    joined = [
        replace(run, varied=varied, variant=variant)
        for runs, variant in zip(family, variants, strict=True)
        for run in runs
    ]
    return sorted(joined, key=lambda run: -run.started)


def _reading(run: FinishedRun, with_path: bool) -> dict[str, str]:
    left_out = {"dataset.test"} if with_path else {"dataset.test", "dataset.path"}
    own = (key for key in run.params if key.startswith("dataset.") and key not in left_out)
    return {key: run.params[key] for key in own}


def _further_columns(run: FinishedRun, peers: Sequence[FinishedRun]) -> str:
    """Those that not all of its peers have."""
    own, *others = (set(json.loads(one.columns or "[]")) for one in (run, *peers))
    further = sorted(own - set.intersection(*others))
    return json.dumps(further, ensure_ascii=False) if further else ""


def _content(run: FinishedRun, _: Sequence[FinishedRun]) -> str:
    return str(run.content)[:8]
