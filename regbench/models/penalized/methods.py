"""What each `penalty` tunes over, and how it fits one training set."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from regbench.arrays import Floats
from regbench.features.base import Features, Recipe
from regbench.job import PenaltySpec
from regbench.losses.base import Loss
from regbench.models.penalized.fitter import Fit, Fitter, NoOptimumError
from regbench.models.penalized.refits import unpenalised_refits
from regbench.objective.grid import lambda_grid
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.elastic_net import ElasticNet, from_textbook
from regbench.recipes.curves import Curves
from regbench.solvers.auto import Auto
from regbench.solvers.base import Needs
from regbench.training.checks import feature_factors
from regbench.training.sample import Sample
from regbench.training.training_set import TrainingSet

AUTO_MIXES = (0.9, 0.5, 0.1)  # the L1 share for a target of unit variance; ties go to the first
AUTO_STIFFNESSES = (
    300.0,
    5.0,
    1.0,
)  # the first all but gives the plain columns' fit, where that is best
BLENDS = (1.0, 0.75, 0.5, 0.25, 0.0)  # the lasso's share in the relaxed lasso


@dataclass(frozen=True)
class Curve:
    """Candidates that differ in λ alone."""

    penalty: Penalty
    lambdas: Floats  # largest first
    blend: float = 1.0
    stiffness: float = 1.0  # multiplies the penalty factors of a recipe's curves and products

    def at(self, lambdas: Floats) -> Curve:
        return replace(self, lambdas=lambdas)


@dataclass(frozen=True)
class Method:
    """One penalised fit for each candidate: none, ridge, lasso, elastic net, or a user's own."""

    spec: PenaltySpec
    factors: Floats
    names: Sequence[str]  # of the features that the factors are for
    fitter: Fitter
    given_factors: Mapping[str, float] | Floats
    features: Features | None = None  # the recipe that made them

    @property
    def has_own_grid(self) -> bool:
        return _given_lambdas(self.spec) is None

    @property
    def has_curves(self) -> bool:
        return bool(self.features and isinstance(self.features.recipe, Curves))

    def on(self, training: TrainingSet) -> Method:
        """For the features of that training set, which a recipe may have made."""
        if (names := training.sample.names) is self.names:
            return self
        factors = feature_factors(self.given_factors, training.sample, strict=False)
        return replace(self, factors=factors, names=names, features=training.sample.features)

    def curves(self, whole: Problem) -> list[Curve]:
        """The candidates, which are the same for every fold."""
        curves = [
            Curve(penalty, np.zeros(0), stiffness=stiffness)
            for stiffness in self._stiffnesses
            for penalty in _penalties(self.spec, whole.score_scale)
        ]
        return [curve.at(self._lambdas(whole, curve)) for curve in curves]

    def penalty_for(self, problem: Problem, curve: Curve) -> Penalty:
        """The curve's penalty, with its factors."""
        if not (self.features and (expansion := self.features.expansion)):
            return replace(curve.penalty, factors=self.factors)
        multipliers = np.where(expansion.penalty_factors > 1, curve.stiffness, 1)
        return replace(curve.penalty, factors=self.factors * multipliers)

    @property
    def _stiffnesses(self) -> Sequence[float]:
        if not isinstance(recipe := self.features and self.features.recipe, Curves):
            return [1.0]
        if recipe.stiffness:
            return [recipe.stiffness]
        return AUTO_STIFFNESSES if self.spec.is_tuned else [1.0]

    def fit(self, problem: Problem, curve: Curve) -> Fit:
        """The penalised fits that a curve is made from."""
        return self.fitter.fit(problem, self.penalty_for(problem, curve), curve.lambdas)

    def blended(self, problem: Problem, path: Path, blends: Sequence[float]) -> list[Path]:
        return [path]

    def paths(self, problem: Problem, curves: Sequence[Curve]) -> list[Path]:
        return [self.fit(problem, curve).path for curve in curves]

    def _lambdas(self, whole: Problem, curve: Curve) -> Floats:
        if (given := _given_lambdas(self.spec)) is not None:
            return np.unique(np.array(given, float))[::-1].copy()
        penalty = self.penalty_for(whole, curve)
        gradient = partial(self._gradient_at_lambda_max, whole, penalty)
        return lambda_grid(whole, penalty, gradient, is_redundant=self.has_curves)

    def _gradient_at_lambda_max(self, whole: Problem, penalty: Penalty) -> Floats:
        if not len(free := np.flatnonzero(penalty.factors == 0)):
            return whole.at_null.gradients[0]
        try:
            fit = self.exact_fit(whole.on(free), ElasticNet.ridge(len(free)), 0.0)
        except NoOptimumError:
            raise NoOptimumError(whole.loss, by_factors=True) from None
        return whole.evaluate(fit.within(free)).gradients[0]

    def exact_fit(self, problem: Problem, penalty: Penalty, lam: float) -> Path:
        """A helping fit, exact whatever solver is under test, and certified like any other."""
        return replace(self.fitter, solver=Auto()).fit(problem, penalty, np.array([lam])).path


