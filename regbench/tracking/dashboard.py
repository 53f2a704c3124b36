"""A ready view of the runs in MLflow's UI.

Saved views are experiment tags. Their JSON is internal to the UI, so a browser test guards it.
"""

import json
from collections.abc import Mapping
from typing import Any

from mlflow import MlflowClient
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.palette import PENALTY_COLOURS
from regbench.tracking import names

# Regression and classes are scored by different losses, so each has its view.
VIEWS = {"regression": "mse", "classification": "log_loss"}
_FINISHED_FITS = f"tags.`{names.KIND}` = 'fit' AND attributes.status = 'FINISHED'"
_RUNS_IN_A_CHART = 100  # as many as the UI loads

Json = dict[str, Any]


def dashboard_link(base_url: str, experiment_id: str, view: str = "regression") -> str:
    return (
        f"{base_url.rstrip('/')}/#/experiments/{experiment_id}/runs?viewStateShareKey=regbench-{view}"
        "&compareRunsMode=CHART&workflowType=machine_learning"
    )


def install_dashboard(client: MlflowClient, experiment_id: str) -> None:
    """Set the views, and link to them from the description unless the user has written one."""
    experiment = client.get_experiment(experiment_id)
    links = [f"[{view}]({dashboard_link('', experiment_id, view)})" for view in VIEWS]
    description = f"Open the regbench dashboard for {' or '.join(links)}."
    tags = {MLFLOW_RUN_NOTE: experiment.tags.get(MLFLOW_RUN_NOTE, description)}
    for view, loss in VIEWS.items():
        saved = {
            "name": f"regbench {view}",
            "createdAt": experiment.creation_time,
            "updatedAt": experiment.creation_time,
            "state": json.dumps(_state(loss)),
        }
        tags[f"mlflow.sharedViewState.regbench-{view}"] = json.dumps(saved)
    for key, value in tags.items():
        if experiment.tags.get(key) != value:
            client.set_experiment_tag(experiment_id, key, value)


def latest_view(client: MlflowClient, experiment_id: str) -> str:
    """The view that suits the newest fit."""
    runs = client.search_runs([experiment_id], _FINISHED_FITS, max_results=1)
    return "classification" if runs and "cv_log_loss" in runs[0].data.metrics else "regression"


def colour_tags(params: Mapping[str, str]) -> dict[str, str]:
    """Colour a run by its penalty. One with a chosen solver keeps a colour of MLflow's choosing,
    since it is most likely set against other solvers of the same penalty."""
    by_penalty = params["solver"] == "auto"
    return {"mlflow.runColor": PENALTY_COLOURS[params["penalty"]]} if by_penalty else {}


def _state(loss: str) -> Json:
    error = f"cv_{loss}"
    sections = {
        "CV error and non-zeros against λ": [
            _line("path/cv_loss", against="path/lambda"),
            _line("path/n_nonzero", against="path/lambda"),
        ],
        "Error against sparsity, and against time": [
            _scatter("sparsity", error),
            _scatter("fit_seconds", error),
        ],
        "Iterative solvers by epoch, and the gap by time": [
            _line("history/objective"),
            _scatter("fit_seconds", "duality_gap"),
        ],
    }
    metrics = (error, f"{error}_se", f"train_{loss}", "lambda", "n_nonzero", "support_f1")
    layout = {"display": True, "isReordered": True, "columns": 2}
    shown = {"deleted": False, "isGenerated": False}
    return {
        "searchFilter": _FINISHED_FITS,
        "orderByKey": f"metrics.`{error}`",
        "orderByAsc": True,
        "selectedColumns": [
            *(f"params.`{name}`" for name in ("dataset", "penalty", "solver", "seed")),
            *(f"metrics.`{name}`" for name in (*metrics, "duality_gap", "fit_seconds")),
            f"tags.`{names.CONVERGED}`",
        ],
        # Sorted within each dataset, since errors on different data say nothing of each other.
        "groupBy": {
            "aggregateFunction": "min",
            "groupByKeys": [{"mode": "param", "groupByData": "dataset"}],
        },
        "useGroupedValuesInCharts": False,
        "runsHiddenMode": "SHOW_ALL",
        "isAccordionReordered": True,
        "compareRunSections": [
            {"uuid": f"s{place}", "name": name, **layout, **shown}
            for place, name in enumerate(sections)
        ],
        "compareRunCharts": [
            {
                "uuid": f"s{place}c{order}",
                "metricSectionId": f"s{place}",
                "runsCountToCompare": _RUNS_IN_A_CHART,
                **shown,
                **chart,
            }
            for place, charts in enumerate(sections.values())
            for order, chart in enumerate(charts)
        ],
    }


def _line(metric: str, against: str = "") -> Json:
    return {
        "type": "LINE",
        "metricKey": metric,
        "selectedMetricKeys": [metric],
        "xAxisKey": "metric" if against else "step",
        "selectedXAxisMetricKey": against,
        "useGlobalXaxisKey": False,
        "xAxisScaleType": "log",
        "scaleType": "linear",
        "lineSmoothness": 0,
        "yAxisKey": "metric",
        "yAxisExpressions": [],
        "range": {},
    }


def _scatter(x: str, y: str) -> Json:
    axes = {"xaxis": {"key": x, "type": "METRIC"}, "yaxis": {"key": y, "type": "METRIC"}}
    return {"type": "SCATTER", **axes}
