"""The files that keep a run's folds, path and history: plain CSV and NumPy, with no pickle.

Readers take columns by name and ignore others, so a later release may add some.
"""

from __future__ import annotations

import csv
import io
from dataclasses import astuple, fields
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from regbench.data.tables.export import csv_text
from regbench.result import FoldScore, History, PathSummary, Result

if TYPE_CHECKING:
    from mlflow.entities import Run

    from regbench.tracking.store import Store

FOLDS_FILE = "folds.csv"
PATH_FILE = "path.npz"
HISTORY_FILE = "history.csv"

_FOLD_TYPES = get_type_hints(FoldScore)


def result_files(result: Result) -> dict[str, bytes]:
    files = {FOLDS_FILE: csv_text(_FOLD_TYPES, map(astuple, result.folds)).encode()}
    if result.path is not None:
        np.savez_compressed(path := io.BytesIO(), allow_pickle=False, **vars(result.path))
        files[PATH_FILE] = path.getvalue()
    if result.history is not None:
        columns = vars(result.history)
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        files[HISTORY_FILE] = csv_text(columns, rows).encode()
    return files


def read_folds(store: Store, run: Run) -> tuple[FoldScore, ...]:
    return tuple(
        FoldScore(**{name: kind(row.get(name) or "nan") for name, kind in _FOLD_TYPES.items()})
        for row in _rows(store.read_artifact(run, FOLDS_FILE))
    )


def read_path(store: Store, run: Run) -> PathSummary:
    with np.load(io.BytesIO(store.read_artifact(run, PATH_FILE))) as arrays:
        stored = {"rare": np.arange(0), **arrays}  # the first release did not store it
    parts: dict[str, Any] = {field.name: stored[field.name] for field in fields(PathSummary)}
    parts["names"] = tuple(parts["names"].tolist())
    return PathSummary(**parts)


def read_history(store: Store, run: Run) -> History | None:
    """None for a solver that has no epochs."""
    if "history/objective" not in run.data.metrics:
        return None
    rows = _rows(store.read_artifact(run, HISTORY_FILE))
    columns: dict[str, Any] = {
        field.name: np.array([float(row[field.name] or "nan") for row in rows])
        for field in fields(History)
    }
    columns["epochs"] = columns["epochs"].astype(np.intp)
    return History(**columns)


def _rows(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode())))
