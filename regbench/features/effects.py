"""A fitted model in terms of the user's own columns: an effect for each column and each pair."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from regbench.arrays import Floats


@dataclass(frozen=True)
class Axis:
    """The places at which an effect is given: labels or, for a curve, numbers."""

    labels: tuple[str, ...] = ()
    points: tuple[float, ...] = ()
    quartiles: tuple[float, ...] = ()
    is_date: bool = False


@dataclass(frozen=True)
class Effect:
    """What one column, or one pair beyond its columns' own effects, adds to the score.

    Attributes
    ----------
    columns : tuple of str
        One name or two.
    importance : float
        The effect's standard deviation over the training rows, in the units of the score. Over
        three classes or more, the root of their mean variance.
    n_terms : int
        Its non-zero features. A column's effect may come from its pairs alone.
    axes : tuple of Axis
        One for each column. Only the most important effects have them.
    values : ndarray of shape (outputs, *places), or None
        The effect along the axes. For a pair, its mean in each cell, and NaN in one of few rows.
    if_missing : tuple of float
        For each output, the effect of a gap in a column of numbers that has some.
    """

    columns: tuple[str, ...]
    importance: float
    n_terms: int
    axes: tuple[Axis, ...] = ()
    values: Floats | None = None
    if_missing: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        return " × ".join(self.columns)


def effects_json(effects: Sequence[Effect]) -> str:
    def plain(values: Floats) -> list[object]:
        return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]

    return json.dumps([asdict(effect) for effect in effects], default=plain)


def effects_from_json(text: str | bytes) -> tuple[Effect, ...]:
    def with_tuples(node: dict[str, Any]) -> Axis | Effect:
        values = node.pop("values", None)
        fields: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in node.items()}
        if "columns" not in node:
            return Axis(**fields)
        return Effect(**fields, values=values and np.array(values, float))

    return tuple(json.loads(text, object_hook=with_tuples))
