"""What theory says of a fit: degrees of freedom, conditioning, and its Bayesian reading.

Each needs a decomposition, and is NaN or left out where that would outweigh the fit itself.
"""

from statistics import NormalDist

import numpy as np

from regbench.arrays import Floats
from regbench.models.penalized.final import FinalFit
from regbench.models.penalized.methods import l1_ratio_of
from regbench.objective.hessian import loss_hessian
from regbench.objective.problem import Problem
from regbench.objective.spectrum import MAX_DESCRIBED, eigenvalues, principal_axes
from regbench.penalties.elastic_net import ElasticNet

CREDIBLE_LEVEL = 0.95
_ALMOST_FREE = 1e-9  # stands for a penalty factor of 0, where one has to divide by it


def _is_small(problem: Problem) -> bool:
    return min(problem.n_samples, problem.n_features) <= MAX_DESCRIBED


def conditioning(problem: Problem) -> dict[str, float]:
    """The rank of the centred columns, and their largest singular value over the least non-zero."""
    if not _is_small(problem) or not problem.column_sds.any():
        return {}
    values = eigenvalues(problem)
    return {"rank": len(values), "condition_number": np.sqrt(values[-1] / values[0])}


def degrees_of_freedom(problem: Problem, final: FinalFit) -> float:
    """The trace of the map from targets to fitted values, the intercept aside."""
    if not isinstance(final.penalty, ElasticNet):
        return np.nan
    model, ridge = final.model, final.lam * final.penalty.l2
    if not len(model.support) or (final.lam > 0 and ridge == 0):
        return float(np.count_nonzero(model.coefs))  # a lasso's columns are independent
    problem, factors = problem.on(model.support), final.penalty.factors[model.support]
    if not _is_small(problem):
        return np.nan
    if ridge == 0:
        return len(eigenvalues(problem)) * problem.loss.contrasts
    if problem.loss.is_quadratic:
        values = eigenvalues(_with_unit_factors(problem, factors)[0])
        return float(np.sum(values / (values + ridge)))
    chosen = np.insert(model.coefs[0] != 0, 0, True, axis=1)
    if chosen.sum() > MAX_DESCRIBED:
        return np.nan
    means = problem.evaluate(model.alone()).predictions[:, :, 0]
    hessian = loss_hessian(problem.rows, means, chosen)
    ridges = np.broadcast_to(np.append(0, ridge * factors), chosen.shape)[chosen]
    inverse = np.linalg.inv(hessian + np.diag(ridges))
    return float(np.count_nonzero(model.coefs) - ridges @ inverse.diagonal())


def noise_variance(n_samples: int, train_mse: float, dof: float) -> float:
    spare = n_samples - dof - 1
    return n_samples * train_mse / spare if spare >= 1 else np.nan


def implied_prior(n_samples: int, noise: float, final: FinalFit) -> dict[str, float]:
    """The prior under which the fit is the most probable one, for a penalty factor of 1."""
    if not isinstance(final.penalty, ElasticNet):
        return {}
    shares = {"prior_variance": final.penalty.l2, "prior_laplace_scale": final.penalty.l1}
    rates = {name: n_samples * final.lam * share for name, share in shares.items()}
    return {name: noise / rate for name, rate in rates.items() if rate and final.curve.blend == 1}


def ridge_posterior_sds(problem: Problem, noise: float, final: FinalFit) -> Floats | None:
    """The roots of the diagonal of σ² (XᵀX + nλF)⁻¹, in the solvers' units."""
    if l1_ratio_of(final.penalty) != 0 or not final.lam:
        return None
    if not np.isfinite(noise) or not _is_small(problem):
        return None
    if problem.is_sparse and problem.n_features > MAX_DESCRIBED:
        return None
    plain, units = _with_unit_factors(problem, final.penalty.factors)
    axes = principal_axes(plain, final.lam)
    shares = np.square(axes.directions)
    variances = shares @ (1 / (axes.variances + final.lam))
    if len(axes.variances) < np.count_nonzero(
        problem.column_sds
    ):  # where data is silent, the prior
        variances += (1 - shares.sum(axis=1)).clip(min=0) / final.lam
    return units * np.sqrt(noise / problem.n_samples * variances)


def credible_columns(coef: Floats, sds: Floats) -> dict[str, Floats]:
    reach = NormalDist().inv_cdf((1 + CREDIBLE_LEVEL) / 2) * sds
    return {
        "posterior_sd": sds[np.newaxis],
        "credible_low": coef - reach,
        "credible_high": coef + reach,
    }


def _with_unit_factors(problem: Problem, factors: Floats) -> tuple[Problem, Floats]:
    units = 1 / np.sqrt(factors.clip(min=_ALMOST_FREE))
    return (problem if (units == 1).all() else problem.rows.scaled(units)), units
