"""What the main command prints, as `output=table` or `output=json`."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from regbench.execution.listener import Listener
from regbench.prediction.predictor import Predictor
from regbench.report.console import say, warn
from regbench.report.progress import progress_display
from regbench.report.runs import is_penalized
lazy from regbench.config.job_config import PlannedJob
lazy from regbench.config.plan import Plan
lazy from regbench.execution.conclusion import Conclusion
lazy from regbench.report.leaderboard import Leaderboard
lazy from regbench.report.run_summary import print_run_summary
lazy from regbench.report.sweep_summary import print_finding, print_leaderboards
lazy from regbench.report.verdict import cautions
lazy from regbench.result import Result
lazy from regbench.tracking.resume import EarlierRun


def terminal_listener(plan: Plan) -> Listener:
    if plan.settings.output == "json":
        return Listener(
            progress_display,
            warn,
            on_resumed=_print_earlier_json,
            on_finished=_print_result_json,
            on_ranked=_warn_of_cautions,
        )
    has_tables = getattr(plan.study, "shows_leaderboards", plan.study is None)
    return Listener(
        progress_display,
        warn,
        on_ranked=_print_leaderboards if has_tables else _warn_of_cautions,
        on_concluded=partial(_print_conclusion, plan),
    )


def browse_hint(plan: Plan) -> str:
    return f"Browse: regbench ui{plan.settings.tracking.words}"


def print_single_run(plan: Plan, run_id: str, result: Result) -> None:
    (planned,) = plan.jobs
    if plan.settings.output == "json":
        _print_result_json(run_id, planned, result)
        for note in (*result.schema.notes, *result.notes, *result.cautions):
            warn(note)
        return

    print_run_summary(result, planned.data_name, [f"Run: {run_id}", browse_hint(plan)])


def _print_leaderboards(boards: Sequence[Leaderboard]) -> None:
    """Naming `print_leaderboards` itself would import it before the sweep's workers start."""
    print_leaderboards(boards)


def _warn_of_cautions(boards: Sequence[Leaderboard]) -> None:
    for caution in cautions(boards):
        warn(caution)


def _print_conclusion(plan: Plan, conclusion: Conclusion) -> None:
    if conclusion.finding:
        print_finding(conclusion.finding)
        say(f"Figure: {conclusion.figure}")
    say(f"Report: regbench compare sweep={conclusion.sweep}{plan.settings.tracking.words}")


def _print_result_json(run_id: str, planned: PlannedJob, result: Result) -> None:
    predictor = Predictor.of(result) if result.model else None
    _print_json(run_id, planned.params, result.metrics, result.converged, predictor)


def _print_earlier_json(run: EarlierRun) -> None:
    predictor = run.predictor() if is_penalized(run.params) else None
    _print_json(run.run_id, run.params, run.metrics, run.converged, predictor)


def _print_json(
    run_id: str,
    params: Mapping[str, str],
    metrics: Mapping[str, float],
    converged: bool,
    predictor: Predictor | None,
) -> None:
    """One object a line for each run, whether it has just finished or was stored."""
    line = {"run_id": run_id, "params": params, "converged": converged, "metrics": metrics}
    print(json.dumps(line | (_model_json(predictor) if predictor else {})), flush=True)


def _model_json(predictor: Predictor) -> dict[str, Any]:
    def by_class(outputs: list[float]) -> float | dict[str, float]:
        if len(outputs) == 1:
            return outputs[0]
        return dict(zip(predictor.classes or (), outputs, strict=True))

    coefficients = map(by_class, predictor.model.coef.T.tolist())
    return {
        "n_samples": predictor.n_samples,
        "classes": predictor.classes,
        "intercept": by_class(predictor.model.intercept.tolist()),
        "coefficients": dict(zip(predictor.feature_names, coefficients, strict=True)),
    }
