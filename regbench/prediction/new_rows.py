"""New rows, from a file or a data frame, turned into the features that a model was fitted to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.columns.encode import encode, feature_matrix, level_codes
from regbench.data.dataset import count_gaps
from regbench.data.tables.frames import frame_table
from regbench.data.tables.kinds import recognise
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.rows import drop_non_data, drop_repeated_headers
from regbench.data.tables.source import Source
from regbench.data.tables.table import Column, Mask, Names, Table
from regbench.data.tables.words import counted, listed, on_lines, quoted
from regbench.errors import InputError
from regbench.features.levels import new_level_effects
from regbench.prediction.predictor import Predictor
from regbench.prediction.svmlight_rows import svmlight_rows
from regbench.schema import BLANK, DATE, Category, Encoding

if TYPE_CHECKING:
    import pandas as pd

_MOST_FAR_COLUMNS = 5  # to name
_MISSING_TO_PANDAS = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "None", "NULL", "null", "NaN", "nan"}


@dataclass(frozen=True)
class NewRows:
    X: Matrix
    lines: Indices
    offsets: Floats | float = 0.0  # (rows, outputs): what stands in for levels that are new
    kept: list[Column] = field(default_factory=list)  # to copy beside the predictions
    notes: list[str] = field(default_factory=list)


def rows_from_file(
    predictor: Predictor,
    path: str,
    options: ReadOptions,
    keep: Sequence[str] = (),
    index_base: int | None = None,
) -> NewRows:
    source, encoding = Source(path), predictor.encoding
    if source.is_svmlight:
        if keep:
            raise InputError("An svmlight file has no named columns. Leave keep out.")
        X = svmlight_rows(predictor, source, index_base, notes := list[str]())
        return NewRows(X, np.arange(1, X.shape[0] + 1), notes=notes)
    if index_base is not None:
        raise InputError(f"{source.path.name} is not svmlight. Leave dataset.index_base out.")
    header = not encoding.numbered if options.header is None else options.header
    options = replace(options, missing=(*options.missing, *encoding.missing), header=header)
    table = source.table([source.name for source in encoding.inputs], options)
    if not header:
        _name_by_position(table, encoding)
    positions = _positions(table, encoding)
    kept = sorted(Names(table).several(keep, "keep"))
    drop_repeated_headers(table)
    labels = _label_columns(encoding, positions)
    recognise(table, options, {*labels, *kept}, _kinds(encoding, positions), encoding.formats)
    familiar = [
        at for at, source in labels.items() if level_codes(source, table.columns[at]).min() >= 0
    ]
    # A row in doubt gets a prediction, which harms no other row.
    drop_non_data(table, declared=familiar, refuse_doubtful=False)
    rows = _encoded(predictor, table, positions)
    if gaps := count_gaps(rows.X):
        rows.notes.append(f"{counted(gaps, 'missing value')}: the training mean stands in.")
    return replace(rows, kept=[table.columns[position] for position in kept])


def rows_from_frame(predictor: Predictor, frame: pd.DataFrame) -> NewRows:
    encoding = predictor.encoding
    if frame.empty:
        return NewRows(np.empty((0, len(predictor.columns))), np.arange(0))
    table = frame_table(frame)
    positions = _positions(table, encoding)
    labels = _label_columns(encoding, positions)
    means = dict(zip(predictor.columns, predictor.column_means, strict=True))
    for position, category in labels.items():
        _restore_lost_level(table, position, category, means)
    options = ReadOptions(missing=encoding.missing)
    recognise(table, options, labels, _kinds(encoding, positions), encoding.formats)
    return _encoded(predictor, table, positions)


def _encoded(predictor: Predictor, table: Table, positions: list[int]) -> NewRows:
    encoding, model = predictor.encoding, predictor.model
    columns = [table.columns[position] for position in positions]
    X, offsets = feature_matrix(encoding, columns), np.zeros((len(table.lines), len(model.coef)))
    far_notes = []
    for at, (column, (source, span)) in enumerate(zip(columns, encoding.spans, strict=True)):
        if isinstance(source, Category):
            is_new = (codes := level_codes(source, column)) < 0
            if len(source.levels) > 2:  # of two levels, a third is a gap in their one feature
                is_new |= predictor.column_means[span][codes] == 0  # its rows all had weight 0
                if not model.features:  # a recipe is given the levels' shares instead
                    effect = new_level_effects(
                        model.coef, encoding.one_hot, model.means, np.array([at])
                    )
                    offsets[is_new] += effect.T
            table.notes.extend(_new_level_notes(column, is_new))
        elif predictor.ranges is not None and (model.features or model.coef[:, span].any()):
            far_notes += _far_notes(
                column, encode(source, column)[1], *predictor.ranges[:, span.start]
            )
    if more := len(far_notes[_MOST_FAR_COLUMNS:]):
        far_notes[_MOST_FAR_COLUMNS:] = [f"So do cells in {counted(more, 'more column')}."]
    return NewRows(X, table.lines, offsets, notes=[*table.notes, *far_notes])


def _new_level_notes(column: Column, is_new: Mask) -> list[str]:
    if not is_new.any():
        return []
    texts, codes = column.spellings
    labels = [texts[code] or BLANK for code in np.unique(codes[is_new])]
    return [
        f"{quoted(column.name)} has a level that training never saw in "
        f"{counted(int(is_new.sum()), 'row')}: {listed(labels)}. "
        "The average over the training rows' levels stands in."
    ]


def _far_notes(column: Column, values: Floats, low: float, high: float) -> list[str]:
    """Of values that are outside the training range by more than half its width."""
    rows = np.flatnonzero(np.abs(values - (low + high) / 2) > high - low)
    if not len(rows):
        return []
    is_date = column.parsed and column.parsed.kind == DATE
    cells = [column.cell(row) if is_date else f"{values[row]:.6g}" for row in rows[:5]]
    span = "" if is_date else f" (about {low:.6g} to {high:.6g})"
    return [
        f"{quoted(column.name)} lies far outside its training range{span} on "
        f"{on_lines(column.lines[rows].tolist())}: {', '.join(cells)}. Those predictions "
        "extrapolate. Check the cells and their units, and blank any code for missing."
    ]


def _name_by_position(table: Table, encoding: Encoding) -> None:
    """A file with no header has the training file's columns, with or without the target."""
    if not encoding.numbered:
        raise InputError("The model takes its columns by name. Give the file a header.")
    width, target = encoding.numbered
    if len(table.columns) not in (width, width - 1):
        raise InputError(
            f"The file has {counted(len(table.columns), 'column')}. With no header, it needs the "
            f"training file's {width}, or all of those but the target."
        )
    numbers = [n for n in range(1, width + 1) if n != target or len(table.columns) == width]
    table.columns[:] = [
        replace(column, name=str(n)) for column, n in zip(table.columns, numbers, strict=True)
    ]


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
