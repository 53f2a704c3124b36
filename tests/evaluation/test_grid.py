"""The automatic grid reaches every feature that matters, whichever one sets its top."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.evaluation.checks import factors_by_name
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


def test_a_grid_that_ends_while_the_error_falls_is_reported():
    X = columns()
    with pytest.warns(ConvergenceWarning, match="still falling"):
        PenalizedRegressor(l1_ratio=0.5).fit(X, (X[:, 0] + NOISE) * 1e7)


def test_factors_find_their_features():
    names = ["Age", "age", "Rooms", "plan=a", "plan=b"]
    factors = factors_by_name({"plan=b": 5, "age": 0, "rooms": 2, "PLAN": 3}, names)
    assert list(factors) == [1, 0, 2, 3, 5]
