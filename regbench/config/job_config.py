"""A composed config, turned into a typed and checked Job."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar, get_type_hints

from omegaconf import OmegaConf
from pydantic import ConfigDict, TypeAdapter, ValidationError

from regbench.config.overrides import literal
from regbench.config.words import key_hint
from regbench.errors import InputError, require_choice
from regbench.job import PENALTY_SHARES, FoldSpec, Job, PenaltySpec, SolverSpec
from regbench.tracking.address import Tracking

Spec = TypeVar("Spec")
Node = dict[str, Any]

_SCALARS = {"seed": int, "standardize": bool, "stability": bool}
_type_hints = cache(get_type_hints)
JOB_KEYS = ("dataset", "penalty", "lambda", "solver", "cv", *_SCALARS)
_IN_PLAIN_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "tuple": "a list, as in [1,2]",
}


@dataclass(frozen=True)
class ExecutionSettings:
    """Where the work is done and logged. No result depends on these."""

    tracking: Tracking = field(default_factory=Tracking)
    workers: int | None = None
    cluster: str | None = None
    output: str = "table"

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
        return {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in flat.items()
            if value not in (None, [], {})
        }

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


def build_settings(config: Node) -> ExecutionSettings:
    node = {key: value for key, value in config.items() if key not in (*JOB_KEYS, "study")}
    tracking = build(Tracking, "tracking.", _group(config, "tracking"))
    return build(ExecutionSettings, "", node | {"tracking": tracking})


def build_job(config: Node) -> PlannedJob:
    dataset_node, penalty_node, solver_node, cv_node = (
        _group(config, group, needs="name") for group in ("dataset", "penalty", "solver", "cv")
    )
    identity = {key: dataset_node.pop(key, None) for key in ("name", "_target_")}
    dataset = build(named_class("dataset", identity["_target_"]), "dataset.", dataset_node)
    penalty = _penalty(penalty_node, config.get("lambda"))
    solver = _solver(solver_node)
    cv = build(FoldSpec, "cv.", cv_node)
    scalars = {
        key: _typed(key, kind, config[key]) for key, kind in _SCALARS.items() if key in config
    }
    job = Job(dataset, penalty, solver, cv, **scalars)

    # Only l1_ratio is logged as auto, so that runs with and without the other keys are one method.
    shares = {key: _untuned(getattr(penalty, name), None) for key, name in PENALTY_SHARES.items()}
    penalty_values = vars(penalty) | shares | {"l1_ratio": _untuned(penalty.l1_ratios)}
    checked = {
        "dataset": identity | asdict(dataset),
        "penalty": {key: penalty_values[key] for key in penalty_node},
        "lambda": _untuned(penalty.lambdas),
        "solver": {"name": solver.name, "tol": solver.tol, **solver.options},
        "cv": {key: getattr(cv, key) for key in cv_node},
        **{key: getattr(job, key) for key in _SCALARS},
    }
    if penalty.name == "none" or penalty.lambda1 is not None:
        del checked["lambda"]
        checked["penalty"].pop("l1_ratio", None)
    return PlannedJob(job, json.loads(json.dumps(checked)))  # tuples become lists


def named_class(group: str, target: object) -> type[Any]:
    try:
        found = resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {group}._target_, {target}: {error}.") from None
    if not (isinstance(found, type) and is_dataclass(found)):
        raise InputError(f"{group}._target_ must name a dataclass, and {target} is none.")
    return found


def build(spec: type[Spec], prefix: str, node: Mapping[str, Any]) -> Spec:
    """Fill a dataclass from a config node, holding each value to its field's type."""
    kinds = field_types(spec)
    for key in node.keys() - kinds.keys():
        known = [prefix + name for name in kinds] + ([] if prefix else list(JOB_KEYS))
        raise InputError(f"Unknown key {prefix + str(key)!r}. {key_hint(str(key), known)}")
    given = {key: value for key, value in node.items() if value != "???"}
    for each in fields(spec):  # type: ignore[arg-type]
        if each.name not in given and each.default is MISSING and each.default_factory is MISSING:
            raise InputError(f"{prefix}{each.name} is needed. Add {prefix}{each.name}=…")
    return spec(**{key: _typed(prefix + key, kinds[key], value) for key, value in given.items()})


def field_types(spec: type) -> dict[str, Any]:
    hints = _type_hints(spec)
    return {each.name: hints[each.name] for each in fields(spec)}


def _group(config: Node, group: str, needs: str | None = None) -> Node:
    node = config.get(group)
    if not isinstance(node, dict) or (needs and needs not in node):
        raise InputError(f"The config has no {group}. See regbench --help for its choices.")
    return dict(node)


def _penalty(node: Node, lambdas: object) -> PenaltySpec:
    values = {key: value for key, value in node.items() if key not in PENALTY_SHARES}
    for key, name in PENALTY_SHARES.items():
        values[name] = _tunable(f"penalty.{key}", node.get(key))
    values["lambdas"] = None if node["name"] == "none" else _tunable("lambda", lambdas)
    return build(PenaltySpec, "penalty.", values)


def _solver(node: Node) -> SolverSpec:
    own = {key: node.pop(key) for key in ("name", "tol") if key in node}
    if node:  # only then, since the solvers are slow to import
        from regbench.solvers import load_solver

        node = vars(build(type(load_solver(own["name"])), "solver.", node))
    return build(SolverSpec, "solver.", own | {"options": node})


def _tunable(key: str, value: object) -> tuple[float, ...] | None:
    if value in (None, "auto"):
        return None
    try:
        return _typed(key, tuple[float, ...], value if isinstance(value, list) else [value])
    except InputError:
        raise InputError(
            f"{key} must be auto, a number, or a list such as [0.1,0.5], not {value!r}."
        ) from None


def _untuned(values: tuple[float, ...] | None, automatic: str | None = "auto") -> object:
    """The inverse of `_tunable`."""
    if values is None:
        return automatic
    return values[0] if len(values) == 1 else values


def _typed(key: str, kind: Any, value: Any) -> Any:
    if is_dataclass(value):
        return value
    items = value if isinstance(value, list) else [value]
    is_flag = kind in (bool, bool | None)
    if not is_flag and any(isinstance(item, bool) for item in items):  # or true would be 1
        raise InputError(f"{key} cannot be true or false.")
    try:
        return _validator(kind).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        wanted = _IN_PLAIN_WORDS.get(fault["type"].partition("_")[0], "of another type")
        raise InputError(f"{key} must be {wanted}, not {fault['input']!r}.") from None


@cache
def _validator(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True))
