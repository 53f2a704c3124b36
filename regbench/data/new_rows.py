"""New rows, from a file or a data frame, turned into the features that a model was fitted to."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from regbench.arrays import Indices, Matrix
from regbench.data.encoding import BLANK, Category, Encoding, count_gaps
from regbench.data.predictor import Predictor
from regbench.data.tables.frames import frame_table
from regbench.data.tables.kinds import recognise
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.svmlight import feature_name, read_svmlight
from regbench.data.tables.table import Column, Names, Table
from regbench.data.tables.words import counted, listed, quoted
from regbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MISSING_TO_PANDAS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "None", "NULL", "null", "NaN", "nan"}


@dataclass(frozen=True)
class NewRows:
    X: Matrix
    lines: Indices
    kept: list[Column] = field(default_factory=list)  # to copy beside the predictions
    notes: list[str] = field(default_factory=list)


def rows_from_file(
    predictor: Predictor, path: str, options: ReadOptions, keep: Sequence[str] = ()
) -> NewRows:
    source = Source(path)
    if source.is_svmlight:
        if keep:
            raise InputError("An svmlight file has no named columns. Leave keep out.")
        return _from_svmlight(predictor, source)
    encoding = predictor.encoding
    options = replace(options, missing=(*options.missing, *encoding.missing))
    table = source.table([source.name for source in encoding.inputs], options)
    positions = _positions(table, encoding)
    kept = sorted(Names(table).several(keep, "keep"))
    drop_repeated_headers(table)
    labels = _label_columns(encoding, positions)
    recognise(table, options, {*labels, *kept}, _kinds(encoding, positions), encoding.habits)
    familiar = [at for at, source in labels.items() if source.codes(table.columns[at]).min() >= 0]
    # A row in doubt gets a prediction, which harms no other row.
    drop_non_data(table, vouched=familiar, refuse_doubtful=False)
    for position, category in labels.items():
        table.notes.extend(_unseen_notes(category, table.columns[position]))
    X = encoding.matrix([table.columns[position] for position in positions])
    if gaps := count_gaps(X):
        table.notes.append(f"{counted(gaps, 'missing value')}: the training mean stands in.")
    return NewRows(X, table.lines, [table.columns[position] for position in kept], table.notes)


def rows_from_frame(predictor: Predictor, frame: pd.DataFrame) -> Matrix:
    encoding = predictor.encoding
    if frame.empty:
        return np.empty((0, len(predictor.feature_names)))
    table = frame_table(frame)
    positions = _positions(table, encoding)
    labels = _label_columns(encoding, positions)
    means = dict(zip(predictor.feature_names, predictor.model.means, strict=True))
    for position, category in labels.items():
        _restore_lost_level(table, position, category, means)
    options = ReadOptions(missing=encoding.missing)
    recognise(table, options, labels, _kinds(encoding, positions), encoding.habits)
    for position, category in labels.items():
        table.notes.extend(_unseen_notes(category, table.columns[position]))
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return encoding.matrix([table.columns[position] for position in positions])


def _positions(table: Table, encoding: Encoding) -> list[int]:
    names = Names(table)
    if absent := [source.name for source in encoding.inputs if not names.matches(source.name)]:
        raise InputError(
            f"The table lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent)}. Add {'it' if len(absent) == 1 else 'them'}; cells may be blank."
        )
    return [names.one(source.name, "a feature") for source in encoding.inputs]


def _kinds(encoding: Encoding, positions: list[int]) -> dict[int, str]:
    return dict(zip(positions, (source.kind for source in encoding.inputs), strict=True))


def _label_columns(encoding: Encoding, positions: list[int]) -> dict[int, Category]:
    pairs = zip(positions, encoding.inputs, strict=True)
    return {position: source for position, source in pairs if isinstance(source, Category)}


def _unseen_notes(category: Category, column: Column) -> list[str]:
    unseen = category.codes(column) < 0
    if not unseen.any():
        return []
    texts, codes = column.spellings
    labels = [texts[code] or BLANK for code in np.unique(codes[unseen])]
    return [
        f"{quoted(column.name)} has a level that training never saw in "
        f"{counted(int(unseen.sum()), 'row')}: {listed(labels)}."
    ]


def _restore_lost_level(
    table: Table, position: int, category: Category, means: Mapping[str, float]
) -> None:
    """pandas reads labels such as None and NA as missing. Give them back."""
    column = table.columns[position]
    lost = [level for level in category.levels if level in _MISSING_TO_PANDAS]
    # If one such label is still there, the frame was not read that way.
    if not (lost and column.cells.null_count) or set(column.spellings[0]) & (set(lost) - {""}):
        return
    shares = [means[name] for name in category.feature_names]
    by_level = [1 - shares[0], *shares] if len(category.levels) == 2 else shares
    likeliest = max(lost, key=lambda level: by_level[category.levels.index(level)])
    if len(lost) > 1:
        table.notes.append(
            f"A missing value in {quoted(column.name)} could be any of the levels "
            f"{listed([level or BLANK for level in lost])}, and was taken as the commonest. "
            "To tell them apart, read the table with keep_default_na=False."
        )
    table.columns[position] = replace(
        column, cells=column.cells.cast("string").fill_null(likeliest)
    )


def _from_svmlight(predictor: Predictor, source: Source) -> NewRows:
    X = read_svmlight(source).X
    names = predictor.feature_names
    indices = [int(name[1:]) for name in names if name[1:].isdecimal()]
    if tuple(map(feature_name, indices)) != names:
        raise InputError(
            f"{source.path.name} is svmlight, and the model needs named columns: {listed(names)}."
        )
    shape = X.shape[0], max(X.shape[1], max(indices) + 1)  # absent indices are zeros
    X = sparse.csr_array((X.data, X.indices, X.indptr), shape)
    return NewRows(X[:, indices], np.arange(1, X.shape[0] + 1))
