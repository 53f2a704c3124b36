"""`output=json`: one object a line for each run, whether it has just finished or was stored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from regbench.prediction.predictor import Predictor

if TYPE_CHECKING:
    from regbench.result import Result
    from regbench.tracking.resume import EarlierRun


def print_result_json(run_id: str, params: Mapping[str, str], result: Result) -> None:
    _print(run_id, params, result.metrics, result.converged, Predictor.of(result))


def print_earlier_json(run: EarlierRun) -> None:
    _print(run.run_id, run.params, run.metrics, run.converged, run.predictor())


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
