"""The same λ gives the same model as R's glmnet, where that is installed."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from regbench import PenalizedClassifier, PenalizedRegressor
from tests.reference import column_sds, draw

LAMBDAS = [0.3, 0.1, 0.03]
SCRIPT = """
if (!require(glmnet, quietly = TRUE)) quit(status = 4)
# From release 5, the tolerance is a global setting. Before it, an argument.
is_global <- "thresh" %in% names(formals(glmnet.control))
if (is_global) glmnet.control(thresh = 1e-20)
table <- as.matrix(read.table(file("stdin")))
arguments <- list(table[, -1], table[, 1], lambda = c({lambdas}), {options})
fit <- do.call("glmnet", c(arguments, if (!is_global) list(thresh = 1e-20)))
write(as.vector(as.matrix(coef(fit, {reading}))), stdout(), ncolumns = ncol(table))
"""


def glmnet(X, y, lambdas=LAMBDAS, options="", reading="s = NULL"):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    script = SCRIPT.format(lambdas=listed(lambdas), options=options or "alpha = 1", reading=reading)
    rows = "\n".join(" ".join(map(str, row)) for row in np.column_stack([y, X]))
    done = subprocess.run(["Rscript", "-e", script], input=rows, capture_output=True, text=True)
    if done.returncode == 4:
        pytest.skip("glmnet is not installed")
    assert done.returncode == 0, done.stderr
    return np.loadtxt(io.StringIO(done.stdout))


def listed(numbers):
    return ", ".join(map(str, numbers))


def assert_same_path(model, theirs):
    ours = np.column_stack([model.intercept_path_, model.coef_path_.reshape(len(theirs), -1)])
    assert_allclose(ours, theirs, atol=2e-5)


@pytest.mark.parametrize("a", [1, 0.4, 0])
def test_regression_agrees_for_a_target_of_unit_variance(a):
    X, y = draw(80, 8)
    y = y if a == 1 else y / y.std()
    model = PenalizedRegressor(lam=LAMBDAS, l1_ratio=a).fit(X, y)
    assert_same_path(model, glmnet(X, y, options=f"alpha = {a}"))


def test_mix_is_alpha_in_any_units():
    X, y = draw(80, 8)
    model = PenalizedRegressor(lam=LAMBDAS, mix=0.4).fit(X, 3 * y)
    lambdas = np.multiply(LAMBDAS, model.l1_ratio_ / 0.4)
    assert_same_path(model, glmnet(X, 3 * y, lambdas, "alpha = 0.4"))


def test_logistic_regression():
    X, y = draw(80, 8, classes=2)
    model = PenalizedClassifier(lam=LAMBDAS, l1_ratio=0.4, tol=1e-9).fit(X, y)
    assert_same_path(model, glmnet(X, y, options='alpha = 0.4, family = "binomial"'))


def test_relaxed_lasso():
    X, y = draw(80, 20, seed=1, correlation=0)
    model = PenalizedRegressor("relaxed-lasso", lam=[0.6, 0.4, 0.3]).fit(X, y)
    assert model.relax_ < 1
    theirs = glmnet(X, y, model.lambdas_, "relax = TRUE", f"gamma = {model.relax_}")
    assert_same_path(model, theirs)


def test_adaptive_lasso():
    X, y = draw(80, 8)
    factors = 1 / np.abs(Ridge(8).fit(X / column_sds(X), y).coef_)
    lambdas = np.multiply(LAMBDAS, factors.mean())  # glmnet rescales factors to a mean of 1
    theirs = glmnet(X, y, lambdas, f"penalty.factor = c({listed(factors)})")
    assert_same_path(PenalizedRegressor("adaptive-lasso", lam=LAMBDAS).fit(X, y), theirs)
