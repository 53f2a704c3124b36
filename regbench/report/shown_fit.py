"""One fit as its summary and figures need it, whether it is fresh or read from the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from regbench.features.effects import Effect
from regbench.metrics import Metric
from regbench.report.entries import Entry
from regbench.report.runs import FinishedRun, StoredCoefficients, has_terms
from regbench.result import FoldScore, History, PathSummary, Result

CONCAVE = ("mcp", "scad")
_WITHOUT_GAP = ("group-lasso", *CONCAVE)
_KEYS_WITHOUT_GAP = {"penalty.source_digest", "penalty.lower", "penalty.upper"}


@dataclass(frozen=True)
class ShownFit:
    method: str  # the penalty's name, or the model's
    metric: Metric  # what was tuned
    loss: str  # the name of the loss's own metric
    metrics: Mapping[str, float]
    folds: Sequence[FoldScore]
    scheme: str
    rule: str
    tuned: bool
    converged: bool
    solver: str | None
    tol: float
    has_gap: bool  # or else its penalty is certified by the KKT residual
    has_l1_ratio: bool  # given in place of `mix`
    coefficients: StoredCoefficients | None  # a model of the user's own has none, nor a path
    path: PathSummary | None
    history: History | None
    effects: Sequence[Effect]  # only under a recipe: other coefficients speak for themselves

    @classmethod
    def of_result(cls, result: Result) -> ShownFit:
        job, schema, coefficients = result.job, result.schema, None
        if result.model:
            columns = {"coefficient": result.model.coef, **result.coefficient_details}
            coefficients = StoredCoefficients(
                schema.feature_names, schema.classes or (), schema.n_samples, columns
            )
        return cls(
            method=(job.model or job.penalty).name,
            metric=result.criterion,
            loss=result.metric,
            metrics=result.metrics,
            folds=result.folds,
            scheme=job.cv.name,
            rule=job.cv.rule,
            tuned=result.tuned,
            converged=result.converged,
            solver=result.solver,
            tol=job.solver.tol,
            has_gap=not (
                job.penalty.plugin or job.penalty.is_bounded or job.penalty.name in _WITHOUT_GAP
            ),
            has_l1_ratio=job.penalty.l1_ratios is not None,
            coefficients=coefficients,
            path=result.path,
            history=result.history,
            effects=result.effects if job.features else (),
        )

    @classmethod
    def of_run(cls, run: FinishedRun) -> ShownFit:
        params, entry = run.params, Entry("", (run,))
        return cls(
            method=params.get("model") or params["penalty"],
            metric=entry.tuned_metric,
            loss=entry.loss,
            metrics=run.metrics,
            folds=run.folds(),
            scheme=params["cv"],
            rule=params.get("cv.rule", "min"),
            tuned=run.tuned,
            converged=run.converged,
            solver=run.solver,
            tol=float(params.get("solver.tol", "nan")),
            has_gap=not (
                params.keys() & _KEYS_WITHOUT_GAP or params.get("penalty") in _WITHOUT_GAP
            ),
            has_l1_ratio=params.get("penalty.l1_ratio", "auto") != "auto",
            coefficients=run.coefficients() if entry.is_linear and run.coefficients else None,
            path=run.path() if entry.is_linear else None,
            history=run.history(),
            effects=run.effects() if has_terms(params) else (),
        )
