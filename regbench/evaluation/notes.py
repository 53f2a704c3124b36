"""What a user should know about a result, in sentences."""

from collections.abc import Iterator, Mapping

from regbench.evaluation.final import FinalFit
from regbench.evaluation.methods import Method
from regbench.evaluation.stability import THRESHOLD, Stability
from regbench.evaluation.tuning import Tuning


def convergence_notes(method: Method) -> Iterator[str]:
    fitter = method.fitter
    if fitter.worst_gap > fitter.tol:
        yield (
            f"Not converged: solver={fitter.solver.name} stopped at a gap of "
            f"{fitter.worst_gap:.1e}, above the tolerance {fitter.tol:g}. {fitter.solver.remedy}"
        )


def short_grid_notes(method: Method, tuning: Tuning | None) -> Iterator[str]:
    if tuning is None or not method.has_own_grid or not tuning.is_on_low_edge():
        return
    losses = tuning.losses[tuning.choice().curve]
    if 1e-6 * losses[0] < losses[-1] < 0.999 * losses[-2]:
        yield (
            "The error is still falling at the smallest λ, on a grid extended by three decades. "
            "Give a list of smaller values, or leave l1_ratio at auto and keep standardize on."
        )


def choice_notes(method: Method, tuning: Tuning | None, final: FinalFit) -> Iterator[str]:
    if tuning is None or len(final.curve.lambdas) == 1:
        return
    at_min = tuning.choice().at_min
    is_empty = not (final.penalty.factors[final.model.support] > 0).any()
    if method.has_own_grid and (at_min == 0 or (is_empty and at_min == final.position)):
        yield "No feature helps: cross-validation prefers the heaviest penalty of all."
    elif method.has_own_grid and tuning.is_on_low_edge():
        yield next(short_grid_notes(method, tuning), None) or (
            "The best λ is the smallest, even on a grid extended by three decades: "
            "this data needs next to no penalty."
        )
    elif at_min == 0 or (tuning.is_on_low_edge() and final.curve.lambdas[-1] > 0):
        yield "The best λ is at an end of your list. Widen the list, or use lambda=auto."


def rank_notes(metrics: Mapping[str, float], final: FinalFit, n_features: int) -> Iterator[str]:
    if final.lam == 0 and metrics.get("rank", n_features) < n_features:
        which = " This is the one with the smallest norm." if final.solver.finds_shortest else ""
        yield (
            f"The {n_features} columns have rank {metrics['rank']:.0f}, so many solutions fit "
            f"equally well.{which}"
        )


def stability_notes(stability: Stability | None) -> Iterator[str]:
    if stability:
        yield (
            f"Stability selection keeps {stability.n_stable} of the features (picked in "
            f"{THRESHOLD:.0%} or more of the half-samples). On average, at most "
            f"{stability.bound:.2g} would be false."
        )
