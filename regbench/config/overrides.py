"""One `key=value` word, turned into the Hydra overrides that it stands for: one for each value.

Hydra's grammar reads numbers, lists and sweeps. It cannot read paths and column names as people
type them, so those go round it.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice
from os.path import expanduser, lexists
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType, ValueType
from hydra.errors import HydraException

from regbench.config.words import BY_NAME, GROUPS_KEY, Word
from regbench.errors import InputError
from regbench.job import PENALTY_SHARES

MOST_JOBS = 100_000  # the whole plan is held in memory, and a slip could ask for billions

_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
# What lies between commas. A comma in quotes or brackets belongs to the item.
_ITEM = re.compile(rf"\s*{_QUOTED}\s*(?=,|$)|(?:\[[^]]*\]|\([^)]*\)|\{{[^}}]*\}}|[^,])+")
_ENTRY = re.compile(rf"\s*({_QUOTED}|.+?)\s*:\s*([^,:\s]+)\s*(?:,|$)")
_GROUP = re.compile(r"\s*(?:([^][:,]+?)\s*:)?\s*(\[[^]]*\])\s*(?:,|$)")
_SWEEP_FUNCTION = re.compile(r"(choice|range|sort|shuffle|tag|glob|str)\(.*\)")
_LOGSPACE = re.compile(r"\blogspace\(([^()]*)\)")
_TYPES = {"": OverrideType.CHANGE, "+": OverrideType.ADD, "++": OverrideType.FORCE_ADD}


class Reading(Enum):
    """How the value of a key is read."""

    GRAMMAR = auto()
    TEXT = auto()
    NAMES = auto()  # a comma list of texts


class WordReader:
    def __init__(self, loader: ConfigLoader, sweeping: bool) -> None:
        self.parser = OverridesParser.create(config_loader=loader)  # the loader serves glob(*)
        self.sweeping = sweeping

    def overrides(self, word: Word, reading: Reading = Reading.GRAMMAR) -> list[Override]:
        value = word.value
        if value is None or word.prefix == "~":
            overrides = self._by_grammar(word)
        elif word.config_key == GROUPS_KEY:
            overrides = [_override("++", GROUPS_KEY, self._groups(word, value))]
        elif (key := word.config_key) in BY_NAME and _is_table(word, value):
            overrides = [_override("++", key, table) for table in self._tables(word, value)]
        elif reading is Reading.GRAMMAR or (self.sweeping and _SWEEP_FUNCTION.fullmatch(value)):
            overrides = self._by_grammar(word)
        else:
            values = self._texts(value) if reading is Reading.TEXT else self._name_lists(value)
            overrides = [_override(word.prefix, word.key, each) for each in values]
        if not overrides:
            raise InputError(f"{word.key}={value} has no values, so there is nothing to run.")
        if len(overrides) > 1 and not self.sweeping:
            tunable = word.key.removeprefix("penalty.") in ("lambda", *PENALTY_SHARES)
            raise InputError(
                f"{word.key}={value} has several values. Add -m to run each of them"
                + (f", or write {word.key}=[{value}] to tune over them." if tunable else ".")
            )
        return overrides

    def _by_grammar(self, word: Word) -> list[Override]:
        key = word.prefix + word.key
        line = key if word.value is None else f"{key}={_LOGSPACE.sub(_logspace, word.value)}"
        try:
            (override,) = self.parser.parse_overrides([line])
            if not override.is_sweep_override():
                return [override]
            values = list(islice(override.sweep_string_iterator(), MOST_JOBS + 1))
        except HydraException, ValueError, ArithmeticError:
            raise InputError(
                f"Cannot read {key}={word.value}. A value is a number, a name or a list [a,b]; "
                "with -m, also a,b,c or range(0,10) or logspace(0.001,10,9)."
            ) from None
        require_size(len(values))
        return [self.parser.parse_override(f"{key}={value}") for value in values]

    def _texts(self, value: str) -> list[str | None]:
        items = _ITEM.findall(value)
        # In a sweep a comma parts values, but not in "Price, USD" or in the name of a real file.
        is_prose = any(item.startswith(" ") for item in items) or ",".join(items) != value
        if not self.sweeping or is_prose or not value or lexists(expanduser(value)):  # noqa: PTH111
            items = [value]
        return [None if item == "null" else _unquoted(item) for item in items]

    def _name_lists(self, value: str) -> list[list[str]]:
        items = _ITEM.findall(value)
        if items and all(re.fullmatch(r"\[.*\]", item) for item in items):
            return [[_unquoted(name.strip()) for name in _ITEM.findall(i[1:-1])] for i in items]
        return [[] if value == "null" else [_unquoted(item) for item in items]]

    def _tables(self, word: Word, value: str) -> list[dict[str, Any]]:
        if word.key != (key := word.config_key):
            feature = word.key.removeprefix(f"{key}.")
            return [{feature: each.value()} for each in self._by_grammar(Word(key, value))]
        tables = re.split(r"(?<=\})\s*,\s*(?=\{)", value.strip())
        return [_table(key, table.removeprefix("{").removesuffix("}")) for table in tables]

    def _groups(self, word: Word, value: str) -> dict[str, list[str]]:
        """From {size:[height,weight]}, or the same lists with no labels."""
        if word.key != GROUPS_KEY:
            return {word.key.removeprefix(f"{GROUPS_KEY}."): self._name_lists(value)[0]}
        text = re.sub(r"^\{(.*)\}$|^\[\s*(\[.*)\]$", r"\1\2", value.strip())
        if _GROUP.sub("", text).strip():
            raise InputError(
                f"Cannot read {GROUPS_KEY}. Write it like '{GROUPS_KEY}={{size:[height,weight]}}'."
            )
        found = enumerate(_GROUP.findall(text), 1)
        return {
            _unquoted(label) or str(at): self._name_lists(names)[0] for at, (label, names) in found
        }


def require_size(jobs: int) -> None:
    if jobs > MOST_JOBS:
        raise InputError(f"A sweep may have {MOST_JOBS:,} jobs at the most. Run it in parts.")


def literal(value: Any) -> Any:
    """The value with each `${` escaped, so that OmegaConf takes none of it for an interpolation."""
    if isinstance(value, str):
        return re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    return [literal(item) for item in value] if isinstance(value, list) else value


def _override(prefix: str, key: str, value: Any) -> Override:
    line = f"{prefix}{key}={value}"
    return Override(_TYPES[prefix], key, ValueType.ELEMENT, literal(value), input_line=line)


def _unquoted(text: str) -> str:
    return text.strip()[1:-1] if re.fullmatch(_QUOTED, text.strip()) else text


def _is_table(word: Word, value: str) -> bool:
    """A bound may also be one number."""
    return word.key not in ("penalty.lower", "penalty.upper") or ":" in value or "{" in value


def _table(key: str, text: str) -> dict[str, str]:
    if _ENTRY.sub("", text).strip():
        raise InputError(f"Cannot read {key}. Write it like '{key}={{age:0,income:2}}'.")
    return {_unquoted(feature): number for feature, number in _ENTRY.findall(text)}


def _logspace(call: re.Match[str]) -> str:
    try:
        first, last, count = map(float, call[1].split(","))
    except ValueError:
        first = last = count = 0.0
    if not (first > 0 and last > 0 and count.is_integer() and 2 <= count <= MOST_JOBS):
        raise InputError(
            f"Cannot make {call[0]}. It takes the first and last values themselves (above 0; not "
            "exponents) and how many, as in logspace(0.001,10,9)."
        )
    return _joined(first * (last / first) ** (step / (count - 1)) for step in range(int(count)))


def _joined(numbers: Iterable[float]) -> str:
    """To 12 digits, so that a grid holds 0.1 and not 0.09999999999999999."""
    return ",".join(f"{number:.12g}" for number in numbers)
