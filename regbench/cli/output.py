"""`output=json`: one object a line for each run, whether it has just finished or was stored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from regbench.data.predictor import Predictor
from regbench.tracking import names

if TYPE_CHECKING:
    from mlflow.entities import Run

    from regbench.result import Result
    from regbench.tracking.store import Store


def print_result_json(run_id: str, params: Mapping[str, str], result: Result) -> None:
    _print(run_id, params, result.metrics, result.converged, Predictor.of(result))


def print_run_json(store: Store, run: Run) -> None:
    from regbench.tracking.model import read_predictor

    scalars = {key: value for key, value in run.data.metrics.items() if "/" not in key}
    converged = run.data.tags[names.CONVERGED] == "true"
    _print(run.info.run_id, run.data.params, scalars, converged, read_predictor(store, run))


def _print(
    run_id: str,
    params: Mapping[str, str],
    metrics: Mapping[str, float],
    converged: bool,
    predictor: Predictor,
) -> None:
    def by_class(outputs: list[float]) -> float | dict[str, float]:
        if len(outputs) == 1:
            return outputs[0]
        return dict(zip(predictor.classes or (), outputs, strict=True))

    coefficients = map(by_class, predictor.model.coef.T.tolist())
    line = {
        "run_id": run_id,
        "params": params,
        "n_samples": predictor.n_samples,
        "converged": converged,
        "metrics": metrics,
        "classes": predictor.classes,
        "intercept": by_class(predictor.model.intercept.tolist()),
        "coefficients": dict(zip(predictor.feature_names, coefficients, strict=True)),
    }
    print(json.dumps(line), flush=True)
