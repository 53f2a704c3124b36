"""A DataFrame with text or dates, as the estimators take it."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from pandas import DataFrame

from regbench.arrays import Floats, Matrix
from regbench.data.tables.words import tidy
from regbench.features.effects import Effect
from regbench.schema import NUMBER, Encoding
lazy from regbench.data.columns.encode import feature_matrix
lazy from regbench.data.columns.inputs import choose_inputs
lazy from regbench.data.tables.frames import frame_table
lazy from regbench.data.tables.kinds import recognise
lazy from regbench.data.tables.options import ReadOptions


def needs_encoding(X: Any) -> bool:
    if not hasattr(X, "infer_objects") or X.ndim != 2:
        return False
    return len(_numeric_positions(X)) < X.shape[1]


def unused_columns(frame: DataFrame, encoding: Encoding) -> dict[str, int]:
    """For each, how many features come before it."""
    ends, place = {one.name: span.stop for one, span in encoding.spans}, 0
    unused: dict[str, int] = {}
    for name in (tidy(str(name)) for name in frame.columns):
        place = ends.get(name, place)
        unused |= {} if name in ends else {name: place}
    return unused


def column_importances(effects: Sequence[Effect], columns: Sequence[str]) -> Floats:
    """The root of a column's own variance and half that of each of its pairs."""
    variances = dict.fromkeys(names := [tidy(name) for name in columns], 0.0)
    for effect in effects:
        for name in effect.columns:
            variances[tidy(name)] += effect.importance**2 / len(effect.columns)
    return np.sqrt([variances[name] for name in names])


def _numeric_positions(frame: DataFrame) -> list[int]:
    return [at for at, dtype in enumerate(frame.infer_objects().dtypes) if dtype.kind in "biuf"]


def encode_frame(frame: DataFrame) -> tuple[Encoding, Matrix]:
    """Every column of numbers is kept, as it would be in an array."""
    table = frame_table(frame := frame.infer_objects())
    kinds = {str(name): dtype for name, dtype in frame.dtypes.items()}
    dtypes = [kinds[table.untidy_names.get(one.name, one.name)] for one in table.columns]
    numeric = [at for at, dtype in enumerate(dtypes) if dtype.kind in "iuf"]
    labels = [at for at, dtype in enumerate(dtypes) if dtype.name == "category"]
    formats = recognise(table, ReadOptions(), labels, dict.fromkeys(numeric, NUMBER))
    inputs = choose_inputs(dict(enumerate(table.columns)), labels, numeric, table.notes)
    if unused := [one.name for at, one in enumerate(table.columns) if at not in inputs]:
        warnings.warn(
            f"Left out, as identifiers or as the same in every row: {', '.join(unused)}. "
            "To keep a column of labels, give it the dtype category.",
            stacklevel=4,
        )
    encoding = Encoding(tuple(inputs.values()), formats, (), table.untidy_names)
    return encoding, feature_matrix(encoding, [table.columns[position] for position in inputs])
