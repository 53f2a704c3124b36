"""Hydra's composition, done once for each choice of config groups.

Composing costs some 70 ms, and setting values on a copy a hundredth of that.
"""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.types import Override
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from regbench.config.arguments import Arguments
from regbench.config.job_config import ExecutionSettings, is_penalized_key
from regbench.errors import InputError

_NOT_A_CHOICE = "No match in the defaults list."  # in Hydra's words
_WRITTEN_OUT = "This config has it written out, so only its keys can be changed."


@dataclass(frozen=True)
class Base:
    """The config of one choice of groups, before any value is set."""

    whole: DictConfig
    own: DictConfig  # without Hydra's node, which is most of it
    keys: frozenset[str]  # dotted; a job has no use for any other

    @property
    def has_own_model(self) -> bool:
        return "model._target_" in self.keys

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.own)

    def with_values(self, overrides: Sequence[Override]) -> dict[str, Any]:
        config = pickle.loads(self._pickled)  # a copy, several times sooner than by deepcopy
        with _explained():
            ConfigLoaderImpl._apply_overrides_to_config(list(overrides), config)
            return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))


class Composer:
    def __init__(self, arguments: Arguments) -> None:
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "regbench")
        *theirs, built_in = arguments.folders
        search_path = create_config_search_path(str(built_in))
        for folder in theirs:
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery("main"))
        self.loader = ConfigLoaderImpl(search_path)
        self.config_name = arguments.config_name
        self.compose = cache(self._compose)

    def _compose(self, choices: tuple[str, ...]) -> Base:
        """`choices` are overrides of config groups and of Hydra's own settings."""
        with _explained():
            whole = self.loader.load_configuration(self.config_name, list(choices), RunMode.RUN)
        own = OmegaConf.masked_copy(whole, [str(key) for key in whole if key != "hydra"])
        OmegaConf.set_struct(own, True)
        with open_dict(own):  # a run's own config.yaml has no settings
            for key, default in asdict(ExecutionSettings()).items():
                own.setdefault(key, default)
            if isinstance(own.get("cv"), DictConfig):
                own.cv.setdefault("metric", "auto")
        keys = set(_dotted(OmegaConf.to_container(own)))
        if OmegaConf.select(own, "penalty.name") == "none":
            keys.discard("lambda")
        if "model._target_" in keys:
            keys = {key for key in keys if not is_penalized_key(key)}
        return Base(whole, own, frozenset(keys))


def _dotted(node: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield f"{prefix}{key}"
            yield from _dotted(value, f"{prefix}{key}.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except yaml.YAMLError as error:
        raise InputError(
            f"A config file is not valid YAML: {' '.join(str(error).split())}"
        ) from None
    except (HydraException, OmegaConfBaseException, ValueError, OSError) as error:
        sentences = [
            str(fault).strip().partition("\n")[0] for fault in (error, error.__cause__) if fault
        ]
        message = ": ".join(filter(None, sentences))
        raise InputError(message.replace(_NOT_A_CHOICE, _WRITTEN_OUT)) from None
