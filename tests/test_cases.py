"""Small tables with known answers. Each shows a kind of fault that is met in other libraries."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.errors import InputError, UnsupportedError
from regbench.job import FoldSpec, SolverSpec
from tests.reference import dataset, line, objective, run

L1_SOLVERS = ["auto", "active-set", "cd", "gd", "sklearn"]
L2_SOLVERS = [*L1_SOLVERS, "cholesky", "svd", "tridiagonal"]
FIRST_ORDER = {"cd", "gd", "sgd", "sklearn"}
TWO_FOLDS = FoldSpec(folds=2)

either_format = pytest.mark.parametrize("as_sparse", [False, True], ids=["dense", "sparse"])
l1_solvers = pytest.mark.parametrize("solver", L1_SOLVERS)
l2_solvers = pytest.mark.parametrize("solver", L2_SOLVERS)


def case(name, as_sparse=False, classes=0, change=lambda table: table):
    table = change(pd.read_csv(Path(__file__).parent / "cases" / f"{name}.csv"))
    y = np.unique(table["y"], return_inverse=True)[1] if classes else table["y"]
    weights = table["w"].to_numpy(float) if "w" in table else None
    labels = table["fold"].to_numpy() if "fold" in table else None
    X = table.filter(like="x").to_numpy(float)
    return dataset(X, y, weights, labels, classes, as_sparse)


def raw(data, *model, **options):
    return run(data, *model, standardize=False, **options)


def assert_answer(result, answer):
    """Exact solvers give the digits. The others are held to the objective and an honest status."""
    found = line(result)
    if result.job.solver.name not in FIRST_ORDER:
        assert result.converged
        assert_allclose(found, answer, rtol=1e-9, atol=1e-9)
    elif result.converged:
        assert_allclose(found, answer, atol=5e-3)
    else:
        assert "Not converged" in result.notes[0]


@either_format
@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    ("a", "answer", "solver"),
    [(0, [10, 2, -1, 1 / 6], solver) for solver in L2_SOLVERS]
    + [(0.5, [10, 2.2, -1, 0], solver) for solver in L1_SOLVERS]
    + [(1, [10, 2.5, -1, 0], solver) for solver in L1_SOLVERS],
)
def test_lambda_means_the_same_in_every_solver(a, answer, solver, copies, as_sparse):
    data = case("orthogonal", as_sparse, change=lambda table: pd.concat([table] * copies))
    result = raw(data, "elastic-net", 0.5, a, solver)
    assert result.converged
    assert_answer(result, answer)
    assert list(line(result) == 0) == [value == 0 for value in answer]


@either_format
def test_grid_starts_at_lambda_max(as_sparse):
    path = raw(case("orthogonal", as_sparse)).path
    assert_allclose(path.lambdas[[0, 99]], [3, 3e-3])
    assert list(path.n_nonzero[:2]) == [0, 1]


@either_format
def test_ridge_grid_is_finite_and_falls(as_sparse):
    lambdas = raw(case("orthogonal", as_sparse), "elastic-net", a=0).path.lambdas
    assert np.isfinite(lambdas).all()
    assert (np.diff(lambdas) < 0).all()
    assert lambdas[0] > 1 > lambdas[-1] > 0


@either_format
@l1_solvers
def test_a_perfect_fit_does_not_end_the_path(solver, as_sparse):
    result = raw(case("noiseless", as_sparse), "lasso", 0.001, solver=solver)
    assert_answer(result, [10, 2.999, -1.499, 0.249])


def test_grid_extends_until_the_residuals_vanish_and_says_so():
    result = raw(case("noiseless", change=lambda table: pd.concat([table] * 3)))
    assert result.metrics["lambda"] <= 3e-6
    assert result.metrics["cv_mse"] < 1e-11
    assert "give 'y' all but exactly" in result.cautions[0].replace("gives", "give")


@either_format
@pytest.mark.parametrize("solver", [*L1_SOLVERS, "sgd"])
@pytest.mark.parametrize("order", [["x1", "x2"], ["x2", "x1"]])
def test_near_twins(order, solver, as_sparse):
    data = case("near_twins", as_sparse, change=lambda table: table[[*order, "y"]])
    result = raw(data, "lasso", 0.01, solver=solver)
    answer = np.array([{"x1": 0.99, "x2": 1.0}[name] for name in order])
    if solver not in FIRST_ORDER:
        assert_answer(result, [0, *answer])
    best = objective(data.X, data.y, answer, 0, 0.01, 1)
    found = objective(data.X, data.y, result.model.coef, result.model.intercept, 0.01, 1)
    assert found - best <= result.metrics["duality_gap"] * data.y.var() / 2 + 1e-15
    assert result.converged == (result.metrics["duality_gap"] <= 1e-6)


@either_format
@l1_solvers
@pytest.mark.parametrize("standardize", [False, True])
def test_huge_offset_changes_only_the_intercept(solver, standardize, as_sparse):
    options = {"lam": 0.5, "solver": solver, "standardize": standardize}
    result = run(case("huge_offset", as_sparse), **options)
    assert_allclose(result.model.coef[0], [2.5, -1, 0], atol=1e-3 if solver == "gd" else 1e-6)
    plain = run(case("orthogonal", as_sparse), **options)
    assert_allclose(result.metrics["cv_mse"], plain.metrics["cv_mse"], rtol=1e-5)


def test_huge_offset_in_the_target():
    data = case("orthogonal", change=lambda table: table.assign(y=table["y"] + 1.7e9))
    assert_allclose(raw(data, "lasso", 0.5).model.coef[0], [2.5, -1, 0], atol=1e-12)


@either_format
@pytest.mark.parametrize("solver", ["auto", "cholesky", "svd"])
@pytest.mark.parametrize("model", [("none",), ("lasso", 0), ("ridge", 0)])
def test_singular_gives_the_shortest_solution_and_the_rank(model, solver, as_sparse):
    result = raw(case("singular", as_sparse), *model, solver=solver)
    assert_answer(result, [10, 2.5, -2, 0.5])
    assert result.metrics["rank"] == result.metrics["dof"] == 2
    assert "rank 2" in result.notes[0]


@either_format
@l2_solvers
def test_singular_is_fitted_by_every_solver(solver, as_sparse):
    data = case("singular", as_sparse)
    result = raw(data, "none", solver=solver)
    assert result.converged
    assert_allclose(result.model.scores(data.X)[:, 0], data.X @ [2.5, -2, 0.5] + 10, atol=1e-4)


@either_format
@l2_solvers
def test_sparse_input_gets_the_same_intercept(solver, as_sparse):
    result = raw(case("zeros_and_fours", as_sparse), "ridge", 0.5, solver=solver)
    assert result.converged
    assert_answer(result, [76 / 9, 4 / 3, -2 / 3, 1 / 9])


@either_format
@pytest.mark.parametrize("solver", ["gd", "sgd"])
def test_large_columns_descend_or_report_divergence(solver, as_sparse):
    data = case("large_columns", as_sparse)
    result = raw(data, "ridge", 0.5, solver=solver)
    assert_allclose(result.model.coef[0], [0.0299985, -0.0149993, 0.0024999], atol=5e-4)
    with pytest.raises(InputError, match=r"diverged.*solver\.lr"):
        raw(data, "ridge", 0.5, solver=SolverSpec(solver, options={"lr": 0.01}))


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso", "elastic-net", "adaptive-lasso"])
def test_constant_target(penalty):
    data = case("constant_target")
    with pytest.raises(InputError, match="constant"):
        run(data, penalty)
    model = PenalizedRegressor(penalty).fit(data.X, data.y)
    assert [model.intercept_, *model.coef_] == [0.1, 0, 0, 0]
    assert np.isfinite(model.lambdas_).all()


@either_format
@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net", "relaxed-lasso"])
def test_no_signal_says_so(penalty, as_sparse):
    result = raw(case("no_signal", as_sparse), penalty)
    assert not result.model.coef.any()
    assert "No feature helps" in result.notes[0]


@either_format
@l1_solvers
def test_weights_reach_the_fit_the_grid_and_the_score(solver, as_sparse):
    data = case("weights", as_sparse)
    result = raw(data, "lasso", 0.5, solver=solver)
    assert_answer(result, [0.78125, 1.3125])
    assert_allclose(result.metrics["cv_mse"], 8.744415, rtol=1e-6)
    assert_allclose(raw(data).path.lambdas[0], 3.125)


@either_format
@l2_solvers
def test_scaling_is_learnt_inside_the_fold(solver, as_sparse):
    result = run(case("scaling_leak", as_sparse), "ridge", 1, solver=solver)
    assert_allclose(result.metrics["cv_mse"], 346.9893, rtol=1e-6)


@either_format
def test_sorted_rows_are_shuffled(as_sparse):
    given = raw(case("sorted_rows", as_sparse), "ridge", 0.01)
    assert_allclose(given.metrics["cv_mse"], 1.834334, rtol=1e-6)
    shuffled = raw(case("sorted_rows", as_sparse), "ridge", 0.01, cv=FoldSpec(folds=3))
    assert shuffled.metrics["cv_mse"] < 5


@either_format
@l1_solvers
def test_intercept_is_not_penalised(solver, as_sparse):
    data = case("unbalanced", as_sparse, classes=2)
    model = PenalizedClassifier("lasso", lam=10, solver=solver, standardize=False)
    model.fit(data.X, data.y)
    assert not model.coef_.any()
    assert_allclose(model.predict_proba(data.X)[:, 1], 0.875, atol=1e-6)


@either_format
@l1_solvers
@pytest.mark.parametrize(("penalty", "slope"), [("lasso", np.log(99)), ("ridge", 3.359275)])
def test_separable_with_a_penalty(penalty, slope, solver, as_sparse):
    result = raw(case("separable", as_sparse, 2), penalty, 0.01, solver=solver, cv=TWO_FOLDS)
    if solver == "sklearn" and not result.converged:  # SAGA's intercept crawls on sparse data
        assert as_sparse
        assert_allclose(result.model.coef[0], slope, atol=2e-2)
    else:
        assert_allclose(line(result), [0, slope], atol=2e-2 if solver in FIRST_ORDER else 1e-6)


@either_format
@pytest.mark.parametrize("solver", [*L1_SOLVERS, "svd", "sgd"])
def test_separable_without_a_penalty_has_no_optimum(solver, as_sparse):
    with pytest.raises(UnsupportedError, match="no optimum"):
        raw(case("separable", as_sparse, 2), "none", solver=solver, cv=TWO_FOLDS)


@pytest.mark.parametrize("cv", [None, FoldSpec(), FoldSpec("loo")])
def test_lone_class_is_named(cv):
    with pytest.raises(InputError, match="Class 'b'"):
        run(case("lone_class", classes=3), cv=cv)
