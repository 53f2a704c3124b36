"""What each `penalty` tunes over, and how it fits one training set."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from regbench.arrays import Floats, Indices
from regbench.errors import InputError, UnsupportedError
from regbench.features.base import Features, Recipe
from regbench.job import PenaltySpec
from regbench.losses.base import Loss
from regbench.models.penalized.existence import bounds_alone, require_optimum
from regbench.models.penalized.fitter import Fit, Fitter
from regbench.models.penalized.refits import unpenalised_refits
from regbench.objective.grid import lambda_grid
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.penalties.base import Penalty
from regbench.penalties.bounded import Bounded, BoundedElasticNet
from regbench.penalties.elastic_net import ElasticNet, from_textbook
from regbench.penalties.group_lasso import GroupLasso
from regbench.penalties.mcp import Mcp
from regbench.penalties.norms import NormPenalty
from regbench.penalties.scad import Scad
from regbench.recipes.curves import Curves
from regbench.solvers.auto import Auto
from regbench.solvers.base import Needs, Task
from regbench.training.by_name import feature_bounds, feature_factors, feature_groups
from regbench.training.training_set import TrainingSet

AUTO_MIXES = (0.9, 0.5, 0.1)  # the L1 share for a target of unit variance; ties go to the first
AUTO_STIFFNESSES = (
    300.0,
    5.0,
    1.0,
)  # the first all but gives the plain columns' fit, where that is best
_LARGEST_FORCED_EFFECT = 5.0  # a factor of 150; predictions would span tens of powers of ten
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
    """One penalised fit for each candidate: the elastic net and its kin, or a user's own."""

    spec: PenaltySpec
    factors: Floats
    names: Sequence[str]  # of the features that the factors are for
    fitter: Fitter
    given_factors: Mapping[str, float] | Floats
    features: Features | None = None  # the recipe that made them
    groups: Indices | None = None  # of the group lasso
    bounds: Floats | None = None  # in the solvers' units

    @property
    def has_own_grid(self) -> bool:
        return _given_lambdas(self.spec) is None

    @property
    def has_curves(self) -> bool:
        return bool(self.features and isinstance(self.features.recipe, Curves))

    def on(self, training: TrainingSet, strict: bool = False) -> Method:
        """For the features and the scaling of that training set."""
        spec, sample, changes = self.spec, training.sample, dict[str, Any]()
        if sample.names is not self.names:  # a recipe may have made others
            factors = feature_factors(self.given_factors, sample, strict)
            changes = {"factors": factors, "names": sample.names, "features": sample.features}
            if spec.name == "group-lasso":
                changes["groups"] = feature_groups(spec.groups.values(), sample, strict)
        if spec.is_bounded:
            bounds = feature_bounds(spec.lower, spec.upper, sample.names, strict)
            changes["bounds"] = training.scaling.scaled_bounds(bounds)
            if sample.loss.has_log_link or sample.loss.vanishes_at_infinity:
                _require_moderate(np.zeros(len(sample.names)).clip(*bounds), training)
        return replace(self, **changes)

    def curves(self, whole: Problem) -> list[Curve]:
        """The candidates, which are the same for every fold."""
        curves = [
            Curve(penalty, np.zeros(0), stiffness=stiffness)
            for stiffness in self._stiffnesses
            for penalty in _penalties(self.spec, whole.score_scale)
        ]
        return [curve.at(self._lambdas(whole, curve)) for curve in curves]

    def penalty_for(self, problem: Problem, curve: Curve) -> Penalty:
        """The curve's penalty, with its factors, groups and bounds."""
        penalty, factors = curve.penalty, self.factors
        if self.features and (expansion := self.features.expansion):
            factors = factors * np.where(expansion.penalty_factors > 1, curve.stiffness, 1)
        if isinstance(penalty, GroupLasso) and self.groups is not None:
            return GroupLasso.of(self.groups, factors)
        if isinstance(penalty, ElasticNet) and self.bounds is not None:
            penalty = BoundedElasticNet(penalty.l1, penalty.l2)
        if isinstance(penalty, Bounded):
            penalty = replace(penalty, bounds=self.bounds)
        return replace(penalty, factors=factors)

    @property
    def _stiffnesses(self) -> Sequence[float]:
        if not isinstance(recipe := self.features and self.features.recipe, Curves):
            return [1.0]
        if recipe.stiffness:
            return [recipe.stiffness]
        return AUTO_STIFFNESSES if self.spec.is_tuned else [1.0]

    def fit(self, problem: Problem, curve: Curve) -> Fit:
        """The penalised fits that a curve is made from."""
        return self.fitter.fit(
            problem, self.penalty_for(problem, curve), curve.lambdas, names=self.names
        )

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
        require_optimum(whole, penalty, 1.0, self.names)
        task = Task(whole.on(free), bounds_alone(penalty, free), np.zeros(1), self.fitter.tol)
        fit = replace(self.fitter, solver=Auto()).solve(task).path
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
    spec: PenaltySpec,
    given_factors: Mapping[str, float] | Floats,
    whole: TrainingSet,
    fitter: Fitter,
) -> Method:
    blank = _METHODS.get(spec.name, Method)(spec, np.ones(0), [], fitter, given_factors)
    return blank.on(whole, strict=True)


