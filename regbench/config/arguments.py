"""The flags that stand among the `key=value` words, on the command line or in Python."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from regbench import __version__
from regbench.config.words import Word
from regbench.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries conf/ inside the package, and a checkout beside it.
BUILT_IN_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


@dataclass(frozen=True)
class Arguments:
    words: tuple[str, ...]
    multirun: bool = False
    folders: tuple[Path, ...] = (BUILT_IN_CONF,)  # of configs; an earlier one hides a later one
    config_name: str = "config"
    show_config: bool = False
    help: bool = False


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See regbench --help.")


def parse_arguments(argv: Sequence[str]) -> Arguments:
    parser = _Parser(prog="regbench", add_help=False, allow_abbrev=False)
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--version", action="version", version=f"regbench {__version__}")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--config-dir", "-cd", "--config-path", "-cp", action="append", default=[])
    parser.add_argument("--config-name", "-cn", default="config")
    parser.add_argument("--cfg", "-c", choices=["job"])
    # What is left over keeps its order, so that a flag may stand between words.
    flags, words = parser.parse_known_args(argv)
    for word in words:
        if word.startswith("-"):
            raise InputError(
                f"Unknown option {Word.parse(word).name}. Settings are written key=value with no "
                "dashes, as in penalty=lasso. See regbench --help."
            )
    folders = [Path(name).expanduser().resolve() for name in flags.config_dir]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir needs a folder, and there is none at {folder}.")
    return Arguments(
        words=tuple(words),
        multirun=flags.multirun,
        folders=(*folders, BUILT_IN_CONF),
        config_name=flags.config_name,
        show_config=flags.cfg is not None,
        help=flags.help or words == ["help"],
    )
