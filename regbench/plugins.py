"""Parts that a YAML file names by `_target_`: a loss, penalty, recipe, model or solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from pkgutil import resolve_name
from typing import Any, TypeVar

from regbench.errors import InputError

Class = TypeVar("Class", bound=type)


@dataclass(frozen=True)
class Plugin:
    """Plain values, so that it can be sent to a worker, and stored with a model as JSON."""

    group: str  # the config group, such as loss
    name: str
    target: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def build(self, base: type) -> Any:
        return named_class(self.group, self.target, base)(**self.options)


def named_class(group: str, target: object, base: type = object) -> type[Any]:
    try:
        found = resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {group}._target_, {target}: {error}.") from None
    if not (isinstance(found, type) and is_dataclass(found)):
        raise InputError(f"{group}._target_ must name a dataclass, and {target} is none.")
    if not issubclass(found, base):
        raise InputError(f"{target} must extend {base.__module__}.{base.__name__}.")
    if base is not object and not found.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        raise InputError(f"Folds share {target}, so it must be a @dataclass(frozen=True).")
    if lacking := sorted(getattr(found, "__abstractmethods__", ())):
        raise InputError(f"{target} must define {', '.join(lacking)}.")
    return found


def sealed(kind: Class) -> Class:
    """Solvers have fast paths for this class, which would ignore a subclass's own formulas."""

    def refuse(subclass: type, **_: Any) -> None:
        raise TypeError(
            f"{subclass.__name__} cannot extend {kind.__name__}, whose formulas solvers take for "
            "granted. Extend Loss or Penalty itself."
        )

    kind.__init_subclass__ = classmethod(refuse)  # type: ignore[assignment]
    return kind
