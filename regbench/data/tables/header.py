"""Which of a table's first rows is its header."""

from collections.abc import Sequence
from dataclasses import dataclass

from regbench.data.tables.words import name_key

# The header is looked for among this many rows, or in fewer if they are very wide.
HEAD_ROWS = 200
HEAD_CHARACTERS = 200_000


@dataclass(frozen=True)
class Header:
    position: int
    n_wanted: int  # how many of the wanted names it holds
    leads: bool  # no row above it is as full


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header:
    """The first of the fullest rows among those that hold the most wanted names.

    A title may hold the target's name too, but it has fewer cells.
    """
    keys = set(map(name_key, wanted))
    found = {cell: key for cell in set().union(*rows) if (key := name_key(cell)) in keys}
    hits = [len({found[cell] for cell in found.keys() & row}) for row in rows]
    # The first cell always counts: an index column has no name.
    fullness = [sum(map(bool, map(str.strip, row[1:]))) + any(row) for row in rows]
    position = max(range(len(rows)), key=lambda at: (hits[at], fullness[at], -at))
    leads = all(above < fullness[position] for above in fullness[:position])
    return Header(position, hits[position], leads)
