"""A job's penalized model: its nested predictions, and its fit to all rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from time import perf_counter

from regbench.arrays import Indices
from regbench.data.dataset import Dataset
from regbench.errors import UnsupportedError
from regbench.evaluation.folds import Folds
from regbench.evaluation.workers import Workers
from regbench.features.base import Recipe
from regbench.job import Job, SolverSpec
from regbench.losses.base import Loss
from regbench.models.penalized.fit import tune_and_refit
from regbench.models.penalized.fitter import Fitter
from regbench.models.penalized.methods import needs_of
from regbench.models.penalized.nesting import predict_folds
from regbench.models.penalized.stability import stability_selection
from regbench.models.penalized.summary import PenalizedAssessment
from regbench.objective.row_loss import row_loss
from regbench.penalties.bounded import Bounded
from regbench.penalties.group_lasso import GroupLasso
from regbench.recipes.curves import Curves
from regbench.solvers.base import Needs, Solver
from regbench.solvers.registry import load_solver, require_support
from regbench.solvers.warmup import compile_block_kernels, compile_cox_kernels, compile_kernels
from regbench.training.sample import Sample


@dataclass(frozen=True)
class Penalized:
    """It is assessed like any `Model`, but its folds share their moments and their inner fits."""

    job: Job
    solver: Solver
    needs: Needs
    groups: Indices | None = None  # of rows that stability selection keeps together

    @staticmethod
    def of(job: Job, loss: Loss, dataset: Dataset | None = None) -> Penalized:
        """Unless the job's solver cannot do what the job asks."""
        solver = _solver(job.solver)
        recipe = job.features.build(Recipe) if job.features else None
        if job.stability and isinstance(recipe, Curves):
            raise UnsupportedError(
                "Stability selection counts features by name, and each half of the rows gets "
                "curves with other knots. Use features=linear, or leave stability out."
            )
        has_offsets = bool(dataset and dataset.offsets is not None)
        needs = needs_of(job.penalty, job.penalty.factors.values(), loss, recipe, has_offsets)
        require_support(solver, needs)
        if not dataset:
            return Penalized(job, solver, needs)
        if dataset.schema.groups and not job.penalty.groups:
            job = replace(job, penalty=replace(job.penalty, groups=dataset.schema.groups))
        groups = dataset.fold_labels if job.cv.name == "group" else dataset.cells
        return Penalized(job, solver, needs, groups)

    def assess(
        self, sample: Sample, repeats: Sequence[Folds], workers: Workers
    ) -> PenalizedAssessment:
        job, rule = self.job, self.job.cv.rule
        self._load_code(sample.loss)
        started = perf_counter()
        fitter = Fitter(self.solver, job.solver.tol)
        fit = tune_and_refit(sample, repeats, job.penalty, fitter, rule, workers)
        folds = [predict_folds(one, fit.method, fit.curves, rule, workers) for one in fit.rounds]
        seconds = perf_counter() - started - fit.final.seconds_watching
        stability = None
        if job.stability:
            stability = stability_selection(sample, fit.method, self.groups, job.seed, workers)
        predictions = [[one.prediction for one in repeat] for repeat in folds]
        fold_fits = [one for repeat in folds for one in repeat]
        return PenalizedAssessment(predictions, seconds, fit, fold_fits, stability)

    def _load_code(self, loss: Loss) -> None:
        """Beforehand, since that is no part of the fit's time."""
        compile_kernels()
        if loss.is_separable:
            row_loss(loss)
        else:
            compile_cox_kernels()
        if issubclass(self.needs.penalty, Bounded | GroupLasso):
            compile_block_kernels()
        for module in self.solver.imports:
            import_module(module)


def _solver(spec: SolverSpec) -> Solver:
    return spec.plugin.build(Solver) if spec.plugin else load_solver(spec.name, **spec.options)