class AdaptiveLasso(Method):
    """Each feature's penalty is divided by its size in a pilot ridge fit to the same rows.

    The pilot's λ, curvature × p / n for unit variances, is right for features that together
    explain half the variance. It needs no tuning, and fades as n grows, as the theory asks.
    """

    def penalty_for(self, problem: Problem, curve: Curve) -> Penalty:
        penalty = super().penalty_for(problem, curve)
        varies = problem.column_sds > 0
        ridge = problem.curvature * varies.sum() / problem.n_samples
        # These factors standardise the columns. Solvers are quicker where all are exactly 1.
        variances = np.where(varies, np.square(problem.column_sds), 1)
        variances[np.isclose(variances, 1, rtol=1e-9)] = 1
        pilot = self.exact_fit(problem, ElasticNet(0.0, 1.0, factors=variances), ridge)
        sizes = np.linalg.norm(pilot.dense(problem.n_features)[0], axis=0)
        return replace(penalty, factors=penalty.factors / sizes.clip(1e-12 * sizes.max() or 1.0))


class RelaxedLasso(Method):
    """A blend of the lasso with the unpenalised fit to the features that it selects."""

    @property
    def _blends(self) -> list[float]:
        return sorted(set(self.spec.blends or BLENDS), reverse=True)

    def curves(self, whole: Problem) -> list[Curve]:
        return [
            replace(one, blend=blend) for one in super().curves(whole) for blend in self._blends
        ]

    def paths(self, problem: Problem, curves: Sequence[Curve]) -> list[Path]:
        families = groupby(curves, lambda curve: curve.stiffness)
        return [path for _, family in families for path in self._of_one_lasso(problem, [*family])]

    def _of_one_lasso(self, problem: Problem, curves: Sequence[Curve]) -> list[Path]:
        """Every curve's λ begin the longest one's, so one lasso path serves them all."""
        lasso = self.fit(problem, max(curves, key=lambda curve: len(curve.lambdas))).path
        paths = self.blended(problem, lasso, [curve.blend for curve in curves])
        return [path[: len(curve.lambdas)] for path, curve in zip(paths, curves, strict=True)]

    def blended(self, problem: Problem, path: Path, blends: Sequence[float]) -> list[Path]:
        lasso = path.trimmed()
        refits = unpenalised_refits(problem, lasso, self.fitter) if min(blends) < 1 else lasso
        return [lasso.towards(refits, 1 - blend) for blend in blends]


_METHODS = {"adaptive-lasso": AdaptiveLasso, "relaxed-lasso": RelaxedLasso}


def make_method(
    spec: PenaltySpec, given_factors: Mapping[str, float] | Floats, whole: Sample, fitter: Fitter
) -> Method:
    factors = feature_factors(given_factors, whole, strict=True)
    return _METHODS.get(spec.name, Method)(
        spec, factors, whole.names, fitter, given_factors, whole.features
    )


def _penalties(spec: PenaltySpec, target_sd: float) -> list[Penalty]:
    if spec.plugin:
        return [spec.plugin.build(Penalty)]
    return [ElasticNet(*mix) for mix in mixes(spec, target_sd)]


def mixes(spec: PenaltySpec, target_sd: float) -> list[tuple[float, float]]:
    """Each candidate's a and 1 − a."""
    if spec.name != "elastic-net":
        return [(0.0, 1.0) if spec.name in ("ridge", "none") else (1.0, 0.0)]
    if spec.lambda1 is not None and spec.lambda2 is not None:
        share = from_textbook(spec.lambda1, spec.lambda2)[1]
        return [(share, 1 - share)]
    if spec.l1_ratios:
        return [(share, 1 - share) for share in sorted(set(spec.l1_ratios), reverse=True)]
    # L1 is in the target's units and L2 in their square, so their shares have to follow those.
    chosen = sorted(set(spec.mixes or AUTO_MIXES), reverse=True)
    parts = [(mix * target_sd, 1 - mix) for mix in chosen]
    return [(l1 / (l1 + l2), l2 / (l1 + l2)) for l1, l2 in parts]


def l1_ratio_of(penalty: Penalty) -> float:
    return float(penalty.l1) if isinstance(penalty, ElasticNet) else np.nan


def mix_of(penalty: ElasticNet, target_sd: float) -> float:
    """The L1 share for a target of unit variance: the inverse of `mixes`."""
    return round(penalty.l1 / (penalty.l1 + penalty.l2 * target_sd), 14)


def needs_of(
    spec: PenaltySpec, factors: Collection[float], loss: Loss, recipe: Recipe | None = None
) -> Needs:
    penalties, given = _penalties(spec, 1.0), _given_lambdas(spec)
    kinds = Needs(loss=type(loss), penalty=type(penalties[0]))
    if given is not None and not any(given):
        return kinds
    has_own_factors = spec.name == "adaptive-lasso" or isinstance(recipe, Curves)
    return replace(
        kinds,
        l1=any(l1_ratio_of(penalty) > 0 for penalty in penalties),
        factors=has_own_factors or any(factor != 1 for factor in factors),
        free_features=not all(factors),
    )


def _given_lambdas(spec: PenaltySpec) -> tuple[float, ...] | None:
    if spec.name == "none":
        return (0.0,)
    if spec.lambda1 is not None and spec.lambda2 is not None:
        return (from_textbook(spec.lambda1, spec.lambda2)[0],)
    return spec.lambdas
