"""One job, fully described. Jobs are plain values that check themselves and can be pickled."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, Protocol

from regbench.errors import InputError, require_choice
from regbench.metrics import METRIC_CHOICES
from regbench.plugins import Plugin

type Bound = float | Mapping[str, float] | None  # one for all features, or some by name

_RESERVED = ("elastic-net", "ridge", "lasso", "none", "relaxed-lasso", "adaptive-lasso")
PENALTIES = (*_RESERVED, "group-lasso", "mcp", "scad")  # a user's own may take these last names
PENALTY_ALIASES = {"l1": "lasso", "l2": "ridge"}
RULES = ("min", "1se")
# The `penalty.*` keys that take a value or a list to tune over, with their fields in `PenaltySpec`.
PENALTY_SHARES = {"l1_ratio": "l1_ratios", "mix": "mixes", "relax": "blends"}


def _require_rate(key: str, value: float) -> None:
    if not (math.isfinite(value) and value >= 0):
        raise InputError(f"{key} must be a finite number, 0 or more, not {value}.")


def _require_shares(key: str, values: tuple[float, ...] | None, at_zero: str) -> None:
    for value in values or ():
        if not 0 <= value <= 1:
            raise InputError(f"{key} must lie from 0 ({at_zero}) to 1 (lasso), not {value}.")


class DatasetSpec(Protocol):
    """A frozen dataclass whose fields are the `dataset.*` keys."""

    # Fixed data is the same for every seed. A sweep reads it once, and sends it to its workers.
    is_fixed: ClassVar[bool]

    def load(self, seed: int, fold_column: str | None = None) -> Any:
        """Make or read a `Dataset`. `fold_column` becomes `fold_labels`, and is no feature."""
        ...


@dataclass(frozen=True)
class PenaltySpec:
    """The penalty and its strength. `None` means automatic; several values are tuned over."""

    name: str = "elastic-net"
    lambdas: tuple[float, ...] | None = None
    l1_ratios: tuple[float, ...] | None = None  # the elastic net's alone
    lambda1: float | None = None  # with lambda2, the textbook form of the elastic net
    lambda2: float | None = None
    factors: Mapping[str, float] = field(default_factory=dict)
    mixes: tuple[float, ...] | None = None  # in place of `l1_ratios`, for a target of unit variance
    blends: tuple[float, ...] | None = None  # the lasso's share in the relaxed lasso
    plugin: Plugin | None = None  # a user's own penalty
    gamma: float | None = None  # of MCP and SCAD
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # columns, by any label
    lower: Bound = None
    upper: Bound = None

    @property
    def is_bounded(self) -> bool:
        return self.lower not in (None, {}) or self.upper not in (None, {})

    @property
    def is_tuned(self) -> bool:
        if self.name == "none" or self.lambda1 is not None:
            return False
        shares = {"elastic-net": self.l1_ratios or self.mixes, "relaxed-lasso": self.blends}
        lists = [self.lambdas, shares.get(self.name, (1.0,))]
        return any(values is None or len(set(values)) > 1 for values in lists)

    def __post_init__(self) -> None:
        if not self.plugin:
            require_choice("penalty", self.name, PENALTIES)
        elif self.name in _RESERVED:
            raise InputError(f"{self.name} is built in. Give {self.plugin.target} another name.")
        if () in (self.lambdas, self.l1_ratios, self.mixes, self.blends):
            raise InputError("An empty list leaves nothing to tune over. Give a value, or auto.")
        for value in self.lambdas or ():
            _require_rate("lambda", value)
        _require_shares("l1_ratio", self.l1_ratios, "ridge")
        _require_shares("mix", self.mixes, "ridge")
        _require_shares("relax", self.blends, "unpenalized")
        if self.l1_ratios and self.mixes:
            raise InputError("mix and l1_ratio both set the elastic net's L1 share. Give one.")
        for feature, factor in self.factors.items():
            _require_rate(f"The penalty factor of {feature!r}", factor)
        for key, bound, worst in ("lower", self.lower, math.inf), ("upper", self.upper, -math.inf):
            for end in bound.values() if isinstance(bound, Mapping) else [bound or 0]:
                if math.isnan(end) or end == worst:
                    raise InputError(f"No coefficient can meet the {key} bound {end}.")
        for name, count in Counter(chain(*map(set, self.groups.values()))).items():
            if count > 1:
                raise InputError(
                    f"{name!r} is in {count} groups, which cannot overlap. Name it in one."
                )
        if (self.lambda1, self.lambda2) != (None, None):
            self._check_textbook_form()

    def _check_textbook_form(self) -> None:
        if self.lambda1 is None or self.lambda2 is None:
            raise InputError("penalty.lambda1 and penalty.lambda2 go together. Give both.")
        _require_rate("penalty.lambda1", self.lambda1)
        _require_rate("penalty.lambda2", self.lambda2)
        if self.lambdas or self.l1_ratios or self.mixes:
            raise InputError(
                "penalty.lambda1 and penalty.lambda2 stand in place of lambda and "
                "penalty.l1_ratio or penalty.mix. Give one pair or the other."
            )


@dataclass(frozen=True)
class SolverSpec:
    """A module of `regbench.solvers`, by name, and the options that its solver takes."""

    name: str = "auto"
    tol: float = 1e-6
    options: Mapping[str, Any] = field(default_factory=dict)
    plugin: Plugin | None = None  # a user's own solver, in place of those

    def __post_init__(self) -> None:
        if not 0 < self.tol < 1:
            raise InputError(f"solver.tol must lie between 0 and 1, not {self.tol}.")


@dataclass(frozen=True)
class FoldSpec:
    """How rows are held out, and how λ is then chosen."""

    name: str = "kfold"
    folds: int = 5
    repeats: int = 1
    column: str | None = None  # fold labels, groups or times
    rule: str = "min"
    metric: str = "auto"  # what is tuned and ranked

    def __post_init__(self) -> None:
        require_choice("cv.metric", self.metric, METRIC_CHOICES)
        require_choice("cv.rule", self.rule, RULES)
        if self.folds < 2:
            raise InputError(f"cv.folds must be 2 or more, not {self.folds}.")
        if self.repeats < 1:
            raise InputError(f"cv.repeats must be 1 or more, not {self.repeats}.")


@dataclass(frozen=True)
class Job:
    dataset: DatasetSpec
    penalty: PenaltySpec = field(default_factory=PenaltySpec)
    solver: SolverSpec = field(default_factory=SolverSpec)
    cv: FoldSpec = field(default_factory=FoldSpec)
    seed: int = 0
    standardize: bool = True
    stability: bool = False  # also run stability selection
    loss: Plugin | None = None  # else squared for numbers, and logistic or softmax for classes
    features: Plugin | None = None  # else the data's own columns
    model: Plugin | None = None  # else the penalized linear model
    log_target: bool = False

    @property
    def method_words(self) -> str:
        """The model or penalty, and what is not the default in its features and loss."""
        parts = [f"{part.group}={part.name}" for part in (self.features, self.loss) if part]
        return " ".join(
            [(self.model or self.penalty).name, *parts, *["log_target=true"] * self.log_target]
        )

    @property
    def changes_coefficients(self) -> bool:
        """Whether they mean something else than those that drew synthetic data."""
        has_log_link = getattr(self.dataset, "family", None) not in (None, "normal", "cox")
        suitable = ("poisson", "gamma", "tweedie") if has_log_link else ("auto", "squared", "cox")
        is_alike = (self.loss.name if self.loss else "auto") in suitable
        is_own = bool(self.loss and self.loss.source_digest)
        return bool(not is_alike or is_own or self.features or self.model or self.log_target)

    @property
    def plugins(self) -> list[Plugin]:
        parts = self.loss, self.features, self.model, self.penalty.plugin, self.solver.plugin
        return [part for part in parts if part]

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"seed must be 0 or more, not {self.seed}.")
