"""The distinct labels of a text column."""

from dataclasses import dataclass

import numpy as np

from regbench.arrays import Indices
from regbench.data.tables.table import Column
from regbench.data.tables.words import is_number, level_key, level_order


@dataclass(frozen=True)
class Levels:
    labels: tuple[str, ...]  # in order, each in its most frequent spelling; a blank one is ""
    codes: Indices  # each row's position in `labels`
    merged: tuple[str, ...]  # the labels that were also written in another letter case


def levels_of(column: Column) -> Levels:
    texts, codes = column.spellings
    keys = list(map(level_key, texts))
    counts = np.bincount(codes, minlength=len(texts))
    spelled: dict[str, str] = {}
    merged = set()
    for at in sorted(range(len(texts)), key=lambda at: (-counts[at], texts[at])):
        label = keys[at] if is_number(keys[at]) else texts[at]
        if spelled.setdefault(keys[at], label) != label:
            merged.add(spelled[keys[at]])
    positions = {key: at for at, key in enumerate(sorted(spelled, key=level_order))}
    return Levels(
        labels=tuple(spelled[key] for key in positions),
        codes=np.array([positions[key] for key in keys], dtype=np.intp)[codes],
        merged=tuple(sorted(merged)),
    )
