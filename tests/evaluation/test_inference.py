"""Degrees of freedom, the Bayesian reading and recovery of the truth, by their closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from regbench.job import FoldSpec, PenaltySpec
from regbench.schema import Truth
from tests.reference import column_sds, dataset, draw, run

TWO_FOLDS = FoldSpec(folds=2)


def standardised(X):
    return (X - X.mean(axis=0)) / column_sds(X)


@pytest.mark.parametrize("shape", [(40, 6), (20, 30)])
@pytest.mark.parametrize("factors", [{}, {"x1": 0.0, "x2": 4.0}])
def test_ridge_posterior_is_the_closed_form(shape, factors):
    (X, y), (n, p), lam = draw(*shape), shape, 0.7
    Z, rates = standardised(X), np.ones(p)
    rates[: len(factors)] = list(factors.values())
    inverse = np.linalg.inv(Z.T @ Z + n * lam * np.diag(rates))
    hat = Z @ inverse @ Z.T
    noise = np.sum((y - y.mean() - hat @ y) ** 2) / (n - np.trace(hat) - 1)
    sds = np.sqrt(noise * inverse.diagonal()) / column_sds(X)

    result = run(dataset(X, y), PenaltySpec("ridge", (lam,), factors=factors))
    details = result.coefficient_details
    assert_allclose(result.metrics["dof"], np.trace(hat), rtol=1e-6)
    assert_allclose(result.metrics["prior_variance"], noise / (n * lam), rtol=1e-6)
    assert_allclose(details["posterior_sd"][0], sds, rtol=1e-5)
    assert_allclose(details["credible_high"][0] - result.model.coef[0], 1.959964 * sds, rtol=1e-5)


def test_credible_intervals_cover_draws_from_the_prior():
    n, p, lam, covered = 120, 20, 0.2, []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X, coef = draw(n, p, seed=seed, correlation=0.8)[0], rng.normal(0, (n * lam) ** -0.5, p)
        data = dataset(X, X @ coef + rng.normal(size=n))
        details = run(data, "ridge", lam, cv=TWO_FOLDS, standardize=False).coefficient_details
        covered.append((details["credible_low"] < coef) & (coef < details["credible_high"]))
    assert 0.935 < np.mean(covered) < 0.965


def test_lasso_implies_a_laplace_prior():
    result = run(dataset(*draw(50, 8)), "lasso", 0.2)
    metrics, count = result.metrics, np.count_nonzero(result.model.coef)
    assert 0 < count == metrics["dof"] < 8
    noise = 50 * metrics["train_mse"] / (50 - count - 1)
    assert_allclose(metrics["prior_laplace_scale"], noise / (50 * 0.2))
    assert "prior_variance" not in metrics
    assert "posterior_sd" not in result.coefficient_details


def test_no_prior_is_implied_when_no_rows_are_left_to_measure_noise():
    assert "prior_variance" not in run(dataset(*draw(10, 30)), "ridge", 1e-6).metrics


def test_elastic_net_dof_is_the_fits_response_to_its_targets():
    X, y = draw(25, 8)

    def fitted(targets):
        return run(dataset(X, targets), "elastic-net", 0.3, 0.5, cv=TWO_FOLDS)

    result = fitted(y)
    moves = [fitted(y + 1e-5 * row).model.scores(X) - result.model.scores(X) for row in np.eye(25)]
    assert_allclose(result.metrics["dof"], np.trace(np.hstack(moves)) / 1e-5 - 1, rtol=1e-4)


def test_logistic_ridge_dof():
    X, y = draw(60, 5, classes=2)
    result = run(dataset(X, y, classes=2), "ridge", 0.1)
    means = special.expit(result.model.scores(X))
    Z = np.column_stack([np.ones(60), standardised(X)])
    hessian = Z.T @ (Z * means * (1 - means)) / 60
    trace = np.trace(np.linalg.solve(hessian + np.diag([0] + [0.1] * 5), hessian))
    assert_allclose(result.metrics["dof"], trace - 1, rtol=1e-6)


def test_recovery_and_sparsity_metrics():
    X, y = draw(60, 8)
    true, covariance = np.array([1, -1, 0, 0, 0, 0, 0, 2.0]), np.cov(X.T)
    truth = Truth(true[None], np.zeros(1), 1.0, lambda b: np.vecdot(b @ covariance, b))
    result = run(dataset(X, y, truth=truth), "lasso", 0.15)
    coef = result.model.coef[0]
    hits, error = np.count_nonzero(coef * true), coef - true
    precision, recall = hits / np.count_nonzero(coef), hits / 3
    expected = {
        "support_precision": precision,
        "support_recall": recall,
        "support_f1": 2 * precision * recall / (precision + recall),
        "coef_error": np.linalg.norm(error),
        "relative_risk": error @ covariance @ error / (true @ covariance @ true),
        "sparsity": np.mean(coef == 0),
        "coef_l1_norm": np.abs(coef).sum(),
        "condition_number": np.linalg.cond(standardised(X)),
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)
