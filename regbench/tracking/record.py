"""Everything that one run logs, as plain values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mlflow.entities import DatasetInput

from regbench.report.text import printable


@dataclass(frozen=True)
class RunRecord:
    name: str
    params: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    artifacts: Mapping[str, bytes] = field(default_factory=dict)  # by path
    curves: Mapping[str, Mapping[int, float]] = field(default_factory=dict)  # step → value
    inputs: Sequence[DatasetInput] = ()
    seconds: float = 0.0  # the work that came before logging
    ended: int | None = None  # in milliseconds since 1970, if not now
    status: str = "FINISHED"


def description(sentences: Iterable[str]) -> str:
    return "\n\n".join(map(markdown_text, sentences))


def markdown_text(text: str) -> str:
    """Text that stays text, by character references: MLflow's Markdown does not honour a
    backslash before `<`."""
    signs = re.compile(r"[\\`*_\[\]<>&#|~:@/]|(?<=www)\.")
    return signs.sub(lambda sign: f"&#{ord(sign[0])};", printable(text))
