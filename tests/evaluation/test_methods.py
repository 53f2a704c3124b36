"""The relaxed and adaptive lasso and stability selection, by explicit loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, LinearRegression, Ridge

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.job import FoldSpec, PenaltySpec
from regbench.models.penalized.methods import BLENDS
from tests.reference import column_sds, dataset, draw, line, optimum, run


def lasso(X, y, lam, units=1.0):
    units = units / column_sds(X)
    model = Lasso(lam, tol=1e-13, max_iter=1_000_000).fit(X * units, y)
    return np.append(model.intercept_, model.coef_ * units)


def relaxed(X, y, lam, blend):
    shrunk = lasso(X, y, lam)
    refit, kept = shrunk.copy(), np.flatnonzero(shrunk[1:])
    if len(kept):
        model = LinearRegression().fit(X[:, kept], y)
        refit[0], refit[1 + kept] = model.intercept_, model.coef_
    return blend * shrunk + (1 - blend) * refit


def adaptive(X, y, lam):
    pilot = Ridge(X.shape[1]).fit(X / column_sds(X), y).coef_
    return lasso(X, y, lam, np.abs(pilot))


def cv_mse(fit, X, y, labels, *candidate):
    total = 0
    for label in np.unique(labels):
        out = labels == label
        model = fit(X[~out], y[~out], *candidate)
        total += np.sum((model[0] + X[out] @ model[1:] - y[out]) ** 2)
    return total / len(y)


@pytest.mark.parametrize("shape", [(60, 10), (40, 90)])
@pytest.mark.parametrize(
    ("penalty", "fit", "blends"),
    [
        ("relaxed-lasso", relaxed, [(blend,) for blend in BLENDS]),
        ("adaptive-lasso", adaptive, [()]),
    ],
)
def test_every_stage_is_inside_the_fold(penalty, fit, blends, shape):
    (X, y), labels, lambdas = draw(*shape), np.arange(shape[0]) % 4, [3, 0.4, 0.15, 0.05]
    candidates = [(lam, *blend) for blend in blends for lam in lambdas]

    def tuned(rows):
        data = X[rows], y[rows], labels[rows]
        return fit(*data[:2], *min(candidates, key=lambda one: cv_mse(fit, *data, *one)))

    errors = []
    for label in range(4):
        model = tuned(labels != label)
        errors.extend((model[0] + X @ model[1:] - y)[labels == label])
    result = run(dataset(X, y, labels=labels), penalty, lambdas)
    assert_allclose(line(result), tuned(labels >= 0), atol=1e-7)
    assert_allclose(result.metrics["cv_mse"], np.mean(np.square(errors)), rtol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_relaxed_lasso_for_classes(classes):
    X, y = draw(300, 8, classes)
    model = PenalizedClassifier("relaxed-lasso", lam=0.04, standardize=False).fit(X, y)
    shrunk = optimum(X, y, 0.04, 1, classes)[0]
    kept, refit = np.abs(shrunk).max(axis=0) > 1e-9, np.zeros_like(shrunk)
    refit[:, kept] = optimum(X[:, kept], y, 0, 0, classes)[0]
    assert model.relax_ < 1
    difference = model.coef_ - model.relax_ * shrunk - (1 - model.relax_) * refit
    assert_allclose(difference - (difference.mean(axis=0) if classes > 2 else 0), 0, atol=1e-4)


def test_relaxed_lasso_on_separable_classes_falls_back_to_the_lasso():
    X = draw(40, 3)[0]
    y = X[:, 0] > np.median(X[:, 0])
    models = [PenalizedClassifier(name, lam=0.05).fit(X, y) for name in ("lasso", "relaxed-lasso")]
    assert_allclose(models[1].coef_, models[0].coef_, atol=1e-6)


def test_a_relaxed_lasso_that_falls_back_says_so():
    X = draw(40, 3)[0]
    data = dataset(X, X[:, 0] > np.median(X[:, 0]), classes=2)
    result = run(data, PenaltySpec("relaxed-lasso", (0.05,), blends=(0.25,)))
    assert result.metrics["relax"] == 1
    assert "The model is the plain lasso" in result.notes[0]
    assert_allclose(result.model.coef, run(data, "lasso", 0.05).model.coef, atol=1e-6)


@pytest.mark.parametrize("units", [1e-6, 1, 1e7])
def test_mix_means_the_same_in_any_units(units):
    X, y = draw()
    unit = (y - y.mean()) / y.std()
    expected = PenalizedRegressor(l1_ratio=0.3).fit(X, unit)
    model = PenalizedRegressor(mix=0.3).fit(X, units * unit)
    assert model.mix_ == pytest.approx(0.3)
    assert_allclose(model.coef_ / units, expected.coef_, atol=1e-8)


def test_mix_and_l1_ratio_are_not_given_together():
    with pytest.raises(ValueError, match="mix and l1_ratio"):
        PenalizedRegressor(mix=0.3, l1_ratio=0.3).fit(*draw())


def test_adaptive_lasso_keeps_a_free_feature_free():
    X, y = draw()
    model = PenalizedRegressor("adaptive-lasso", lam=100, penalty_factors=[0, 1, 1, 1, 1, 1])
    assert_allclose(model.fit(X, y).coef_, [np.polyfit(X[:, 0], y, 1)[0], 0, 0, 0, 0, 0])


def test_selection_frequency_counts_the_folds():
    (X, y), labels = draw(40, 10), np.arange(40) % 5
    fits = np.array([lasso(X[labels != i], y[labels != i], 0.1)[1:] for i in range(5)])
    details = run(dataset(X, y, labels=labels), "lasso", 0.1).coefficient_details
    assert_allclose(details["selection_frequency"][0], (fits != 0).mean(axis=0))
    assert_allclose(details["fold_sd"][0], fits.std(axis=0, ddof=1), atol=1e-8)


def test_stability_selection_keeps_its_error_bound():
    false, found, bounds = [], [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = draw(100, 60, seed=seed, correlation=0.2)[0]
        y = (X / column_sds(X))[:, :3].sum(axis=1) + rng.normal(size=100)
        result = run(dataset(X, y), "lasso", 0.1, cv=FoldSpec(folds=2), stability=True, seed=seed)
        is_stable = result.coefficient_details["stability"][0] >= 0.75
        assert is_stable.sum() == result.metrics["n_stable"]
        false.append(is_stable[3:].sum())
        found.append(is_stable[:3].sum())
        bounds.append(result.metrics["stability_bound"])
    assert np.mean(false) <= np.mean(bounds) <= 1
    assert np.mean(found) > 2.9
