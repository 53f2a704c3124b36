"""New rows in svmlight format. A file does not say whether its indices start at 0 or at 1."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from regbench.arrays import Floats
from regbench.data.tables.kinds import recognise
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.source import Source
from regbench.data.tables.svmlight import feature_name, read_svmlight
from regbench.data.tables.table import Table, cells_of
from regbench.data.tables.words import counted, listed
from regbench.errors import InputError

_BEYOND_CHANCE = 3  # standard errors


class SvmlightLayout(NamedTuple):
    """Of the training file."""

    names: tuple[str, ...]
    index_range: tuple[int, int] | None
    means: Floats


def label_table(name: str, labels: Floats) -> Table:
    table = Table(np.arange(1, len(labels) + 1))
    table.add(name, cells_of(labels))
    recognise(table, ReadOptions(), keep_text=())
    return table


def svmlight_rows(
    layout: SvmlightLayout, source: Source, base: int | None, target: str
) -> tuple[sparse.csr_array, Table]:
    """The training file's features, and the labels with any notes.

    `base` is the file's first index, if the user has given it.
    """
    pairs, names, file = read_svmlight(source), layout.names, source.path.name
    X, labels = pairs.X, label_table(target, pairs.labels)
    notes = labels.notes
    indices = np.array([int(name[1:]) for name in names if name[1:].isdecimal()], np.intp)
    if tuple(map(feature_name, indices)) != names:
        raise InputError(f"{file} is svmlight, and the model needs named columns: {listed(names)}.")
    first, last = layout.index_range or (min(indices[0], 1), indices[-1])
    if base is None:
        base = _base(X, first, last, indices, layout.means, file, notes)
    elif base == 1 and (X.indices == 0).any():
        raise InputError(f"{file} holds the index 0. Say dataset.index_base=0.")
    if base != first:
        notes.append(f"Indices start at {base} here and at {first} in training, and were matched.")
    if unknown := int(np.count_nonzero(X.indices - base + first > last)):
        notes.append(f"Ignored {counted(unknown, 'value')} past the training file's last index.")
    return _columns(X, indices - first + base), labels


def _columns(X: sparse.csr_array, indices: np.ndarray) -> sparse.csr_array:
    shape = X.shape[0], max(X.shape[1], indices[-1] + 1)  # absent indices are zeros
    return sparse.csr_array((X.data, X.indices, X.indptr), shape)[:, indices]


def _base(
    X: sparse.csr_array,
    first: int,
    last: int,
    indices: np.ndarray,
    means: Floats,
    file: str,
    notes: list[str],
) -> int:
    """By the least and greatest index or, where those leave it open, as in training."""
    width, top = last - first + 1, X.indices.max(initial=0)
    is_in_doubt = False
    if (X.indices == 0).any():
        if first == 0 or top < width:
            return 0
        is_in_doubt = True  # the training file may have started at 0 too, and never used it
    elif top == width:
        return 1
    else:
        # Under the right base, the rows resemble the training means more than under the other.
        same, other = (_columns(X, indices - first + one) for one in (first, 1 - first))
        gains = (other - same) @ means  # in resemblance, under the other base
        margin = _BEYOND_CHANCE * gains.std() / np.sqrt(max(len(gains) - 1, 1))
        is_in_doubt = gains.mean() > margin and len(gains) > 1
        if not is_in_doubt and -gains.mean() <= margin:
            notes.append(
                f"Nothing shows where the indices start, so {first} was taken, as in training. "
                f"If it is {1 - first}, say dataset.index_base={1 - first}."
            )
    if is_in_doubt:
        raise InputError(
            f"The indices of {file} seem to start at {1 - first}, and in training they started at "
            f"{first}. Say dataset.index_base=0 or dataset.index_base=1 for this file."
        )
    return first
