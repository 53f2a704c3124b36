"""A composed config, turned into a typed and checked Job."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name

from omegaconf import OmegaConf

from regbench.config.overrides import literal
from regbench.config.typed import Node, build, typed
from regbench.errors import InputError, require_choice
from regbench.job import PENALTY_SHARES, FoldSpec, Job, PenaltySpec, SolverSpec
from regbench.plugins import Plugin, build_estimator, is_estimator, named_class
from regbench.recipes.names import RECIPES
from regbench.tracking.address import Tracking
lazy from regbench.solvers.registry import solver_class

_SCALARS = {"seed": int, "standardize": bool, "stability": bool}
# Their defaults are left out of a job's config, so that runs from any release are one method.
_DEFAULTS = {"loss": "auto", "features": "linear", "model": "penalized"}
JOB_KEYS = ("dataset", "penalty", "lambda", "solver", "cv", *_DEFAULTS, *_SCALARS)
_PENALIZED_KEYS = ("penalty", "lambda", "solver", "standardize", "stability", "cv.rule")
# What each group's `_target_` extends. They are imported only when one is named.
_BASES = {
    "loss": "regbench.losses.base.Loss",
    "features": "regbench.features.base.Recipe",
    "model": "regbench.models.base.Model",
    "penalty": "regbench.penalties.base.Penalty",
    "solver": "regbench.solvers.base.Solver",
}


@dataclass(frozen=True)
class ExecutionSettings:
    """Where the work is done and logged. No result depends on these."""

    tracking: Tracking = field(default_factory=Tracking)
    workers: int | None = None
    cluster: str | None = None
    output: str = "table"
    predictions: str | None = "none"  # a local file

    @property
    def predictions_file(self) -> str | None:
        return None if self.predictions == "none" else self.predictions

    def __post_init__(self) -> None:
        require_choice("output", self.output, ("table", "json"))
        if self.workers is not None and self.workers < 1:
            raise InputError(f"workers must be 1 or more, not {self.workers}. All cores is null.")


@dataclass(frozen=True)
class PlannedJob:
    job: Job
    config: Node  # the job's keys with checked values, so that equal jobs have equal configs

    @cached_property
    def identity(self) -> str:
        return json.dumps(self.config, sort_keys=True)

    @property
    def params(self) -> dict[str, str]:
        flat = {}
        for key, value in self.config.items():
            if isinstance(value, dict):
                flat[key] = value["name"]
                flat |= {f"{key}.{k}": v for k, v in value.items() if k not in ("name", "_target_")}
            else:
                flat[key] = value
        # So that runs from before and after an edit are never taken for one method, or one loss.
        digests = {part.group: part.source_digest[:8] for part in self.job.plugins}
        flat |= {f"{group}.source_digest": digest for group, digest in digests.items() if digest}
        return {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in flat.items()
            if value not in (None, [], {})
        }

    @property
    def method_name(self) -> str:
        return (self.job.model or self.job.penalty).name

    @property
    def data_name(self) -> str:
        dataset = self.config["dataset"]
        return Path(dataset.get("path") or dataset["name"]).name

    def config_yaml(self) -> str:
        return "".join(_as_yaml(json.dumps({key: node})) for key, node in self.config.items())


@lru_cache(maxsize=256)
def _as_yaml(section: str) -> str:
    """OmegaConf writes slowly, and the jobs of a sweep share most of their sections."""
    return OmegaConf.to_yaml(literal(json.loads(section)))


def is_penalized_key(key: str) -> bool:
    """Whether it means nothing to any other model."""
    return key in _PENALIZED_KEYS or key.partition(".")[0] in _PENALIZED_KEYS


def build_settings(config: Node) -> ExecutionSettings:
    node = {key: value for key, value in config.items() if key not in (*JOB_KEYS, "study")}
    tracking = build(Tracking, "tracking.", _group(config, "tracking"))
    return build(ExecutionSettings, "", node | {"tracking": tracking}, JOB_KEYS)


def build_job(config: Node) -> PlannedJob:
    dataset_node, cv_node = (_group(config, group, needs="name") for group in ("dataset", "cv"))
    identity = {key: dataset_node.pop(key, None) for key in ("name", "_target_")}
    dataset = build(named_class("dataset", identity["_target_"]), "dataset.", dataset_node)
    cv = build(FoldSpec, "cv.", cv_node)
    features = _group(config, "features", "name") if "features" in config else {"name": "linear"}
    log_target = typed("features.log_target", bool, features.pop("log_target", False))
    config = config | {"features": _with_recipe_class(features)}
    plugins = {group: plugin for group in _DEFAULTS if (plugin := _optional_plugin(config, group))}
    values: Node = {
        key: typed(key, kind, config[key]) for key, kind in _SCALARS.items() if key in config
    }
    values |= plugins
    checked: Node = {"dataset": identity | asdict(dataset)}
    if "model" not in plugins:
        penalty_node, solver_node = (_group(config, key, "name") for key in ("penalty", "solver"))
        values["penalty"], values["solver"] = _penalty(penalty_node, config), _solver(solver_node)
        checked |= _penalized_config(values["penalty"], penalty_node, values["solver"])
    job = Job(dataset, cv=cv, log_target=log_target, **values)
    checked["cv"] = {key: getattr(cv, key) for key in cv_node}
    if cv.metric == "auto":
        checked["cv"].pop("metric", None)
    checked |= {group: _node(plugin) for group, plugin in plugins.items()}
    if log_target:
        checked["features"] = checked.get("features", {"name": "linear"}) | {"log_target": True}
    checked |= {key: getattr(job, key) for key in _SCALARS}
    if job.model:
        checked = {key: value for key, value in checked.items() if not is_penalized_key(key)}
        checked["cv"].pop("rule", None)
    return PlannedJob(job, json.loads(json.dumps(checked)))  # tuples become lists


def _penalized_config(penalty: PenaltySpec, node: Node, solver: SolverSpec) -> Node:
    # Only l1_ratio is logged as auto, so that runs with and without the other keys are one method.
    shares = {key: _untuned(getattr(penalty, name), None) for key, name in PENALTY_SHARES.items()}
    values = vars(penalty) | shares | {"l1_ratio": _untuned(penalty.l1_ratios)}
    own = _node(penalty.plugin)
    checked: Node = {
        "penalty": own | {key: values[key] for key in node if key not in own},
        "lambda": _untuned(penalty.lambdas),
        "solver": {
            "name": solver.name,
            "tol": solver.tol,
            **solver.options,
            **_node(solver.plugin),
        },
    }
    if penalty.name == "none" or penalty.lambda1 is not None:
        del checked["lambda"]
        checked["penalty"].pop("l1_ratio", None)
    return checked


def _with_recipe_class(node: Node) -> Node:
    """The data's own columns need a recipe only for their flags."""
    if node["name"] != "linear" or "_target_" in node:
        return node
    if typed("features.missing_flags", bool, node.get("missing_flags", False)):
        return node | {"_target_": RECIPES["linear"]}
    return {key: value for key, value in node.items() if key != "missing_flags"}


