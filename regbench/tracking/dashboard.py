"""A ready view of the runs in MLflow's UI.

Saved views are experiment tags. Their JSON is internal to the UI, so a browser test guards it.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE

from regbench.report.palette import PENALTY_COLOURS
from regbench.report.text import shortened
from regbench.tracking import names

_FINISHED_FITS = f"tags.`{names.KIND}` = 'fit' AND attributes.status = 'FINISHED'"
_RUNS_IN_A_CHART = 100  # as many as the UI loads
_RECENT_RUNS = 300  # searched for datasets: more finds older ones, but starts the UI later
_MOST_DATASET_VIEWS = 6  # each is a printed link, and an item in the UI's menu

Json = dict[str, Any]


@dataclass(frozen=True)
class View:
    key: str
    name: str
    loss: str
    only: str = ""  # a filter

    def link(self, base_url: str, experiment_id: str) -> str:
        return (
            f"{base_url.rstrip('/')}/#/experiments/{experiment_id}/runs"
            f"?viewStateShareKey=regbench-{self.key}"
            "&compareRunsMode=CHART&workflowType=machine_learning"
        )


# Regression and classes are scored by different losses, so each has its view.
REGRESSION = View("regression", "regression", "mse")
CLASSIFICATION = View("classification", "classification", "log_loss")


def install_dashboard(client: MlflowClient, experiment_id: str, more: Iterable[View] = ()) -> None:
    """Save the views, and link to them from the description unless the user has written one."""
    experiment = client.get_experiment(experiment_id)
    links = [f"[{v.name}]({v.link('', experiment_id)})" for v in (REGRESSION, CLASSIFICATION)]
    description = f"Open the regbench dashboard for {' or '.join(links)}."
    tags = {MLFLOW_RUN_NOTE: experiment.tags.get(MLFLOW_RUN_NOTE, description)}
    for view in (REGRESSION, CLASSIFICATION, *more):
        saved = {
            "name": f"regbench: {view.name}",
            "createdAt": experiment.creation_time,
            "updatedAt": experiment.creation_time,
            "state": json.dumps(_state(view)),
        }
        tags[f"mlflow.sharedViewState.regbench-{view.key}"] = json.dumps(saved)
    for key, value in tags.items():
        if experiment.tags.get(key) != value:
            client.set_experiment_tag(experiment_id, key, value)


def recent_views(client: MlflowClient, experiment_id: str) -> list[View]:
    """The view of all fits that suits the newest. If recent fits are on several datasets, whose
    errors would flatten each other's curves, a view of each follows."""
    runs = client.search_runs([experiment_id], _FINISHED_FITS, max_results=_RECENT_RUNS)
    views = list({view.key: view for view in map(_view_of_dataset, runs)}.values())
    whole = CLASSIFICATION if views and views[0].loss == CLASSIFICATION.loss else REGRESSION
    return [whole, *views[:_MOST_DATASET_VIEWS]] if len(views) > 1 else [whole]


def _view_of_dataset(run: Run) -> View:
    params, digest = run.data.params, run.data.tags.get(names.DATA)
    loss = (CLASSIFICATION if "cv_log_loss" in run.data.metrics else REGRESSION).loss
    # A filter cannot escape a quote, so users' text stays out: `_` matches any one character.
    pattern = re.sub(r"[^A-Za-z0-9-]", "_", params["dataset"])
    only = f"tags.`{names.DATA}` = '{digest}'" if digest else f"params.dataset LIKE '{pattern}'"
    name = shortened(params.get("dataset.path", params["dataset"]), 40)
    key = f"{(digest or pattern)[:24]}-{loss}"
    return View(key, name, loss, f"{only} AND metrics.cv_{loss} >= 0")


def colour_tags(params: Mapping[str, str]) -> dict[str, str]:
    """Colour a run by its penalty. One with a chosen solver keeps a colour of MLflow's choosing,
    since it is most likely set against other solvers of the same penalty."""
    colour = PENALTY_COLOURS.get(params["penalty"]) if params.get("solver") == "auto" else None
    return {"mlflow.runColor": colour} if colour else {}


def _state(view: View) -> Json:
    error = f"cv_{view.loss}"
    sections = {
        "CV error and non-zeros against λ": [
            _line("path/cv_loss", against="path/lambda", scale="log"),
            _line("path/n_nonzero", against="path/lambda"),
        ],
        "Error against sparsity and time": [
            _scatter("sparsity", error),
            _scatter("fit_seconds", error),
        ],
        "Solvers: epochs and gap": [
            _line("history/objective"),
            {"type": "BAR", "metricKey": "duality_gap"},
        ],
    }
    # The table would cut off the exponent of a gap, so the gap has a chart and no column.
    metrics = (error, f"{error}_se", "lambda", "n_nonzero", "support_f1", "fit_seconds")
    layout = {"display": True, "isReordered": True, "columns": 2}
    shown = {"deleted": False, "isGenerated": False}
    return {
        "searchFilter": " AND ".join(filter(None, [_FINISHED_FITS, view.only])),
        "orderByKey": f"metrics.`{error}`",
        "orderByAsc": True,
        "selectedColumns": [
            *(f"params.`{name}`" for name in ("penalty", "solver")),
            *(f"metrics.`{name}`" for name in metrics),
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


def _line(metric: str, against: str = "", scale: str = "linear") -> Json:
    return {
        "type": "LINE",
        "metricKey": metric,
        "selectedMetricKeys": [metric],
        "xAxisKey": "metric" if against else "step",
        "selectedXAxisMetricKey": against,
        "useGlobalXaxisKey": False,
        "xAxisScaleType": "log",
        "scaleType": scale,
        "lineSmoothness": 0,
        "displayPoints": False,
        "yAxisKey": "metric",
        "yAxisExpressions": [],
        "range": {},
    }


def _scatter(x: str, y: str) -> Json:
    axes = {"xaxis": {"key": x, "type": "METRIC"}, "yaxis": {"key": y, "type": "METRIC"}}
    return {"type": "SCATTER", **axes}
