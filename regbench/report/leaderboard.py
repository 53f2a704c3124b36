"""Runs → one leaderboard for each dataset and its folds."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from regbench.evaluation.comparison import (
    Difference,
    PairedLosses,
    baseline_difference,
    differences_from,
)
from regbench.metrics import Metric
from regbench.report.entries import Entry, ValidationCurve
from regbench.report.runs import (
    TUNABLE,
    FinishedRun,
    Params,
    frozen,
    grouped,
    labels,
    method_labels,
)
from regbench.report.same_data import by_data
from regbench.report.text import natural_order

_RESHUFFLED_BY_SEED = ("kfold", "group")
BASELINE = "baseline"
# Times the best error, beyond which a method is no tie even if the paired test cannot reject one.
# Less would override the test more often; more would let erratic methods pass for ties.
FAR_BEHIND = 2


@dataclass(frozen=True)
class Leaderboard:
    title: str
    model: str  # where methods differ only in their solvers, what those solve
    ranked: tuple[Entry, ...]  # best first, all on the same seeds
    unranked: tuple[Entry, ...]  # they lack some of those seeds, or a finite score
    curves: tuple[ValidationCurve, ...]
    runs_left_out: int  # so that the ranked have the same seeds
    baseline: Entry | None  # the intercept alone, on the seeds of the best; older runs lack it
    cautions: Sequence[str]  # about the data

    def with_baseline(self, entries: Iterable[Entry]) -> list[Entry]:
        return [*entries, self.baseline] if self.baseline else list(entries)

    @property
    def beats_baseline(self) -> bool:
        """False only where the paired test was made, and the best method is not clearly ahead."""
        difference = self.baseline and self.baseline.difference
        return not difference or (difference.clear and difference.mean > 0)

    @property
    def has_winner(self) -> bool:
        """Whether the best method beats the baseline, clearly or at least by far."""
        return self.beats_baseline or bool(self.baseline and self._is_far_behind(self.baseline))

    @property
    def entries(self) -> list[Entry]:
        points = [entry for curve in self.curves for entry in curve.points.values()]
        return [*self.ranked, *self.unranked, *points]

    @property
    def best(self) -> Entry | None:
        return self._best_of(lambda _: True)

    @property
    def best_stored(self) -> Entry | None:
        return self._best_of(lambda entry: entry.is_linear)

    def _best_of(self, is_eligible: Callable[[Entry], bool]) -> Entry | None:
        lowest = [curve.points[curve.lowest] for curve in self.curves]
        ranked = list(filter(is_eligible, self.ranked))
        return min(ranked or filter(is_eligible, lowest), key=Entry.sort_key, default=None)

    @cached_property
    def tied(self) -> list[Entry]:
        """The best, and the methods near it that are not clearly worse."""
        return [*self.ranked[:1], *(e for e in self._unbeaten if not self._is_far_behind(e))]

    @cached_property
    def uncertain(self) -> list[Entry]:
        """Far behind, yet not clearly worse. A fit that diverges on a few draws has an interval
        so wide that it takes in zero, which must not pass for a tie."""
        return [entry for entry in self._unbeaten if self._is_far_behind(entry)]

    def _is_far_behind(self, entry: Entry) -> bool:
        return entry.error > FAR_BEHIND * self.ranked[0].error

    @property
    def _unbeaten(self) -> list[Entry]:
        return [
            entry
            for entry in self.ranked[1:]
            if entry.converged and not (entry.difference and entry.difference.clear)
        ]

    @property
    def started(self) -> int:
        """When its newest run did."""
        return max(run.started for entry in self.entries for run in entry.runs)

    @cached_property
    def tested_runs(self) -> list[FinishedRun]:
        """Those with a test set, newest first."""
        tested = (run for entry in self.entries for run in entry.runs if run.test)
        return sorted(tested, key=lambda run: -run.started)

    @cached_property
    def test(self) -> str | None:
        """The digest of the test set that was used last."""
        return self.tested_runs[0].test if self.tested_runs else None

    @property
    def metric(self) -> Metric:
        return (self.best or self.entries[0]).metric

    @property
    def loss_name(self) -> str:
        """Of the entries' `error`."""
        return self.metric.loss_label


def leaderboards(runs: Iterable[FinishedRun]) -> list[Leaderboard]:
    """`runs` come newest first. Of two runs of the same job, the newer counts."""
    groups = by_data(runs)
    problems = [_named_by_file(group[0].problem) for group in groups]
    titles = labels(
        problems, "dataset", always=("dataset.target", "dataset.family", "loss", "cv.metric")
    )
    boards = []
    for title, group in zip(titles, groups, strict=True):
        if titles.count(title) > 1:  # the data was changed in between
            title += f" (content {(group[0].content or group[0].digest or 'unknown')[:8]})"
        boards.append(_leaderboard(title, group))
    return sorted(boards, key=lambda board: natural_order(board.title))


def _named_by_file(problem: Params) -> Params:
    named = dict(problem)
    named["dataset"] = named.pop("dataset.path", problem["dataset"])
    return named


