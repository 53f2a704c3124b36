"""Config nodes into dataclasses, with each value held to its field's type."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from regbench.config.words import key_hint
from regbench.errors import InputError

Node = dict[str, Any]

_type_hints = cache(get_type_hints)
_IN_PLAIN_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "tuple": "a list, as in [1,2]",
}


def build[Spec](
    spec: type[Spec], prefix: str, node: Mapping[str, Any], other_keys: Sequence[str] = ()
) -> Spec:
    """Fill a dataclass from a config node, holding each value to its field's type."""
    kinds = field_types(spec)
    for key in node.keys() - kinds.keys():
        known = [prefix + name for name in kinds] + list(other_keys)
        raise InputError(f"Unknown key {prefix + str(key)!r}. {key_hint(str(key), known)}")
    given = {key: value for key, value in node.items() if value != "???"}
    for each in fields(spec):  # type: ignore[arg-type]
        if each.name not in given and each.default is MISSING and each.default_factory is MISSING:
            raise InputError(f"{prefix}{each.name} is needed. Add {prefix}{each.name}=…")
    return spec(**{key: typed(prefix + key, kinds[key], value) for key, value in given.items()})


def field_types(spec: type) -> dict[str, Any]:
    hints = _type_hints(spec)
    return {each.name: hints[each.name] for each in fields(spec)}


def typed(key: str, kind: Any, value: Any) -> Any:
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
