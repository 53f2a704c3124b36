"""Finished runs as the reports see them, and how they are told apart by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from regbench.arrays import Floats
from regbench.features.effects import Effect
from regbench.job import PENALTY_SHARES
from regbench.prediction.predictor import Predictor
from regbench.report.text import typeable
from regbench.result import FoldScore, History, PathSummary

Params = Mapping[str, str]  # logged params, such as {"penalty": "lasso", "cv.folds": "5"}

# Picking the best of several values of these is tuning, done on the rows that give the score.
TUNABLE = ("lambda", *(f"penalty.{key}" for key in ("lambda1", "lambda2", *PENALTY_SHARES)))
_ALWAYS_NAMED = (*TUNABLE, "features", "features.log_target")
# The choice of λ belongs to the method, though its key stands among those of the folds.
_RULE = "cv.rule"
_NO_PART_OF_METHOD = ("seed", "stability")


@dataclass(frozen=True)
class StoredCoefficients:
    features: Sequence[str]
    classes: Sequence[str]  # empty for a target of numbers
    n_samples: int
    columns: Mapping[str, Floats]  # those of coefficients.csv, each of shape (outputs, features)
    target: str = "y"


@dataclass(frozen=True)
class FinishedRun:
    run_id: str
    params: Params
    metrics: Mapping[str, float]
    converged: bool
    digest: str | None  # of a fixed table; None where each seed draws new data
    # Artifacts are read only on demand: most comparisons need none.
    folds: Callable[[], Sequence[FoldScore]]
    path: Callable[[], PathSummary]
    history: Callable[[], History | None]
    predictor: Callable[[], Predictor]
    content: str | None = None  # a digest of the data as loaded; the first release stored none
    generator: str | None = None  # a digest of the source of a user's own dataset
    sweep: str | None = None
    cautions: Sequence[str] = ()
    coefficients: Callable[[], StoredCoefficients] | None = None
    name: str = ""
    notes: Sequence[str] = ()  # on the fit and the data, the cautions among them
    solver: str | None = None  # the one that ran
    tuned: bool = False
    started: int = 0  # in milliseconds since 1970
    effects: Callable[[], Sequence[Effect]] = tuple
    scored: str | None = None  # a digest of the target, the weights and what decides the folds
    columns: str | None = None  # the names of a table's columns that are features, as JSON
    test: str | None = None  # a digest of the test set
    # Where rivals read one table in different ways: the `dataset.*` params that differ among them,
    # and its own values of those.
    varied: frozenset[str] = frozenset()
    variant: Params = field(default_factory=dict)
    is_ranked_by_mse: bool = False  # since its rivals have other losses

    @property
    def loss_params(self) -> Params:
        own = {key: value for key, value in self.params.items() if key.startswith("loss")}
        return own or {"loss": "squared"}

    @property
    def meets_other_losses(self) -> bool:
        """One loss's deviance says nothing of another's, but their MSEs can be compared."""
        return "cv_mse_se" in self.metrics and self.params.get("cv.metric") != "deviance"

    @property
    def data_and_folds(self) -> Params:
        """The problem, and the loss only if no other can be its rival."""
        is_apart = "cv_mse" in self.metrics and not self.meets_other_losses
        return {k: v for k, v in self.problem.items() if is_apart or not k.startswith("loss")}

    def ranked_folds(self) -> Sequence[FoldScore]:
        return [fold.by_mse if self.is_ranked_by_mse else fold for fold in self.folds()]

    @property
    def seed(self) -> int:
        return int(self.params["seed"])

    @property
    def draw(self) -> Hashable:
        """Equal for runs on the same rows. Before data was digested, its spectrum has to tell."""
        if self.content or self.metrics.get("rank", 1) == 1:
            return self.content or self.seed
        return f"{self.metrics['condition_number']:.8g}"

    @property
    def problem(self) -> Params:
        """The data, its folds and the loss. Only runs that agree in this can be compared."""
        own = (key for key in self.params if _is_of_problem(key) and key not in self.varied)
        return {key: self.params[key] for key in own}

    @property
    def method(self) -> Params:
        own = (key for key in self.params if not (_is_of_problem(key) or key in _NO_PART_OF_METHOD))
        return {key: self.params[key] for key in own} | dict(self.variant)


def is_penalized(params: Params) -> bool:
    """Only such a run has a path, coefficients and a stored model. Its `model` is not logged."""
    return "model" not in params


def has_terms(params: Params) -> bool:
    """Whether a built-in recipe made its features, so that its effects say more than they do."""
    return "features.missing_flags" in params


def _is_of_problem(key: str) -> bool:
    return key.startswith(("dataset", "cv", "loss")) and key != _RULE


def frozen(params: Params, without: str = "") -> Hashable:
    return frozenset(item for item in params.items() if item[0] != without)


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def labels(all_params: Sequence[Params], lead: str, always: Sequence[str] = ()) -> list[str]:
    """The `lead` value of each, followed by the params that tell it from the others.

    An option such as `solver.lr` is only set against those of the same solver. The keys in
    `always` are named unless they are automatic.
    """

    def scope(params: Params, key: str) -> tuple[str, str | None]:
        group, dot, _ = key.partition(".")
        return key, params.get(group) if dot else None

    def head(params: Params) -> str:
        return lead if lead in params else "model"  # another model has no penalty

    def kind_of(params: Params) -> Hashable:
        return params[head(params)], *map(params.get, ("solver", "features", "loss"))

    values = defaultdict(set)
    for params in all_params:
        for key, value in params.items():
            values[scope(params, key)].add(value)
    # A setting that is null is not logged, so having one at all can be the difference.
    kinds = grouped(all_params, kind_of)
    shared = {kind: set.intersection(*map(set, members)) for kind, members in kinds.items()}

    def tells(params: Params, key: str) -> bool:
        if key in always and not key.endswith("source_digest"):
            return params[key] not in ("auto", "linear")
        optional = key not in shared[kind_of(params)]
        return key != head(params) and (optional or len(values[scope(params, key)]) > 1)

    def label(params: Params, written: Callable[[str], str]) -> str:
        keys = [key for key in sorted(params) if tells(params, key)]
        words = [f"{_short(key, head(params))}={written(params[key])}" for key in keys]
        return " ".join([params[head(params)], *words])

    exact, brief = ([label(each, written) for each in all_params] for written in (str, _brief))
    return brief if len(set(brief)) == len(set(exact)) else exact


def method_labels(methods: Sequence[Params]) -> tuple[list[str], str]:
    """A name for each. If they differ in their solvers alone, those name them, and the second
    value is the model that they share."""
    models = [{k: v for k, v in each.items() if not k.startswith("solver")} for each in methods]
    if len(set(map(frozen, models))) == 1 < len({each.get("solver") for each in methods}):
        return labels(methods, "solver"), labels(models[:1], "penalty", _ALWAYS_NAMED)[0]
    variants = {key for each in methods for key in each if key.startswith(("dataset.", "loss"))}
    return labels(methods, "penalty", (*_ALWAYS_NAMED, *variants)), ""


def _brief(value: str) -> str:
    """A list without quotes, a long one by its ends, and long numbers to six digits."""
    value = re.sub(r'"([^",\\]*)"(?=[,\]])', r"\1", value)
    value = re.sub(r"^(\[[^,]+), (?:[^,]+, ){2,}(?=[^,]+\]$)", r"\1, …, ", value)
    return re.sub(r"\d+\.\d{8,}(e-?\d+)?", lambda found: typeable(float(found[0])), value)


def _short(key: str, lead: str) -> str:
    short = {"lambda": "λ", _RULE: "rule"}
    return short.get(key) or re.sub(rf"^({lead}|solver|features|dataset|loss)\.", "", key)
