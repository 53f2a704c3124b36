"""What the config folders offer, read from the files themselves, for help and for hints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

GROUPS = ("dataset", "penalty", "solver", "cv", "loss", "features", "model", "study")


@dataclass(frozen=True)
class Option:
    """One file of a config group, such as solver/gd.yaml."""

    group: str
    name: str
    text: str

    @property
    def description(self) -> str:
        comments = (line[1:].strip() for line in self.text.splitlines() if line.startswith("#"))
        return next((line for line in comments if not line.startswith("@package")), "")

    @property
    def keys(self) -> list[str]:
        if self.group == "study":  # its file sets the keys of other groups
            return []
        try:
            content = yaml.safe_load(self.text) or {}
        except yaml.YAMLError:  # it is reported when it is chosen
            return []
        own = [key for key in content if key not in ("name", "_target_", "defaults")]
        return [f"{self.group}.{key}" for key in own]


def options(folders: Sequence[Path], group: str) -> list[Option]:
    files = {file.stem: file for folder in folders[::-1] for file in folder.glob(f"{group}/*.yaml")}
    return [
        Option(group, name, file.read_text(encoding="utf-8-sig", errors="replace"))
        for name, file in sorted(files.items())
    ]
