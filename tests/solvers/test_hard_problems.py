"""`auto` never misses its certificate, and the certificate is checked here by explicit formulas."""

import warnings

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, special
from sklearn.linear_model import lars_path

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.solvers.active_set.dual import DualNewton
from tests.reference import column_sds, draw, optimum

pytestmark = pytest.mark.filterwarnings("error")


def worst_violation(model, X, y, weights=None, factors=1):
    """Of the optimality conditions along the whole path, on the scale of the penalised columns."""
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    sds = column_sds(X, shares)
    varies = sds > 1e-12 * np.abs(X).max(axis=0)
    scales, a, worst = sds if model.standardize else 1, model.l1_ratio_, 0
    for lam, coef, intercept in zip(
        model.lambdas_, model.coef_path_, model.intercept_path_, strict=True
    ):
        coef, lam = np.atleast_2d(coef), lam * factors
        scores = X @ coef.T + intercept
        if len(coef) > 1:
            residuals = special.softmax(scores, axis=1) - np.eye(len(coef))[y.astype(int)]
        else:
            means = special.expit(scores) if hasattr(model, "classes_") else scores
            residuals = means - y[:, None]
        slope = (residuals.T * shares) @ (X - shares @ X) + lam * (1 - a) * coef * scales**2
        off = np.abs(slope + lam * a * scales * np.sign(coef)) - lam * a * scales * (coef == 0)
        worst = max(worst, (off[:, varies] / sds[varies]).max(initial=0), *abs(shares @ residuals))
    return worst


def with_awkward_columns(X, rng):
    one_hot = np.eye(3)[rng.integers(0, 3, len(X))]
    twin = X[:, 0] + 1e-7 * rng.normal(size=len(X))
    return np.column_stack([X, X[:, 0], -2 * X[:, 1], X[:, :2].sum(1), twin, 0 * twin + 7, one_hot])


@settings(max_examples=120, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    n=st.integers(15, 70),
    p=st.sampled_from([3, 10, 40, 90]),
    classes=st.sampled_from([0, 0, 0, 2, 3, 4]),
    correlation=st.sampled_from([0, 0.9, 0.9999]),
    a=st.sampled_from([0, 0.01, 0.5, 0.999, 1]),
    flags=st.tuples(*[st.booleans()] * 4),
    seed=st.integers(0, 1000),
)
def test_any_path_is_optimal(n, p, classes, correlation, a, flags, seed):
    is_sparse, is_weighted, is_awkward, standardize = flags
    rng = np.random.default_rng(seed)
    X, y = draw(n, p, classes, seed, correlation, density=0.3 if is_sparse else 1)
    X = with_awkward_columns(X, rng) if is_awkward else X
    weights = rng.exponential(size=n) if is_weighted else None
    kind = PenalizedClassifier if classes else PenalizedRegressor
    model = kind(l1_ratio=a, lam=np.geomspace(1, 1e-3, 20), cv=2, standardize=standardize)
    model.fit(sparse.csr_array(X) if is_sparse else X, y, weights)
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y, weights) < (2e-6 if classes else 1e-7)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("a", [0, 0.05, 1])
@pytest.mark.parametrize("density", [1, 0.03])
def test_many_features_are_screened_and_none_is_missed(density, a, classes):
    X, y = draw(90, 1200, classes, density=density)
    kind = PenalizedClassifier if classes else PenalizedRegressor
    model = kind(l1_ratio=a, cv=2).fit(sparse.csr_array(X) if density < 1 else X, y)
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y) < 1e-5


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_far_more_coefficients_than_rows_are_solved_in_the_dual(layout, classes, monkeypatch):
    solve, answers = DualNewton.solve, []
    monkeypatch.setattr(DualNewton, "solve", lambda *a: answers.append(solve(*a)) or answers[-1])
    X, y = draw(40, 900, classes, correlation=0.9, density=0.5)
    weights, kind = np.linspace(0.1, 3, 40), PenalizedClassifier if classes else PenalizedRegressor
    model = kind(l1_ratio=0.02, cv=2, solver="active-set").fit(layout(X), y, weights)
    assert np.count_nonzero(model.coef_path_[-1]) > 200
    # It gives None where the primal has to take over. Three paths of 100 λ were solved.
    assert sum(len(path) for path in answers if path) > 200
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y, weights) < 2e-6


def test_near_twins_among_classes_at_a_small_lambda():
    X, y = draw(300, 2, 4, correlation=0.95)
    X = with_awkward_columns(X, np.random.default_rng(0)) ** 3
    model = PenalizedClassifier("lasso", lam=np.geomspace(0.1, 1e-5, 60), cv=2).fit(X, y)
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y) < 2e-6


