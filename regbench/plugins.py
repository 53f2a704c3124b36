"""Parts that a YAML file names by `_target_`: a loss, penalty, recipe, model or solver."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

from regbench.errors import InputError


@dataclass(frozen=True)
class Plugin:
    """Plain values, so that it can be sent to a worker, and stored with a model as JSON."""

    group: str  # the config group, such as loss
    name: str
    target: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def build(self, base: type) -> Any:
        return named_class(self.group, self.target, base)(**self.options)

    @property
    def source_digest(self) -> str:
        """Empty for a class of regbench's or scikit-learn's, whose versions tell."""
        kind: type = _imported(self.group, self.target)
        return "" if _is_known(kind.__module__) else source_digest(kind)

    @property
    def is_estimator(self) -> bool:
        return is_estimator(self.group, self.target)


def is_estimator(group: str, target: object) -> bool:
    """Whether it names a model with scikit-learn's interface."""
    if group != "model":
        return False
    return isinstance(found := _imported(group, target), type) and hasattr(found, "get_params")


def build_estimator(target: str, options: Mapping[str, Any]) -> Any:
    """An option may be another estimator, or hold some, each with its own `_target_`."""

    def built(value: Any) -> Any:
        if isinstance(value, Mapping) and "_target_" in value:
            rest = {key: one for key, one in value.items() if key != "_target_"}
            return build_estimator(value["_target_"], rest)
        return list(map(built, value)) if isinstance(value, list) else value

    if not is_estimator("model", target):
        raise InputError(f"{target} is no class with scikit-learn's interface.")
    kind, values = _imported("model", target), {key: built(one) for key, one in options.items()}
    for name, parameter in inspect.signature(kind).parameters.items():
        if isinstance(parameter.default, tuple) and isinstance(values.get(name), list):
            values[name] = tuple(values[name])  # YAML has no tuples
    try:
        return kind(**values)
    except TypeError as error:
        raise InputError(f"Cannot make {target}: {error}.") from None


def _imported(group: str, target: object) -> Any:
    try:
        return resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {group}._target_, {target}: {error}.") from None


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("regbench.")


def _is_known(module: str) -> bool:
    return module.partition(".")[0] in {"regbench", "sklearn", *sys.stdlib_module_names}


def named_class(group: str, target: object, base: type = object) -> type[Any]:
    found = _imported(group, target)
    if not (isinstance(found, type) and is_dataclass(found)):
        raise InputError(f"{group}._target_ must name a dataclass, and {target} is none.")
    if not issubclass(found, base):
        raise InputError(f"{target} must extend {base.__module__}.{base.__name__}.")
    if base is not object and not found.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        raise InputError(f"Folds share {target}, so it must be a @dataclass(frozen=True).")
    if lacking := sorted(getattr(found, "__abstractmethods__", ())):
        raise InputError(f"{target} must define {', '.join(lacking)}.")
    return found


@cache
def source_digest(kind: type) -> str:
    """Of the modules of a user's class and of its own bases."""
    own = [one for one in kind.__mro__ if not _is_known(one.__module__)]
    try:
        sources = [inspect.getsource(inspect.getmodule(one) or one) for one in own]
    except OSError, TypeError:  # it was defined at a prompt
        sources = [kind.__qualname__]
    return hashlib.sha256("\0".join(dict.fromkeys(sources)).encode()).hexdigest()[:32]


def sealed[Class: type](kind: Class) -> Class:
    """Solvers have fast paths for this class, which would ignore a subclass's own formulas."""

    def refuse(subclass: type, **_: Any) -> None:
        raise TypeError(
            f"{subclass.__name__} cannot extend {kind.__name__}, whose formulas solvers take for "
            "granted. Extend Loss or Penalty itself."
        )

    kind.__init_subclass__ = classmethod(refuse)  # type: ignore[assignment]
    return kind