def _leaderboard(title: str, runs: Sequence[FinishedRun]) -> Leaderboard:
    methods = list(grouped(runs, lambda run: frozen(run.method)).values())
    names, model = method_labels([method[0].method for method in methods])
    entries = []
    for name, method in zip(names, methods, strict=True):
        newest = {run.seed: run for run in reversed(method)}
        entries.append(Entry(name, tuple(newest[seed] for seed in sorted(newest))))
    entries.sort(key=lambda entry: natural_order(entry.label))
    curves, entries = _split_off_curves(entries)
    scored = [entry for entry in entries if math.isfinite(entry.error)]
    seeds = _common_seeds(scored)
    ranked = sorted((e.on(seeds) for e in scored if seeds <= e.seeds), key=Entry.sort_key)
    unranked = [e for e in entries if not (math.isfinite(e.error) and seeds <= e.seeds)]
    if len(ranked) > 1:
        differences = differences_from(0, _paired(ranked))
        ranked = [replace(e, difference=differences.get(row)) for row, e in enumerate(ranked)]
    left_out = sum(len(e.seeds - seeds) for e in scored if seeds <= e.seeds)
    board = Leaderboard(title, model, (*ranked,), (*unranked,), (*curves,), left_out, None, ())
    if not (best := board.best):
        return board
    # With an exposure, each loss has its own best constant, and the strongest counts.
    by_loss = grouped(runs, lambda run: frozen(run.loss_params)).values()
    found = [one for alike in by_loss if (one := _baseline(alike, best.seeds))]
    baseline = min(found, key=Entry.sort_key, default=None)
    if baseline and ranked and best.converged:
        baseline = replace(baseline, difference=_against_baseline(best, baseline))
    inspected = next((run for run in (*best.runs, *runs) if run.content), best.runs[0])
    return replace(board, baseline=baseline, cautions=inspected.cautions)


def _baseline(runs: Sequence[FinishedRun], seeds: frozenset[int]) -> Entry | None:
    """Every run scores it on its own folds, so any one run of each seed will do."""
    by_seed = {run.seed: run for run in reversed(runs) if _baseline_metrics(run)}
    if not seeds <= by_seed.keys():
        return None
    return Entry(BASELINE, tuple(_as_baseline(by_seed[seed]) for seed in sorted(seeds)))


def _against_baseline(best: Entry, baseline: Entry) -> Difference | None:
    by_mse = best.runs[0].is_ranked_by_mse
    row_error = best.mean("baseline_difference_mse_se" if by_mse else "baseline_difference_se")
    is_own = math.isclose(baseline.score, best.mean(f"baseline_{best.metric.name}"))
    if best.independent or math.isnan(row_error) or not is_own:
        return differences_from(0, _paired([best, baseline])).get(1)
    return baseline_difference(
        [fold for run in best.runs for fold in run.ranked_folds()], row_error
    )


def _baseline_metrics(run: FinishedRun) -> dict[str, float]:
    return {
        name.replace(prefix, usual): value
        for prefix, usual in (("baseline_", "cv_"), ("test_baseline_", "test_"))
        for name, value in run.metrics.items()
        if name.startswith(prefix)
    }


def _as_baseline(run: FinishedRun) -> FinishedRun:
    return replace(
        run,
        run_id="",
        params={**run.params, "penalty": "", "solver": ""},
        metrics=_baseline_metrics(run) | {"n_nonzero": 0},
        converged=True,
        folds=lambda: [fold.of_baseline for fold in run.folds()],
    )


def _fixed_value(method: Params, key: str) -> float | None:
    try:
        return float(method.get(key, "absent"))
    except ValueError:  # auto, or a list to tune over
        return None


def _split_off_curves(entries: list[Entry]) -> tuple[list[ValidationCurve], list[Entry]]:
    curves = []
    for key in TUNABLE:
        fixed = [e for e in entries if _fixed_value(e.runs[0].method, key) is not None]
        swept = [family for family in _alike_but_for(key, fixed) if len(family) > 1]
        curves += [_curve(key, family) for family in swept]
        taken = {entry.label for family in swept for entry in family}
        entries = [entry for entry in entries if entry.label not in taken]
    return curves, entries


def _alike_but_for(key: str, entries: Sequence[Entry]) -> Iterable[list[Entry]]:
    return grouped(entries, lambda entry: frozen(entry.runs[0].method, without=key)).values()


def _curve(key: str, family: Sequence[Entry]) -> ValidationCurve:
    seeds = frozenset.intersection(*(entry.seeds for entry in family))
    points = {float(e.runs[0].params[key]): e.on(seeds or e.seeds) for e in family}
    words = [entry.label.split(" ") for entry in family]
    label = " ".join(word for word in words[0] if all(word in others for others in words))
    return ValidationCurve(label, key, dict(sorted(points.items())))


def _common_seeds(entries: Sequence[Entry]) -> frozenset[int]:
    """The seeds that allow the most paired comparisons.

    Thus one failed job costs the others one seed, but one stray run does not cost them the rest.
    """
    if not entries:
        return frozenset()

    def worth(seeds: frozenset[int]) -> tuple[int, int, list[int]]:
        methods = sum(seeds <= seeds_of_one for seeds_of_one in all_seeds)
        return (methods - 1) * len(seeds), len(seeds), sorted(seeds)

    all_seeds = [entry.seeds for entry in entries]
    return max({*all_seeds, frozenset.intersection(*all_seeds)}, key=worth)


def _paired(entries: Sequence[Entry]) -> PairedLosses:
    if entries[0].independent:
        return PairedLosses.of_draws([entry.errors for entry in entries])
    scores = [[fold for run in entry.runs for fold in run.ranked_folds()] for entry in entries]
    return PairedLosses.of_folds(scores, entries[0].runs[0].params["cv"] in _RESHUFFLED_BY_SEED)