def _penalties(spec: PenaltySpec, target_sd: float) -> list[Penalty]:
    if spec.plugin:
        return [spec.plugin.build(Penalty)]
    if spec.name == "group-lasso":
        return [GroupLasso()]
    if concave := {"mcp": Mcp, "scad": Scad}.get(spec.name):
        return [concave() if spec.gamma is None else concave(spec.gamma)]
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


def mix_of(penalty: NormPenalty, target_sd: float) -> float:
    """The L1 share for a target of unit variance: the inverse of `mixes`."""
    return round(penalty.l1 / (penalty.l1 + penalty.l2 * target_sd), 14)


def needs_of(
    spec: PenaltySpec,
    factors: Collection[float],
    loss: Loss,
    recipe: Recipe | None = None,
    has_offsets: bool = False,
) -> Needs:
    penalties, given = _penalties(spec, 1.0), _given_lambdas(spec)
    kind = type(penalties[0])
    if spec.is_bounded:
        _require_boundable(spec, recipe)
        kind = BoundedElasticNet if kind is ElasticNet else kind
    kinds = Needs(loss=type(loss), penalty=kind, offsets=has_offsets and not loss.is_quadratic)
    if given is not None and not any(given):
        return kinds
    has_own_factors = spec.name == "adaptive-lasso" or isinstance(recipe, Curves)
    return replace(
        kinds,
        l1=any(l1_ratio_of(penalty) > 0 for penalty in penalties),
        factors=has_own_factors or any(factor != 1 for factor in factors),
        free_features=not all(factors),
    )


def _require_boundable(spec: PenaltySpec, recipe: Recipe | None) -> None:
    if spec.name in ("group-lasso", "relaxed-lasso"):
        raise UnsupportedError(
            f"penalty={spec.name} takes no bounds. These do: lasso, ridge, elastic-net, none, "
            "adaptive-lasso, mcp and scad."
        )
    if isinstance(recipe, Curves):
        raise UnsupportedError(
            "A bound on a column's coefficient would not hold its curve. Use features=linear, or "
            "leave the bounds out."
        )


def _require_moderate(forced: Floats, training: TrainingSet) -> None:
    """`forced` are the coefficients nearest to 0 that the bounds allow, on a log scale."""
    effects = np.abs(forced) * training.scaling.sds
    if np.linalg.norm(effects) > _LARGEST_FORCED_EFFECT:
        j = int(effects.argmax())
        raise InputError(
            f"The bound {forced[j]:.15g} on {training.sample.names[j]!r} forces a factor of "
            f"e^{effects[j]:.3g} for each standard deviation of it. Under this loss coefficients "
            "are logarithms: for a factor of at least 1, the lower bound is 0."
        )


def _given_lambdas(spec: PenaltySpec) -> tuple[float, ...] | None:
    if spec.name == "none":
        return (0.0,)
    if spec.lambda1 is not None and spec.lambda2 is not None:
        return (from_textbook(spec.lambda1, spec.lambda2)[0],)
    return spec.lambdas