def _optional_plugin(config: Node, group: str) -> Plugin | None:
    node = _group(config, group, needs="name") if group in config else None
    return _plugin(group, node) if node and node != {"name": _DEFAULTS[group]} else None


def _plugin(group: str, node: Node, shared: Sequence[str] = ()) -> Plugin:
    """`shared` are the keys that every member of the group has."""
    name, target = str(node["name"]), node.get("_target_")
    if not target:
        raise InputError(f"{group}={name} needs a _target_, which names its class.")
    options = {key: node[key] for key in node if key not in ("name", "_target_", *shared)}
    if is_estimator(group, target):
        build_estimator(target, options)  # to refuse a wrong option before any work
        return Plugin(group, name, target, options)
    part = build(named_class(group, target, resolve_name(_BASES[group])), f"{group}.", options)
    keys = [one.name for one in fields(part) if one.init and one.name not in shared]
    return Plugin(group, name, target, {key: getattr(part, key) for key in keys})


def _node(plugin: Plugin | None) -> Node:
    """The inverse of `_plugin`."""
    return {"name": plugin.name, "_target_": plugin.target, **plugin.options} if plugin else {}


def _group(config: Node, group: str, needs: str | None = None) -> Node:
    node = config.get(group)
    if not isinstance(node, dict) or (needs and not node):
        raise InputError(f"The config has no {group}. See regbench --help for its choices.")
    if needs and needs not in node:
        raise InputError(f"The config of the {group} needs a line `{needs}: …`.")
    return dict(node)


def _penalty(node: Node, config: Node) -> PenaltySpec:
    if "_target_" in node:
        values: Node = {key: node[key] for key in ("name", "factors") if key in node}
        values["plugin"] = _plugin("penalty", node, shared=["factors"])
    else:
        values = {key: value for key, value in node.items() if key not in PENALTY_SHARES}
        for key, name in PENALTY_SHARES.items():
            values[name] = _tunable(f"penalty.{key}", node.get(key))
    values["lambdas"] = None if node["name"] == "none" else _tunable("lambda", config.get("lambda"))
    return build(PenaltySpec, "penalty.", values)


def _solver(node: Node) -> SolverSpec:
    values: Node = {key: node[key] for key in ("name", "tol") if key in node}
    if "_target_" in node:
        values["plugin"] = _plugin("solver", node, shared=["tol"])
    elif options := {key: value for key, value in node.items() if key not in values}:
        values["options"] = vars(build(solver_class(values["name"]), "solver.", options))
    return build(SolverSpec, "solver.", values)


def _tunable(key: str, value: object) -> tuple[float, ...] | None:
    if value in (None, "auto"):
        return None
    try:
        return typed(key, tuple[float, ...], value if isinstance(value, list) else [value])
    except InputError:
        raise InputError(
            f"{key} must be auto, a number, or a list such as [0.1,0.5], not {value!r}."
        ) from None


def _untuned(values: tuple[float, ...] | None, automatic: str | None = "auto") -> object:
    """The inverse of `_tunable`."""
    if values is None:
        return automatic
    return values[0] if len(values) == 1 else values
