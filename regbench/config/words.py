"""`key=value` words, as every command takes them. This needs no Hydra, so it loads quickly."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from regbench.errors import InputError, nearest_hint
from regbench.tracking.address import Tracking

SUBCOMMANDS = ("compare", "ui", "predict")
GROUPS_KEY = "penalty.groups"
BY_NAME = ("penalty.factors", "penalty.lower", "penalty.upper", GROUPS_KEY)  # tables by column
_PREFIXES = ("", "+", "++", "~")  # Hydra's: change, add, add or change, delete


@dataclass(frozen=True)
class Word:
    name: str  # what stands before the first =, as typed
    value: str | None  # None if there is no =

    @classmethod
    def parse(cls, text: str) -> Word:
        name, equals, value = text.partition("=")
        return cls(name, value if equals else None)

    @cached_property
    def prefix(self) -> str:
        name = self.name.strip()
        return name.removesuffix(name.lstrip("+~"))

    @cached_property
    def key(self) -> str:
        key = self.name.strip().removeprefix(self.prefix)
        return "lambda" if key == "λ" else key

    @property
    def config_key(self) -> str:
        """The key that a job's config must have for this word to apply to it."""
        return next((key for key in BY_NAME if self.key.startswith(f"{key}.")), self.key)


def job_word(text: str) -> Word:
    """A word that configures jobs. It may have a prefix, and only a deletion lacks a value."""
    if re.search("[\ud800-\udfff]", text):  # how Python keeps bytes that it cannot decode
        raise InputError(f"{text} is not valid UTF-8, which MLflow needs. Rename the file.")
    word = Word.parse(text)
    if word.key and word.prefix in _PREFIXES and (word.value is not None or word.prefix == "~"):
        return word
    command = nearest_hint(text, SUBCOMMANDS)
    hint = command if command.endswith("?") else "Put a word that has spaces in quotes."
    if text in SUBCOMMANDS:
        hint = f"The command {text} comes before all other words."
    raise InputError(f"Expected key=value, as in penalty=lasso, not {text!r}. {hint}")


def subcommand_values(texts: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
    """The value of each key, as typed. The two `tracking.*` keys are always allowed."""
    known = [*keys, "tracking.uri", "tracking.experiment"]
    values = {}
    for word in map(Word.parse, texts):
        if word.value is None:
            raise InputError(
                f"Expected key=value, not {word.name!r}. The keys are {', '.join(known)}."
            )
        if word.name not in known:
            raise InputError(f"Unknown key {word.name!r}. {key_hint(word.name, known)}")
        values[word.name] = word.value
    return values


def tracking_from(values: Mapping[str, str]) -> Tracking:
    return Tracking(values.get("tracking.uri"), values.get("tracking.experiment"))


def key_hint(key: str, known: Sequence[str]) -> str:
    """Offer the nearest key. People often leave out its group, as in folds for cv.folds."""
    leaf = key.rpartition(".")[2]
    same_leaf = [name for name in known if name.rpartition(".")[2] == leaf]
    return f"Did you mean {same_leaf[0]!r}?" if same_leaf else nearest_hint(key, known)
