"""Whether the residuals at the end of a λ grid still hold signal, so that the grid must go on.

The CV curve cannot tell: it is flat, or even rising, until that signal enters. Two score tests on
the gradient g of the last fit can.

- The joint test regresses the residuals on all the columns, which explains gᵀ(XᵀWX)⁻¹g of their
  variance. It finds a difference of nearly equal columns, where no single gradient is large.
- The marginal test finds a few features behind a dominant one, among too many for a joint test.
"""

import numpy as np
from scipy import linalg, special
from scipy.sparse.linalg import LinearOperator, cg

from regbench.arrays import Floats
from regbench.objective.path import Path
from regbench.objective.problem import Problem
from regbench.objective.spectrum import MAX_DESCRIBED, is_wide

# A false alarm costs only the time of one more decade, so the level is as lenient as AIC's.
_LEVEL = 0.15
_NEGLIGIBLE = 1e-3  # of the residual variance: significant on many rows, yet no gain
_ROUNDING = 1e-13  # of the intercept-only loss
_FEWEST_SPARE_ROWS = 5  # from which to estimate the noise
# The training loss over the held-out one, once half the rows' degrees of freedom are spent.
_SATURATED = 0.25
_DEPENDENT = 4e-15  # of a column's variance: what rounding leaves of an exact combination
_MAX_ITERATIONS = 300


def has_signal_left(
    problem: Problem, fit: Path, cv_loss: float, n_effective: float, n_tested: int
) -> bool:
    """`cv_loss` is the lowest so far. `n_effective` is the rows' count, allowing for weights.

    Only the first `n_tested` features are tested. A recipe picks its terms for their gradients on
    these very rows, so those would always seem to hold signal.
    """
    at = problem.evaluate(fit)
    is_saturated = problem.loss.multiple * at.losses[0] < _SATURATED * cv_loss
    if at.losses[0] <= _ROUNDING * problem.null_loss or (is_wide(problem) and is_saturated):
        return False
    if problem.loss.is_quadratic:
        variances = 2 * at.losses
    else:
        rows = problem.rows
        terms = rows.terms(fit)
        if problem.loss.separates(terms.mean, rows.targets):
            return False
        variances = np.square(terms.gradient) @ rows.weights
    varying = np.flatnonzero(problem.column_sds[:n_tested])
    if not len(varying):
        return False
    gradients = at.gradients[0][:, varying] / problem.column_sds[varying]

    is_inactive = ~np.isin(varying, fit.trimmed().support)
    squared_scores = n_effective * np.square(gradients[:, is_inactive]) / variances[:, np.newaxis]
    if (special.chdtrc(1, squared_scores) * gradients.size < _LEVEL).any():
        return True

    explained, rank = _explained_variance(problem.on(varying), gradients)
    share, spare_rows = explained / variances.sum(), n_effective - 1 - rank
    if share < _NEGLIGIBLE:
        return False
    if spare_rows < _FEWEST_SPARE_ROWS:  # the columns could fit anything, so no test has power
        return not is_saturated
    contrasts = problem.loss.contrasts
    dof_left = max(
        contrasts * rank - int(np.count_nonzero(fit.coefs[:, :, fit.support < n_tested])), 1
    )
    # The F test, by the beta distribution of R².
    return bool(special.betaincc(dof_left / 2, contrasts * spare_rows / 2, min(share, 1)) < _LEVEL)


def separates_classes(problem: Problem, fit: Path) -> bool:
    if not problem.loss.vanishes_at_infinity:
        return False
    return problem.loss.separates(problem.evaluate(fit).predictions[:, :, 0], problem.rows.targets)


def _explained_variance(problem: Problem, gradients: Floats) -> tuple[float, int]:
    """Σ gᵀC⁻¹g over the outputs, for the columns' correlation matrix C, and the rank of C."""
    sds, size = problem.column_sds, problem.n_features
    if size <= MAX_DESCRIBED:
        upper, pivots, rank, _ = linalg.lapack.dpstrf(
            problem.gram / np.outer(sds, sds), tol=_DEPENDENT
        )
        independent = gradients[:, pivots[:rank] - 1].T
        whitened = linalg.solve_triangular(upper[:rank, :rank], independent, trans="T")
        return float(np.square(whitened).sum()), rank

    design = problem.rows.design

    def product(vector: Floats) -> Floats:
        return design.correlate(design.weights * design.times(vector / sds)) / sds

    # Conjugate gradients approach the sum from below, and soon find an isolated small eigenvalue.
    operator = LinearOperator((size, size), product, dtype=float)
    explained = sum(g @ cg(operator, g, rtol=1e-10, maxiter=_MAX_ITERATIONS)[0] for g in gradients)
    return float(explained), min(size, problem.n_samples - 1)
