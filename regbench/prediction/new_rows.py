"""New rows, from a file or a data frame, turned into the features that a model was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
lazy import pandas as pd

from regbench.arrays import Floats, Indices, Matrix
from regbench.data.columns import matching
from regbench.data.columns.encode import encode, feature_matrix, level_codes
from regbench.data.columns.svmlight_rows import SvmlightLayout, svmlight_rows
from regbench.data.columns.target import known_targets
from regbench.data.columns.target_columns import offsets_of, with_events
from regbench.data.dataset import count_gaps
from regbench.data.tables.frames import frame_table
from regbench.data.tables.options import ReadOptions
from regbench.data.tables.source import Source
from regbench.data.tables.table import Column, Names, Table
from regbench.data.tables.words import counted, on_lines, quoted
from regbench.errors import InputError
from regbench.features.levels import new_level_effects
from regbench.features.log_target import overshoots
from regbench.prediction.predictor import Predictor
from regbench.schema import DATE, Category

_MOST_FAR_COLUMNS = 5  # to name


@dataclass(frozen=True)
class NewRows:
    X: Matrix
    lines: Indices
    level_effects: Floats | float = 0.0  # (rows, outputs): what stands in for levels that are new
    kept: list[Column] = field(default_factory=list)  # to copy beside the predictions
    notes: list[str] = field(default_factory=list)
    y: Floats | None = None  # the targets, if a file has any. NaN where one is missing
    offsets: Floats | None = None

    def scores(self, predictor: Predictor) -> Floats:
        return predictor.scores(self.X, self.level_effects, self.offsets)

    def means(self, predictor: Predictor) -> Floats:
        """A number a row, or the classes' probabilities."""
        return predictor.loss.predictions(self.scores(predictor))


def rows_from_file(
    predictor: Predictor,
    path: str,
    options: ReadOptions,
    keep: Sequence[str] = (),
    index_base: int | None = None,
) -> NewRows:
    source, encoding = Source(path), predictor.encoding
    if source.is_svmlight:
        if predictor.target_columns.exposure or predictor.target_columns.offset:
            raise InputError("The model needs an exposure or offset, which svmlight cannot name.")
        if keep:
            raise InputError("An svmlight file has no named columns. Leave keep out.")
        layout = SvmlightLayout(predictor.columns, predictor.index_range, predictor.column_means)
        X, labels = svmlight_rows(layout, source, index_base, predictor.target_name)
        return _with_targets(predictor, labels, NewRows(X, labels.lines, notes=labels.notes))
    if index_base is not None:
        raise InputError(f"{source.path.name} is not svmlight. Leave dataset.index_base out.")
    table = matching.table_like(encoding, source, options)
    kept = sorted(Names(table).several(keep, "keep"))
    matching.parse_like(encoding, table, options, kept)
    matching.drop_totals(encoding, table)
    rows = _with_targets(predictor, table, _encoded(predictor, table))
    if gaps := count_gaps(rows.X):
        rows.notes.append(f"{counted(gaps, 'missing value')}: the training mean stands in.")
    return replace(rows, kept=[table.columns[position] for position in kept])


def rows_from_frame(predictor: Predictor, frame: pd.DataFrame) -> NewRows:
    if not len(frame):
        return NewRows(np.empty((0, len(predictor.columns))), np.arange(0))
    table = frame_table(frame)
    matching.restore_lost_levels(predictor.encoding, table, predictor.column_means)
    matching.parse_like(predictor.encoding, table, ReadOptions())
    return _encoded(predictor, table)


def overshoot_notes(predictor: Predictor, means: Floats, lines: Indices) -> list[str]:
    largest = predictor.model.largest_target
    if largest is None or not len(rows := overshoots(means, largest)):
        return []
    return [
        f"On {on_lines(np.sort(lines[rows]).tolist())} the prediction, up to {means[rows[0]]:.6g}, "
        f"is past every training target (about {largest:.6g} at most). A log target turns an "
        "unusual row into a huge prediction, so do not trust those."
    ]


def _encoded(predictor: Predictor, table: Table) -> NewRows:
    encoding, model = predictor.encoding, predictor.model
    columns = matching.input_columns(encoding, table)
    X, effects = feature_matrix(encoding, columns), np.zeros((len(table.lines), len(model.coef)))
    far_notes, is_clipped = [], bool(model.features and model.features.recipe.clips)
    for at, (column, (source, span)) in enumerate(zip(columns, encoding.spans, strict=True)):
        if isinstance(source, Category):
            is_new = (codes := level_codes(source, column)) < 0
            if len(source.levels) > 2:  # of two levels, a third is a gap in their one feature
                is_new |= predictor.column_means[span][codes] == 0  # its rows all had weight 0
                if not model.features:  # a recipe is given the levels' shares instead
                    effect = new_level_effects(
                        model.coef, encoding.one_hot, model.means, np.array([at])
                    )
                    effects[is_new] += effect.T
            table.notes.extend(matching.new_level_notes(column, is_new))
        elif predictor.ranges is not None and (model.features or model.coef[:, span].any()):
            low, high = predictor.ranges[:, span.start]
            far_notes += _far_notes(column, encode(source, column)[1], low, high, is_clipped)
    if more := len(far_notes[_MOST_FAR_COLUMNS:]):
        far_notes[_MOST_FAR_COLUMNS:] = [f"So do cells in {counted(more, 'more column')}."]
    offsets = offsets_of(table, predictor.target_columns)
    return NewRows(X, table.lines, effects, notes=[*table.notes, *far_notes], offsets=offsets)


def _far_notes(
    column: Column, values: Floats, low: float, high: float, is_clipped: bool
) -> list[str]:
    """Of values that are outside the training range by more than half its width."""
    rows = np.flatnonzero(np.abs(values - (low + high) / 2) > high - low)
    if not len(rows) or low == high:  # a constant has no range, and no effect
        return []
    is_date = column.parsed and column.parsed.kind == DATE
    cells = [column.cell(row) if is_date else f"{values[row]:.6g}" for row in rows[:5]]
    span = "" if is_date else f" (about {low:.6g} to {high:.6g})"
    fate = "take the nearest end of the range" if is_clipped else "extrapolate"
    return [
        f"{quoted(column.name)} lies far outside its training range{span} on "
        f"{on_lines(column.lines[rows].tolist())}: {', '.join(cells)}. Those predictions "
        f"{fate}. Check the cells and their units, and blank any code for missing."
    ]


def _with_targets(predictor: Predictor, table: Table, rows: NewRows) -> NewRows:
    """Cells that cannot be read cost only the score: the predictions do not need them."""
    if len(found := Names(table).matches(predictor.target_name)) != 1:
        return rows
    try:
        y = known_targets(
            target := table.columns[found[0]], predictor.classes, predictor.is_against_rest
        )
        y = with_events(y, target, table, predictor.target_columns)
    except InputError as error:
        return replace(rows, notes=[*rows.notes, f"The predictions are not scored. {error}"])
    return rows if np.isnan(y).all() else replace(rows, y=y)
