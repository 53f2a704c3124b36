"""Every loss, penalty and solver, against KKT conditions that are worked out here."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from sklearn import linear_model

from regbench.errors import UnsupportedError
from regbench.penalties.group_lasso import GroupLasso
from regbench.penalties.mcp import Mcp
from regbench.penalties.scad import Scad
from regbench.solvers.registry import NAMES
from tests.families import LOSSES, POWERS, draw_family, estimator_for, kkt_residual

BOX = {"lower": (0.1, -0.2, -np.inf, 0, -1, -1), "upper": (0.3, np.inf, 0, np.inf, -0.05, 1)}
GROUPS = {"feature_groups": (0, 1, 0, 2, 2, 2)}
PENALTIES = {
    "none": ("none", {}),
    "ridge": ("ridge", {}),
    "lasso": ("lasso", {"penalty_factors": (1, 0.5, 1, 2, 1, 1)}),
    "elastic-net": ("elastic-net", {"l1_ratio": 0.5}),
    "group-lasso": ("group-lasso", GROUPS),
    "free groups": ("group-lasso", GROUPS | {"penalty_factors": (2, 1, 2, 0, 0.5, 0.5)}),
    "mcp": ("mcp", {}),
    "scad": ("scad", {"penalty_factors": (1, 0, 1, 2, 1, 1)}),
    "positive lasso": ("lasso", {"lower": 0}),
    "boxed elastic net": ("elastic-net", BOX | {"l1_ratio": 0.5}),
    "boxed ridge": ("ridge", BOX),
    "boxed none": ("none", BOX),
    "boxed mcp": ("mcp", BOX),
}


def is_supported(solver, loss, case):
    """As docs/objective.md has it."""
    is_plain = case in ("none", "ridge", "lasso", "elastic-net")
    is_smooth, is_classic = case in ("none", "ridge"), loss in ("squared", "logistic", "softmax")
    return {
        "cd": is_plain,
        "svd": is_smooth,
        "tridiagonal": is_smooth and loss == "squared",
        "cholesky": is_smooth and loss == "squared",
        "sklearn": is_plain and is_classic and case != "lasso",
        "sgd": is_plain and is_classic and case != "lasso" and loss != "softmax",
    }.get(solver, True)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("solver", NAMES)
def test_meets_the_kkt_conditions_or_is_refused(solver, loss):
    X, y = draw_family(loss, density=0.7)
    rng = np.random.default_rng(1)
    weights, offset = rng.integers(0, 4, len(y)) * 0.7, rng.normal(0, 0.3, len(y))
    offset = None if loss == "softmax" else offset
    for case, (penalty, options) in PENALTIES.items():
        model = estimator_for(loss, penalty, lam=0.05, solver=solver, epochs=20_000, **options)
        if not is_supported(solver, loss, case):
            with pytest.raises(UnsupportedError, match="These can do it: active-set, auto"):
                model.fit(X, y)
        elif solver not in ("sgd", "sklearn"):  # they take no offsets; see test_contract.py
            # A gap of 1e-6 under a ridge term allows a residual of about its root.
            bar = 3e-3 if solver == "gd" else 1e-5 if solver == "cd" else 1e-9
            assert kkt_residual(model.fit(X, y), loss, X, y) < bar, case
            model.fit(sparse.csr_array(X), y, weights, offset=offset)
            kept = weights > 0
            own = X[kept], y[kept], weights[kept], 0 if offset is None else offset[kept]
            assert kkt_residual(model, loss, *own) < bar, case
            assert model.gap_ <= 1e-6, case


@pytest.mark.filterwarnings("ignore:.*no optimum exists", "ignore:The classes are separable")
@pytest.mark.parametrize(
    ("loss", "case"), [*product(LOSSES, ["lasso", "group-lasso", "mcp", "scad", "positive lasso"])]
)
def test_a_wide_path_is_certified(loss, case):
    """So many features are screened."""
    X, y = draw_family(loss, n=70, p=640)
    options = {
        "group-lasso": {"feature_groups": np.arange(640) % 200},
        "positive lasso": {"lower": 0},
    }
    model = estimator_for(loss, PENALTIES[case][0], cv=2, **options.get(case, {})).fit(X, y)
    assert model.gap_ <= 1e-6
    for position in np.linspace(5, len(model.lambdas_) - 1, 3, dtype=int):
        model.coef_, model.intercept_ = model.coef_path_[position], model.intercept_path_[position]
        model.lambda_ = model.lambdas_[position]
        assert kkt_residual(model, loss, X, y) < 1e-5
    assert np.abs(model.coef_path_[0]).max() < 1e-9 < np.abs(model.coef_path_[1]).max()


@pytest.mark.filterwarnings("ignore:.*no optimum exists")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(LOSSES),
    st.sampled_from([case for case in PENALTIES if "none" not in case]),
    st.sampled_from([0, 0.9, 0.999]),
    st.sampled_from([0.3, 0.03, 0.001]),
    st.integers(0, 1000),
)
def test_any_correlation_and_strength(loss, case, correlation, lam, seed):
    X, y = draw_family(loss, seed=seed, correlation=correlation)
    model = estimator_for(loss, PENALTIES[case][0], lam=lam, **PENALTIES[case][1]).fit(X, y)
    assert kkt_residual(model, loss, X, y) < 1e-8


@pytest.mark.parametrize("loss", POWERS)
def test_ridge_is_scikit_learns(loss):
    X, y = draw_family(loss)
    weights = np.arange(len(y)) % 3 + 0.5
    theirs = linear_model.TweedieRegressor(power=POWERS[loss], alpha=0.1, link="log", tol=1e-12)
    theirs.set_params(solver="newton-cholesky").fit(X, y, weights)
    own = estimator_for(loss, "ridge", lam=0.1, standardize=False).fit(X, y, weights)
    assert_allclose(own.predict(X), theirs.predict(X), rtol=1e-8)


def test_bounded_least_squares_is_scipys():
    X, y = draw_family("squared")
    ends = [-np.inf, *BOX["lower"]], [np.inf, *BOX["upper"]]
    theirs = optimize.lsq_linear(np.c_[np.ones(len(y)), X], y, ends, method="bvls").x
    own = estimator_for("squared", "none", **BOX).fit(X, y)
    assert_allclose([own.intercept_, *own.coef_], theirs, atol=1e-10)


@pytest.mark.parametrize("step", [0.5, 4.0])
@pytest.mark.parametrize("kind", [Mcp, Scad])
def test_a_concave_prox_finds_the_lowest_point(kind, step):
    penalty = kind(factors=np.ones(1), bounds=np.array([[-1.5], [np.inf]]))
    lam, points = np.full((1, 1, 1), 0.7), np.linspace(-5, 5, 20_001).reshape(-1, 1, 1)
    for start in np.linspace(-4, 4, 37):
        found = penalty.prox(np.full((1, 1, 1), start), lam, step)
        costs = [(at - start) ** 2 / 2 + step * penalty.value(at, lam) for at in (found, points)]
        assert costs[0].item() <= costs[1].min() + 1e-12


def test_a_group_with_unequal_factors_has_its_weighted_norm():
    penalty = GroupLasso.of(np.array([5, 5, 5]), np.array([2.0, 4, 4]))
    start, one = np.array([[[3.0, -2, 5]]]), np.ones((1, 1, 1))
    found = penalty.prox(start, one, 0.3)
    assert_allclose(penalty.value(found, one).sum(), 1.5**0.5 * np.linalg.norm([2, 4, 4] * found))
    assert found.all()
    assert_allclose(penalty.kkt_violations(found, (found - start) / 0.3, one), 0, atol=1e-12)
