"""Everything that one run logs, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mlflow.entities import DatasetInput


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
    status: str = "FINISHED"
