"""The files that keep a run's folds, path and so on: plain CSV and NumPy, with no pickle.

Readers take columns by name and ignore others, so a later release may add some.
"""

import csv
import io
import json
from dataclasses import astuple, fields
from typing import Any, get_type_hints

import numpy as np
lazy from mlflow.entities import Run

from regbench.data.tables.export import csv_text
from regbench.features.effects import Effect, effects_from_json, effects_json
from regbench.report.runs import StoredCoefficients
from regbench.result import FoldScore, History, PathSummary, Result
from regbench.tracking import names
from regbench.tracking.model import MODEL_FILE
lazy from regbench.tracking.store import Store

COEFFICIENTS_FILE = "coefficients.csv"
FOLDS_FILE = "folds.csv"
PATH_FILE = "path.npz"
HISTORY_FILE = "history.csv"
EFFECTS_FILE = "effects.json"

_COEFFICIENT_COLUMNS = {
    "coefficient",
    "standardized",
    "selection_frequency",
    "rows",
    "true",
    "stability",
}
_FOLD_TYPES = get_type_hints(FoldScore)


def result_files(result: Result) -> dict[str, bytes]:
    files = {FOLDS_FILE: csv_text(_FOLD_TYPES, map(astuple, result.folds)).encode()}
    if result.path is not None:
        np.savez_compressed(path := io.BytesIO(), allow_pickle=False, **vars(result.path))
        files[PATH_FILE] = path.getvalue()
    if result.effects:
        files[EFFECTS_FILE] = effects_json(result.effects).encode()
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


def read_effects(store: Store, run: Run) -> tuple[Effect, ...]:
    if names.EFFECTS not in run.data.tags:
        return ()
    return effects_from_json(store.read_artifact(run, EFFECTS_FILE))


def read_coefficients(store: Store, run: Run) -> StoredCoefficients:
    """Names come from the model, since the CSV puts an apostrophe before some. The model is not
    built, so its plug-ins need not be at hand."""
    model = json.loads(store.read_artifact(run, MODEL_FILE))
    header, *rows = csv.reader(io.StringIO(store.read_artifact(run, COEFFICIENTS_FILE).decode()))
    shape = len(model["intercept"]), 1 + len(model["features"])  # the intercept comes first
    columns = {
        name: np.reshape([float(row[place] or "nan") for row in rows], shape)[:, 1:]
        for place, name in enumerate(header)
        if name in _COEFFICIENT_COLUMNS
    }
    return StoredCoefficients(
        model["features"], model["classes"] or (), model["n_samples"], columns, model["target"]
    )


def _rows(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(content.decode())))
