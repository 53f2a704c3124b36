"""The columns and charts of a view. The JSON is internal to the UI: a browser test guards it."""

from collections.abc import Collection, Sequence
from typing import Any

from regbench.report.leaderboard import Leaderboard
from regbench.tracking import names

Json = dict[str, Any]

_RUNS_IN_A_CHART = 100  # as many as the UI loads
_HEIGHT, _HEIGHT_OF_A_BAR = 280, 20  # of a chart, in pixels

_NAME = "attributes.`Run Name`"
_WIDTHS = {_NAME: 260, "tags.`vs best`": 200}

# The metrics of a leaderboard's rows. The UI takes their names for the titles of its charts.
PLACE, GAP_DIGITS, DISTANCE = "place", "digits of the gap", "log10 distance"
MEAN_NONZERO, MEAN_F1, MEAN_TIME = "mean non-zeros", "mean F1", "mean milliseconds"
LAMBDA, NONZERO, SWEPT = "λ", "non-zeros", "swept value"


def mean_error(loss_name: str) -> str:
    return f"mean {_typed(loss_name)}"


def path_error(loss_name: str) -> str:
    return f"CV {_typed(loss_name)}"


def swept_error(loss_name: str) -> str:
    return f"held-out {_typed(loss_name)}"


def _typed(name: str) -> str:
    """MLflow allows no minus sign in a metric's name."""
    return name.replace("−", "-")


def board_layout(
    board: Leaderboard, tag: str, headings: Sequence[str], logged: Collection[str], n_rows: int
) -> Json:
    """For the rows with this tag. Charts of metrics that are not `logged` are left out."""
    name, key = board.loss_name, board.curves[0].key_name if board.curves else ""
    is_log = key.startswith("λ") and min(board.curves[0].points) > 0
    solvers = {"Solvers by epoch, first seed": [_line(DISTANCE), _bar(GAP_DIGITS)]}
    sections = {
        **(solvers if board.model else {}),
        f"Along {key}: lowest points are optimistic": [_line(swept_error(name), SWEPT, is_log)],
        "Held-out error and sparsity": [_bar(mean_error(name)), _bar(MEAN_NONZERO)],
        **solvers,
        "Along λ, first seed": [_line(path_error(name), LAMBDA, y="log"), _line(NONZERO, LAMBDA)],
        "Time, and recovery of the true features": [_bar(MEAN_TIME), _bar(MEAN_F1)],
    }
    shown = {
        title: kept
        for title, charts in sections.items()
        if (kept := [chart for chart in charts if chart["metricKey"] in logged])
    }
    # The UI would add a chart for each other metric, unless one is marked as deleted.
    next(iter(shown.values())).extend(
        _bar(one) | {"deleted": True} for one in (PLACE, LAMBDA, SWEPT)
    )
    columns = [f"tags.`{heading}`" for heading in headings]
    height = _HEIGHT + _HEIGHT_OF_A_BAR * max(n_rows - 5, 0)
    layout = _layout(f"tags.`{names.ROWS}` = '{tag}'", f"metrics.`{PLACE}`", columns)
    return layout | _charts(shown, height)


def fits_layout() -> Json:
    """Newest first, and never by error, since they may be on any data."""
    params = (f"params.`{key}`" for key in ("dataset.target", "penalty", "solver", "seed"))
    metrics = (
        f"metrics.`{key}`"
        for key in ("cv_mse", "cv_log_loss", "cv_deviance", "lambda", "n_nonzero")
    )
    return _layout(names.FITS, None, [*params, *metrics, f"tags.`{names.CONVERGED}`"])


def summary_layout(run_id: str) -> Json:
    return _layout(f"attributes.run_id = '{run_id}'", None, [])


def _layout(search_filter: str, order: str | None, columns: Sequence[str]) -> Json:
    return {
        "searchFilter": search_filter,
        "orderByKey": order or "attributes.start_time",
        "orderByAsc": order is not None,
        "selectedColumns": columns,
        "columnOrder": [_NAME, *columns],
        "columnWidths": {column: _WIDTHS.get(column, 120) for column in (_NAME, *columns)},
        "runsHiddenMode": "SHOW_ALL",
    }


def _charts(sections: dict[str, list[Json]], height: int) -> Json:
    grid = {"display": True, "isReordered": True, "columns": 2, "cardHeight": height}
    shown = {"deleted": False, "isGenerated": False}
    return {
        "isAccordionReordered": True,
        "compareRunSections": [
            {"uuid": f"s{place}", "name": name, **grid, **shown}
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


def _bar(metric: str) -> Json:
    return {"type": "BAR", "metricKey": metric}


def _line(metric: str, against: str = "", is_log: bool = True, y: str = "linear") -> Json:
    return {
        "type": "LINE",
        "metricKey": metric,
        "selectedMetricKeys": [metric],
        "xAxisKey": "metric" if against else "step",
        "selectedXAxisMetricKey": against,
        "useGlobalXaxisKey": False,
        "xAxisScaleType": "log" if is_log else "linear",
        "scaleType": y,
        "lineSmoothness": 0,
        "displayPoints": False,
        "yAxisKey": "metric",
        "yAxisExpressions": [],
        "range": {},
    }
