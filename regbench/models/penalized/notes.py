"""What a user should know about a fit, in sentences. Advice names only what is not yet set."""

from collections.abc import Iterator, Mapping

import numpy as np

from regbench.models.penalized.existence import diverging_feature, lacks_optimum
from regbench.models.penalized.final import FinalFit
from regbench.models.penalized.fit import PenalizedFit
from regbench.models.penalized.methods import mix_of
from regbench.models.penalized.score_test import separates_classes
from regbench.models.penalized.stability import THRESHOLD, Stability
from regbench.penalties.elastic_net import ElasticNet
from regbench.penalties.norms import NormPenalty
from regbench.solvers.auto import Auto
from regbench.solvers.base import Needs

_NEXT_TO_NONE = 0.01
_CHECK_THE_PLUGIN = (
    "Check the plug-in: a loss must be smooth, with a hessian above 0, and a penalty's prox must "
    "agree with its kkt_violations."
)
_ON_LOW_EDGE = "The best λ is the smallest, even on an extended grid: penalty=none may do as well."
_SEPARABLE = (
    "The classes are separable: the model gets every training row right, so only the penalty keeps "
    "its coefficients finite. Trust their signs more than their sizes, and expect probabilities "
    "near 0 or 1 to be overconfident."
)


def convergence_notes(fit: PenalizedFit) -> Iterator[str]:
    fitter = fit.method.fitter
    if fitter.worst_gap > fitter.tol:
        scaling = (
            "" if fit.whole.sample.standardize else " Standardizing the columns may also help."
        )
        needs = Needs(loss=type(fit.whole.problem.loss), penalty=type(fit.final.penalty))
        measure = "gap" if needs.penalty is ElasticNet else "KKT residual"
        remedy = fitter.solver.remedy
        if needs.has_plugin and isinstance(fitter.solver, Auto):
            remedy = _CHECK_THE_PLUGIN
        yield (
            f"Not converged: solver={fitter.solver.name} stopped at a {measure} of "
            f"{fitter.worst_gap:.1e}, above the tolerance {fitter.tol:g}. "
            f"{remedy}{scaling}"
        )


def short_grid_notes(fit: PenalizedFit) -> Iterator[str]:
    tuning, final = fit.tuning, fit.final
    if tuning is None or not fit.method.has_own_grid or not tuning.is_still_falling():
        return
    if separates_classes(fit.whole.problem, final.path[-1:]):
        yield _SEPARABLE
    else:
        yield (
            f"The error is still falling at the smallest λ, {final.curve.lambdas[-1]:.1e}, where "
            "the automatic grid ends. Give a list of smaller values."
        )


def choice_notes(fit: PenalizedFit, is_suspect: bool) -> Iterator[str]:
    """Where the data `is_suspect` of wild cells or a leak, the curve may speak only of those."""
    tuning, final = fit.tuning, fit.final
    if tuning is None or len(final.curve.lambdas) == 1:
        return
    at_min, losses = tuning.choice().at_min, tuning.losses[tuning.choice().curve]
    is_empty = not (final.penalty.factors[final.model.support] > 0).any()
    wants_no_penalty = tuning.is_on_low_edge() or losses[at_min] < _NEXT_TO_NONE * losses[0]
    if not fit.method.has_own_grid:
        if at_min == 0 or (tuning.is_on_low_edge() and final.curve.lambdas[-1] > 0):
            yield "The best λ is at an end of your list. Widen the list, or use lambda=auto."
    elif wants_no_penalty and separates_classes(fit.whole.problem, final.path[[at_min]]):
        yield _SEPARABLE
    elif tuning.is_still_falling():
        yield from short_grid_notes(fit)
    elif is_suspect:
        return
    elif at_min == 0 or (is_empty and at_min == final.position):
        which = "feature" if final.penalty.factors.all() else "penalized feature"
        yield f"No {which} helps: cross-validation prefers the heaviest penalty of all."
    elif tuning.is_on_low_edge():
        problem = fit.whole.problem
        if (j := diverging_feature(problem, final.model.support, final.penalty)) is None:
            yield _ON_LOW_EDGE
        else:
            yield (
                f"{problem.loss.why_no_optimum}, so only the penalty keeps the coefficient of "
                f"{fit.method.names[j]!r} finite. Trust its sign, and not its size."
            )


def no_optimum_notes(fit: PenalizedFit) -> Iterator[str]:
    """A concave penalty is flat for large coefficients, and so cannot keep them finite."""
    problem, penalty, model = fit.whole.problem, fit.final.penalty, fit.final.model
    if penalty.is_convex or not isinstance(penalty, NormPenalty):
        return
    onset, concavity = penalty.taper
    ends = (onset + 1 / concavity) * fit.final.lam * penalty.factors[model.support]
    if lacks_optimum(
        problem, model.support[np.abs(model.coefs[0]).max(axis=0, initial=0) >= ends], penalty
    ):
        yield (
            f"{problem.loss.why_no_optimum}, and {fit.method.spec.name.upper()} spares large "
            "coefficients, so no optimum exists: their sizes mean nothing. Use penalty=lasso."
        )


def l1_ratio_notes(fit: PenalizedFit) -> Iterator[str]:
    """A given l1_ratio is in the target's units, which can make either term vanish."""
    spec, penalty, scale = fit.method.spec, fit.final.curve.penalty, fit.whole.problem.score_scale
    if spec.name != "elastic-net" or not spec.l1_ratios or not fit.final.lam:
        return
    assert isinstance(penalty, ElasticNet)
    share, mix = penalty.l1, mix_of(penalty, scale)
    for pure, given, effective in ("ridge", share, mix), ("the lasso", 1 - share, 1 - mix):
        if effective < min(_NEXT_TO_NONE, given / 10):
            yield (
                f"On a target whose standard deviation is {scale:.3g}, l1_ratio={share:.15g} "
                f"amounts to {pure}. In its place give mix, which means the same in any units."
            )


def relax_notes(final: FinalFit) -> Iterator[str]:
    if final.lacks_refit and len(final.model.support):
        yield (
            "The selected features separate the classes, or nearly, so they have no unpenalized "
            "refit. The model is the plain lasso."
        )


def rank_notes(metrics: Mapping[str, float], final: FinalFit, n_features: int) -> Iterator[str]:
    if final.lam == 0 and metrics.get("rank", n_features) < n_features:
        which = (
            " This is the one with the smallest norm." if final.solver.finds_minimum_norm else ""
        )
        yield (
            f"The {n_features} columns have rank {metrics['rank']:.0f}, so many solutions fit "
            f"equally well.{which}"
        )


def stability_notes(stability: Stability | None, final: FinalFit) -> Iterator[str]:
    if stability:
        which = "features" if final.penalty.factors.all() else "penalized features"
        bound = f" On average, at most {stability.bound:.2g} would be false."
        yield (
            f"Stability selection keeps {stability.n_stable or 'none'} of the {which} (picked in "
            f"{THRESHOLD:.0%} or more of the half-samples).{bound if stability.n_stable else ''}"
        )