@pytest.mark.parametrize("a", [0.003, 0.5])
def test_every_feature_enters_at_once(a):
    X, y = draw(100, 450, 2, correlation=0.9999)
    model = PenalizedClassifier(l1_ratio=a, cv=2).fit(X, y)
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y) < 2e-6


@pytest.mark.parametrize("penalty", ["adaptive-lasso", "relaxed-lasso"])
@pytest.mark.parametrize("seed", range(4))
def test_weights_over_eight_decades(penalty, seed):
    X, y = draw(40, 120, 2, seed, correlation=0, density=0.3)
    weights = 10 ** np.random.default_rng(seed).uniform(-4, 4, 40)
    model, factors = PenalizedClassifier(penalty, cv=2).fit(X, y, weights), 1
    assert model.gap_ <= 1e-6
    if penalty == "adaptive-lasso":
        sds, ridge = column_sds(X, weights), 0.25 * 120 / 40
        factors = 1 / np.abs(sds * optimum(X, y, ridge, 0, 2, weights, scales=sds)[0][0])
    else:  # a blend is no optimum, but the lasso within it is
        model = PenalizedClassifier(penalty, lam=model.lambdas_, relax=1, cv=2).fit(X, y, weights)
    assert worst_violation(model, X, y, weights, factors) < 2e-6


@pytest.mark.parametrize("shape", [(1100, 1300), (1300, 1100)])
def test_large_sparse_ridge_is_the_closed_form(shape):
    X, y = draw(*shape, density=0.01)
    model = PenalizedRegressor("ridge", lam=0.05, standardize=False, solver="tridiagonal")
    model.fit(sparse.csr_array(X), y)
    X = X - X.mean(axis=0)
    exact = np.linalg.solve(X.T @ X + len(y) * 0.05 * np.eye(shape[1]), X.T @ y)
    assert_allclose(model.coef_, exact, atol=1e-10)


@pytest.mark.parametrize("shape", [(80, 30), (30, 80), (25, 700)])
def test_lasso_path_is_that_of_lars(shape):
    X, y = draw(*shape, correlation=0.9)
    knots, _, coefs = lars_path(X - X.mean(axis=0), y - y.mean(), method="lasso", alpha_min=2e-3)
    model = PenalizedRegressor("lasso", lam=(knots[1:] + knots[:-1]) / 2, standardize=False)
    assert_allclose(model.fit(X, y).coef_path_, (coefs.T[1:] + coefs.T[:-1]) / 2, atol=1e-8)


@pytest.mark.parametrize("lam", [1e-6, 1e-10, 1e-16])
@pytest.mark.parametrize("penalty", ["lasso", "ridge", "elastic-net"])
@pytest.mark.parametrize("shape", [(50, 10), (20, 60), (20, 700)])
def test_tiny_lambda_is_certified(shape, penalty, lam):
    X, y = draw(*shape, correlation=0.99)
    model = PenalizedRegressor(penalty, lam=lam, l1_ratio=0.5).fit(X, y)
    assert model.gap_ <= 1e-6
    assert worst_violation(model, X, y) < 1e-7


@pytest.mark.parametrize("standardize", [True, False])
def test_ill_conditioned_least_squares_keeps_its_digits(standardize):
    """Wampler's polynomial: every coefficient is 1."""
    X = np.vander(np.arange(21.0), 6, increasing=True)[:, 1:]
    model = PenalizedRegressor("none", standardize=standardize).fit(X, 1 + X.sum(axis=1))
    assert_allclose([model.intercept_, *model.coef_], 1, rtol=1e-8)


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso", "elastic-net"])
def test_columns_in_wildly_different_units(penalty):
    X, y = draw(60, 6)
    warnings.filterwarnings("ignore", ".*amounts to ridge")
    X *= 10.0 ** np.array([-8, 8, 0, 4, -4, 2])
    model = PenalizedRegressor(penalty, l1_ratio=0.5, standardize=False).fit(X, y)
    assert model.gap_ <= 1e-7  # a margin, so that no processor's rounding decides
    assert worst_violation(model, X, y) < 1e-6


@pytest.mark.parametrize("classes", [2, 3])
def test_near_separation_weights_equal_repeated_rows_to_many_digits(classes):
    rng = np.random.default_rng(0)
    X, y, weights = rng.random((15, 30)), np.arange(15) % classes, rng.integers(1, 5, 15)
    weighted = PenalizedClassifier(lam=4e-7, l1_ratio=0.9).fit(X, y, weights)
    repeated = PenalizedClassifier(lam=4e-7, l1_ratio=0.9).fit(
        X.repeat(weights, 0), y.repeat(weights)
    )
    assert_allclose(weighted.decision_function(X), repeated.decision_function(X), 0, 1e-9)
