"""Finished runs as the reports see them, and how they are told apart by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from regbench.result import FoldScore, History, PathSummary

Settings = Mapping[str, str]  # logged params, such as {"penalty": "lasso", "cv.folds": "5"}
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

# The choice of λ belongs to the method, though its key stands among those of the folds.
_RULE = "cv.rule"
_NO_PART_OF_METHOD = ("seed", "stability")


@dataclass(frozen=True)
class FinishedRun:
    run_id: str
    params: Settings
    metrics: Mapping[str, float]
    converged: bool
    digest: str | None  # of a fixed table; None where each seed draws new data
    # Artifacts are read only on demand: most comparisons need none.
    folds: Callable[[], Sequence[FoldScore]]
    path: Callable[[], PathSummary]
    history: Callable[[], History | None]

    @property
    def seed(self) -> int:
        return int(self.params["seed"])

    @property
    def problem(self) -> Settings:
        """The data and its folds. Only runs that agree in this can be compared."""
        return {key: value for key, value in self.params.items() if _is_of_problem(key)}

    @property
    def method(self) -> Settings:
        return {
            key: value
            for key, value in self.params.items()
            if not _is_of_problem(key) and key not in _NO_PART_OF_METHOD
        }


def _is_of_problem(key: str) -> bool:
    return key.startswith(("dataset", "cv")) and key != _RULE


def frozen(settings: Settings, without: str = "") -> Hashable:
    return frozenset(item for item in settings.items() if item[0] != without)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def labels(all_settings: Sequence[Settings], lead: str, always: Sequence[str] = ()) -> list[str]:
    """The `lead` value of each, followed by the settings that tell it from the others.

    An option such as `solver.lr` is only set against those of the same solver. The keys in
    `always` are named unless they are automatic.
    """

    def scope(settings: Settings, key: str) -> tuple[str, str | None]:
        group, dot, _ = key.partition(".")
        return key, settings.get(group) if dot else None

    values = defaultdict(set)
    for settings in all_settings:
        for key, value in settings.items():
            values[scope(settings, key)].add(value)
    # A setting that is null is not logged, so having one at all can be the difference.
    kinds = grouped(all_settings, lambda settings: (settings[lead], settings.get("solver")))
    shared = {kind: set.intersection(*map(set, members)) for kind, members in kinds.items()}

    def tells(settings: Settings, key: str) -> bool:
        if key in always:
            return settings[key] != "auto"
        optional = key not in shared[settings[lead], settings.get("solver")]
        return key != lead and (optional or len(values[scope(settings, key)]) > 1)

    def label(settings: Settings) -> str:
        keys = [key for key in sorted(settings) if tells(settings, key)]
        return " ".join([settings[lead], *(f"{_short(key, lead)}={settings[key]}" for key in keys)])

    return [label(settings) for settings in all_settings]


def _short(key: str, lead: str) -> str:
    return "λ" if key == "lambda" else key.removeprefix(f"{lead}.").removeprefix("solver.")
