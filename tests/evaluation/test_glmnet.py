"""The same λ gives the same model as R's glmnet. glmnet/make.R writes the tables and answers."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold

from regbench import PenalizedClassifier, PenalizedRegressor

FOLDER = Path(__file__).parent / "glmnet"
LAMBDAS = [0.3, 0.1, 0.03]
RELAXED_LAMBDAS = [0.6, 0.4, 0.3]


def table(name):
    rows = np.loadtxt(FOLDER / f"{name}.txt")
    return rows[:, 1:], rows[:, 0]


def glmnet(case):
    """glmnet's λ, and for each the intercept and the slopes."""
    lines = map(str.split, (FOLDER / "answers.txt").read_text().splitlines())
    rows = np.array([numbers for name, *numbers in lines if name == case], float)
    return rows[:, 0], rows[:, 1:]


def assert_same_path(model, case):
    _, theirs = glmnet(case)
    ours = np.column_stack([model.intercept_path_, model.coef_path_.reshape(len(theirs), -1)])
    assert_allclose(ours, theirs, atol=2e-5)


@pytest.mark.parametrize("a", [1, 0.4, 0])
def test_regression_agrees_for_a_target_of_unit_variance(a):
    X, y = table("correlated")
    y = y if a == 1 else y / y.std()
    assert_same_path(PenalizedRegressor(lam=LAMBDAS, l1_ratio=a).fit(X, y), f"alpha={a}")


def test_mix_is_alpha_in_any_units():
    X, y = table("correlated")
    model = PenalizedRegressor(lam=LAMBDAS, mix=0.4).fit(X, 3 * y)
    assert_allclose(np.multiply(LAMBDAS, model.l1_ratio_ / 0.4), glmnet("mix")[0])
    assert_same_path(model, "mix")


def test_logistic_regression():
    model = PenalizedClassifier(lam=LAMBDAS, l1_ratio=0.4, tol=1e-9).fit(*table("classes"))
    assert_same_path(model, "logistic")


@pytest.mark.parametrize("relax", ["auto", 0, 0.25, 0.5, 0.75])
def test_relaxed_lasso(relax):
    # Unshuffled folds, so that the tuned blend does not depend on a random stream.
    model = PenalizedRegressor("relaxed-lasso", lam=RELAXED_LAMBDAS, relax=relax, cv=KFold(5))
    model.fit(*table("independent"))
    assert model.relax_ < 1
    assert_same_path(model, f"gamma={model.relax_ if relax == 'auto' else relax:g}")


def test_adaptive_lasso():
    model = PenalizedRegressor("adaptive-lasso", lam=LAMBDAS).fit(*table("correlated"))
    assert_same_path(model, "adaptive")
