"""The distinct labels of a column, and which spellings are one label."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from regbench.arrays import Indices
from regbench.data.tables.table import Column
from regbench.data.tables.words import MISSING, is_number, level_key, level_order, name_key

_SHORT_WORDS = {"no", "ok", "on", "up", "in", "ja", "si"}
_INITIALS = {"y", "n"}, {"t", "f"}, {"m", "f"}
# A second spelling is meant if it is in five rows, or in two and a tenth of all. Lower keeps more
# typos apart; higher merges more real codes.
_COMMON_ROWS, _COMMON_SHARE = 5, 0.1
_FEW_LEVELS = 20  # up to this many, rare labels are levels and not identifiers


@dataclass(frozen=True)
class Levels:
    labels: tuple[str, ...]  # in order, each in its most frequent spelling; a blank one is ""
    codes: Indices  # each row's position in `labels`
    remarks: tuple[str, ...]  # what was decided, with {} for the column's name


def levels_of(column: Column, as_written: bool = False) -> Levels:
    """Spellings of a word are one level, and so are 7 and 7.0 among numbers. Codes stay apart."""
    texts, codes = column.spellings
    counts: dict[str, int] = defaultdict(int)
    for text, count in zip(texts, np.bincount(codes, minlength=len(texts)), strict=True):
        counts[text] += int(count)
    alike = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        alike[level_key(text)].append(text)
    case_matters = not as_written and _case_matters(alike, counts)

    label_of: dict[str, str] = {}
    remarks = []
    for key, spellings in alike.items():
        if is_number(key):
            is_one = len(spellings) == 1 or (column.parsed and not as_written)
            is_padded = len(spellings) == 1 and re.match(r"0\d", spellings[0])
            label = key if is_one and not is_padded else None
        else:
            stays_apart = as_written or (case_matters and _is_code(spellings))
            label = None if stays_apart else spellings[0]
            if len(spellings) > 1 and not as_written:
                fate = (
                    "are codes, and stay apart,"
                    if stays_apart
                    else "are one level (see dataset.categorical)"
                )
                remarks.append(f"Labels that differ only in letter case {fate} in {{}}.")
        label_of |= {text: text if label is None else label for text in spellings}
    labels = sorted(
        set(label_of.values()), key=lambda label: (level_order(level_key(label)), label)
    )
    positions = {label: at for at, label in enumerate(labels)}
    codes = np.array([positions[label_of[text]] for text in texts], dtype=np.intp)[codes]
    return Levels(tuple(labels), codes, tuple(dict.fromkeys(remarks)))


def _case_matters(alike: dict[str, list[str]], counts: dict[str, int]) -> bool:
    """Whether some short code is common in two spellings, as the genotypes AA and Aa are."""
    if alike.keys() - MISSING in _INITIALS:
        return False
    return any(
        counts[spellings[1]]
        >= np.clip(_COMMON_SHARE * sum(map(counts.__getitem__, spellings)), 2, _COMMON_ROWS)
        for spellings in alike.values()
        if len(spellings) > 1 and _is_code(spellings)
    )


def _is_code(spellings: list[str]) -> bool:
    key = name_key(spellings[0])
    if key in _SHORT_WORDS or key in MISSING:
        return False
    is_no_word = any(text not in (text.lower(), text.upper(), text.title()) for text in spellings)
    return len(key) <= 2 or len(set(key)) == 1 or (len(key) <= 6 and is_no_word)


def mostly_unique(column: Column) -> bool:
    """Whether every label is unique or, among many labels, most rows' are."""
    labels = pc.utf8_lower(pc.utf8_trim_whitespace(column.cells.cast("string")))
    counts = np.asarray(pc.value_counts(labels).field("counts"))
    singletons, n = (counts == 1).sum(), len(labels)
    return bool(singletons == n or (len(counts) > _FEW_LEVELS and singletons > n / 2))
