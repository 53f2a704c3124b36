"""The automatic grid reaches every feature that matters, whichever one sets its top."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.models.penalized import score_test, tuning
from regbench.objective import grid
from regbench.training.by_name import values_by_name
from tests.reference import dataset, draw, run

L1_PENALTIES = ["lasso", "elastic-net", "relaxed-lasso", "adaptive-lasso"]
NOISE = 0.3 * np.random.default_rng(1).normal(size=200)


def columns(p=10):
    return np.random.default_rng(0).normal(size=(200, p))


# With more features than rows, the adaptive lasso's ridge pilot cannot see past such a feature.
@pytest.mark.parametrize(
    ("penalty", "p"), [(one, 10) for one in L1_PENALTIES] + [(one, 400) for one in L1_PENALTIES[:3]]
)
@pytest.mark.parametrize("size", [300, 5000])
def test_one_dominant_feature_does_not_hide_the_others(size, p, penalty):
    X = columns(p)
    result = run(dataset(X, size * X[:, 0] + X[:, 1] + X[:, 2] + NOISE), penalty)
    assert result.metrics["cv_mse"] < 1.6 * NOISE.var()
    assert result.converged


@pytest.mark.parametrize("penalty", L1_PENALTIES)
@pytest.mark.parametrize("kind", [PenalizedRegressor, PenalizedClassifier])
def test_a_useless_feature_that_is_hardly_penalised_hides_nothing(kind, penalty):
    X = columns()
    y = X[:, 0] + NOISE if kind is PenalizedRegressor else X[:, 0] + NOISE > 0
    assert kind(penalty, penalty_factors=[1] * 9 + [1e-5]).fit(X, y).score(X, y) > 0.88
    X[:, -1] *= 1e5
    assert kind(penalty, standardize=False).fit(X, y).score(X, y) > 0.88


@pytest.mark.parametrize("penalty", L1_PENALTIES)
@pytest.mark.parametrize("shape", [(100, 20), (40, 300)])
def test_ordinary_data_keeps_its_hundred_values(shape, penalty):
    assert len(PenalizedRegressor(penalty).fit(*draw(*shape)).lambdas_) == 100


def test_a_given_l1_ratio_on_a_huge_target_is_followed_down_and_named():
    X = columns()
    y = (X[:, 0] + NOISE) * 1e7
    with pytest.warns(UserWarning, match="amounts to ridge"):
        model = PenalizedRegressor(l1_ratio=0.5).fit(X, y)
    assert model.score(X, y) > 0.9


def test_a_grid_that_ends_while_the_error_falls_is_reported(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_DEEPENING", 1)
    X = columns()
    with pytest.warns(ConvergenceWarning, match="still falling"):
        PenalizedRegressor("lasso").fit(X, 1e5 * X[:, 0] + X[:, 1] + NOISE)


def hidden_difference(family, classes, n, seed):
    """Training and test rows. No column alone correlates with the larger part of the signal."""
    rng = np.random.default_rng(seed)
    X, hidden, closeness = (
        rng.normal(size=(n + 3000, 8)),
        rng.normal(size=n + 3000),
        10.0 ** -(2 + seed),
    )
    X[:, 0] = X[:, 1] + X[:, 2] * (family == "total") + closeness * hidden
    y = 2 * hidden + X[:, 3] * (family != "nothing else") + 0.7 * rng.normal(size=len(X))
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    return X[:n], y[:n], X[n:], y[n:]


@pytest.mark.parametrize("penalty", ["ridge", *L1_PENALTIES])
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(("family", "seed"), [("pair", 2), ("total", 1), ("nothing else", 0)])
def test_a_hidden_difference_is_found_as_by_twelve_decades(family, seed, classes, penalty):
    X, y, X_test, y_test = hidden_difference(family, classes, 250, seed)
    kind = PenalizedClassifier if classes else PenalizedRegressor

    def error(model):
        if classes:
            return log_loss(y_test, model.predict_proba(X_test))
        return np.mean((model.predict(X_test) - y_test) ** 2)

    default = kind(penalty, cv=3).fit(X, y)
    deep = kind(penalty, cv=3, lam=default.lambdas_[0] * np.geomspace(1, 1e-12, 60)).fit(X, y)
    assert default.gap_ <= 1e-6
    assert error(default) <= 1.05 * error(deep)
    assert error(default) <= 1.2 * error(kind("none").fit(X, y))  # both have found the signal


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_hidden_difference_among_too_many_columns_to_factorise(monkeypatch, penalty):
    for module in grid, score_test:
        monkeypatch.setattr(module, "MAX_DESCRIBED", 4)
    X, y, X_test, y_test = hidden_difference("pair", 0, 250, 2)
    model = PenalizedRegressor(penalty).fit(sparse.csr_array(X), y)
    assert model.score(X_test, y_test) > 0.88


def test_factors_find_their_features():
    names = ["Age", "age", "Rooms", "plan=a", "plan=b"]
    factors = values_by_name({"plan=b": 5, "age": 0, "rooms": 2, "PLAN": 3}, names, 1, "factor")
    assert list(factors) == [1, 0, 2, 3, 5]
