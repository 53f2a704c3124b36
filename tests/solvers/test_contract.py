"""What every solver owes: the optimum of the one objective, or an honest status, or a refusal."""

import warnings
from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.errors import UnsupportedError
from regbench.job import SolverSpec
from regbench.losses.choice import chosen_loss
from regbench.solvers.base import IterativeSolver, Needs
from regbench.solvers.registry import NAMES, load_solver
from tests.reference import column_sds, dataset, draw, objective, optimum, run

LOSSES = {"squared": 0, "logistic": 2, "softmax": 3}
PENALTIES = {"none": (0, 0), "ridge": (0.1, 0), "lasso": (0.04, 1), "elastic-net": (0.05, 0.5)}
FACTORS = {"plain": None, "factors": (2, 0.5, 1, 1, 3, 1), "free": (1, 0, 2, 1, 0, 1)}


@cache
def problem(loss, penalty, weighted, factors):
    X, y = draw(80, 6, LOSSES[loss], density=0.6)
    weights = np.random.default_rng(1).integers(0, 4, len(y)) * 0.7 if weighted else None
    terms = {
        "lam": PENALTIES[penalty][0],
        "a": PENALTIES[penalty][1],
        "classes": LOSSES[loss],
        "weights": weights,
        "factors": np.array(FACTORS[factors] or 1.0),
        "scales": column_sds(X, weights) if weighted else 1.0,
    }
    return X, y, terms, optimum(X, y, **terms)


def needs(loss, penalty, factors):
    lam, a = PENALTIES[penalty]
    kind = type(chosen_loss(None, "abc"[: LOSSES[loss]]))
    return Needs(a > 0, factors != "plain" and lam > 0, factors == "free" and lam > 0, kind)


def estimator(solver, loss, penalty, factors, **options):
    lam, a = PENALTIES[penalty]
    kind = PenalizedClassifier if LOSSES[loss] else PenalizedRegressor
    return kind(
        penalty, lam=lam, l1_ratio=a, solver=solver, penalty_factors=FACTORS[factors], **options
    )


GRID = list(product(NAMES, LOSSES, PENALTIES, FACTORS))
REFUSED = [one for one in GRID if load_solver(one[0]).why_not(needs(*one[1:]))]


@pytest.mark.parametrize(("solver", "loss", "penalty", "factors"), sorted({*GRID} - {*REFUSED}))
def test_reaches_the_optimum(solver, loss, penalty, factors):
    for weighted, layout in product([False, True], [np.asarray, sparse.csr_array]):
        X, y, terms, (coef, intercept) = problem(loss, penalty, weighted, factors)
        epochs = 30 if solver == "sgd" else 5000
        model = estimator(solver, loss, penalty, factors, standardize=weighted, epochs=epochs)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model.fit(layout(X), y, terms["weights"])
        best = objective(X, y, coef, intercept, **terms)
        excess = objective(X, y, model.coef_, model.intercept_, **terms) - best
        assert len(caught) == (model.gap_ > 1e-6)
        if solver == "sgd":
            assert excess < 0.1 * best
            continue
        assert model.gap_ <= 1e-6
        assert excess < 2e-6 * best
        if not isinstance(load_solver(solver), IterativeSolver) and solver != "sklearn":
            difference = np.atleast_2d(model.coef_) - coef
            shift = difference.mean(axis=0) if loss == "softmax" else 0
            assert_allclose(difference - shift, 0, atol=2e-6)


@pytest.mark.parametrize(("solver", "loss", "penalty", "factors"), REFUSED)
def test_refusal_names_the_solvers_that_can(solver, loss, penalty, factors):
    X, y = draw(30, 6, LOSSES[loss])
    with pytest.raises(UnsupportedError, match=r"These can do it: active-set, auto, cd"):
        estimator(solver, loss, penalty, factors).fit(X, y)


@pytest.mark.parametrize("solver", ["cd", "gd", "sgd"])
@pytest.mark.parametrize("loss", ["squared", "logistic"])
def test_history_runs_from_zero_to_the_model(solver, loss):
    X, y, terms, (coef, intercept) = problem(loss, "lasso", False, "plain")
    with warnings.catch_warnings(action="ignore"):
        model = estimator(solver, loss, "lasso", "plain", standardize=False).fit(X, y)
    history, start = model.history_, np.log(y.mean() / (1 - y.mean())) if LOSSES[loss] else y.mean()
    assert history.epochs[0] == 0
    assert (np.diff(history.epochs) > 0).all()
    null = objective(X, y, 0 * coef, start, **terms)
    assert_allclose(history.objective[0], null)
    assert_allclose(history.objective[-1], objective(X, y, model.coef_, model.intercept_, **terms))
    best = objective(X, y, coef, intercept, **terms)
    assert_allclose(history.suboptimality, (history.objective - best) / null, atol=1e-9)


def test_plain_gradient_descent_is_the_textbook_loop():
    X, y = draw()
    X, coef = X - X.mean(axis=0), np.zeros(6)
    for _ in range(7):
        coef -= 0.05 * X.T @ (X @ coef - (y - y.mean())) / len(y)
        coef = np.sign(coef) * np.maximum(np.abs(coef) - 0.05 * 0.2, 0)
    solver = SolverSpec("gd", options={"lr": 0.05, "epochs": 7, "accelerate": False})
    result = run(dataset(X, y), "lasso", 0.2, solver=solver, standardize=False)
    assert_allclose(result.model.coef[0], coef, atol=1e-12)
    assert not result.converged
    assert "raise solver.epochs" in result.notes[0]
