"""What any plug-in can rely on, and what happens to an unsound one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from regbench.errors import InputError, UnsupportedError
from regbench.job import PenaltySpec, SolverSpec
from regbench.losses.base import Loss
from regbench.losses.logistic import Logistic
from regbench.losses.squared import Squared
from regbench.penalties.elastic_net import ElasticNet
from regbench.plugins import Plugin, named_class
from regbench.prediction.new_rows import rows_from_frame
from regbench.prediction.predictor import Predictor
from regbench.training.moments import Moments
from tests.plugins import parts
from tests.reference import column_sds, dataset, draw, fit_file, line, run

FOLDS = np.arange(90) % 3


def own(group, kind, **options):
    return Plugin(group, kind.__name__.lower(), f"{kind.__module__}.{kind.__name__}", options)


def amounts(n=90, p=6, unit=1.0):
    X, signal = draw(n, p, density=0.6)
    return X, unit * np.random.default_rng(0).poisson(np.exp(signal / 3)) * 0.7


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize("solver", ["auto", "active-set", "cd", "svd", "gd"])
@pytest.mark.parametrize("power", [1.2, 1.7])
def test_a_loss_with_a_field_is_solved_by_all_that_opt_in(power, solver, as_sparse):
    (X, y), weights = amounts(), np.arange(90) % 4 * 0.5
    data, loss = (
        dataset(X, y, weights, as_sparse=as_sparse),
        own("loss", parts.Tweedie, power=power),
    )
    result = run(
        data, "ridge", 0.05, solver=SolverSpec(solver, 1e-10), loss=loss, standardize=False
    )
    peer = TweedieRegressor(power=power, alpha=0.05, solver="newton-cholesky", tol=1e-13)
    peer.fit(X, y, weights)
    assert result.converged
    assert_allclose(line(result), [peer.intercept_, *peer.coef_], atol=2e-5)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("p", "as_sparse"), [(6, False), (500, False), (500, True)])
def test_the_lasso_path_of_a_loss_meets_its_kkt_conditions_in_any_units(p, as_sparse, unit):
    X, y = amounts(p=p, unit=unit)
    result = run(dataset(X, y, as_sparse=as_sparse), loss=own("loss", parts.Tweedie))
    path, Z = result.path, (X - X.mean(axis=0)) / column_sds(X)
    means = np.exp(path.coefs[:, 0] @ X[:, path.support].T + path.intercepts)
    gradients = (means - y) / np.sqrt(means) @ Z / len(y) / path.lambdas[:, None]
    active = path.coefs[:, 0] != 0
    assert result.converged
    assert path.n_nonzero[0] == 0 < path.n_nonzero[1]
    assert np.abs(gradients).max() < 1 + 1e-3
    assert_allclose(gradients[:, path.support][active], -np.sign(path.coefs[:, 0][active]), 1e-3)


def test_a_loss_that_falls_for_ever_is_refused():
    X, y = amounts()
    X[:, 0] = y == 0
    with pytest.raises(UnsupportedError, match="no optimum exists"):
        run(dataset(X, y), "none", loss=own("loss", parts.Tweedie))


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (parts.WrongGradient, "gradient is not the derivative"),
        (parts.Negative, "is negative"),
        (parts.Cauchy, "not convex"),
        (parts.Uncompilable, "does not compile"),
    ],
)
def test_an_unsound_loss_is_refused(kind, cause):
    with pytest.raises(InputError, match=cause):
        run(dataset(*amounts()), loss=own("loss", kind))


@pytest.mark.parametrize("kind", [Squared, Logistic, ElasticNet])
def test_what_solvers_know_by_heart_cannot_be_subclassed(kind):
    with pytest.raises(TypeError, match="Extend Loss or Penalty itself"):
        type("Changed", (kind,), {})


@dataclass(frozen=True)
class Unfinished(Loss):
    def link(self, mean):
        return mean


@pytest.mark.parametrize(
    ("kind", "cause"), [(Unfinished, "must define formulas, hessian"), (parts.Norm, "must extend")]
)
def test_a_class_of_the_wrong_kind_is_named(kind, cause):
    with pytest.raises(InputError, match=cause):
        named_class("loss", own("loss", kind).target, Loss)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_penalty_that_is_not_separable_meets_its_kkt_conditions(classes):
    X, y = draw(90, 6, classes)
    spec = PenaltySpec("norm", (0.05,), plugin=own("penalty", parts.Norm))
    result = run(dataset(X, y, classes=classes), spec, standardize=False)
    coef, scores = result.model.coef, result.model.scores(X)
    means = {0: scores, 2: special.expit(scores), 3: special.softmax(scores, axis=1)}[classes]
    gradient = (means - (np.eye(3)[y.astype(int)] if classes == 3 else y[:, None])).T @ X / 90
    assert result.converged
    assert_allclose(gradient, -0.05 * coef / np.linalg.norm(coef), atol=1e-9)


def test_a_wrong_prox_is_not_certified():
    spec = PenaltySpec("wrong", (0.5,), plugin=own("penalty", parts.WrongProx))
    assert not run(dataset(*draw()), spec, solver="gd").converged


@pytest.mark.parametrize("as_sparse", [False, True])
def test_a_recipe_that_learns_nothing_keeps_the_pooled_moments(as_sparse, monkeypatch):
    X, y = draw(90, 4, density=0.5)
    expected = run(dataset(np.hstack([X * X, X]), y))
    read, original = [], Moments.of
    monkeypatch.setattr(Moments, "of", lambda *a: read.append(len(a[1])) or original(*a))
    result = run(dataset(X, y, as_sparse=as_sparse), features=own("features", parts.Squares))
    assert sum(read) == len(y)
    assert result.metrics["cv_mse"] == pytest.approx(expected.metrics["cv_mse"])
    assert_allclose(line(result), line(expected), atol=1e-9)


def test_a_recipe_that_sees_the_target_gains_nothing_on_noise():
    rng = np.random.default_rng(0)
    X, y, recipe = rng.normal(size=(60, 2000)), rng.normal(size=60), parts.Strongest
    result = run(dataset(X, y), "ridge", features=own("features", recipe), stability=True)
    leaked = X[:, np.argsort(-np.abs((y - y.mean()) @ X))[:5]]
    assert result.metrics["cv_r2"] < 0.05 < 0.3 < run(dataset(leaked, y), "ridge").metrics["cv_r2"]
    assert result.coefficient_details["selection_frequency"].min() < 0.5
    assert result.metrics["n_stable"] == 0


def test_factors_follow_their_features_from_fold_to_fold():
    X, y = draw(90, 6)
    spec, data = PenaltySpec("lasso", (1e3,), factors={"x1": 0}), dataset(X, y, labels=FOLDS)
    shuffled = run(data, spec, features=own("features", parts.Strongest, count=6))
    assert shuffled.metrics["cv_mse"] == pytest.approx(run(data, spec).metrics["cv_mse"])


@pytest.mark.parametrize("kind", [parts.Shifted, parts.Centred])
@pytest.mark.parametrize("n_levels", [3, 600])  # which makes X sparse
def test_new_levels_and_gaps_are_treated_alike_with_a_recipe(kind, n_levels, tmp_path):
    X, y = draw(n := 87 + 3 * n_levels, 2)
    levels = [*(f"l{i % n_levels}" for i in range(n - 1)), "lone"]
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": levels, "y": y + np.arange(n) % 3})
    table.assign(a=table.a.mask(table.index % 9 == 0)).to_csv(tmp_path / "t.csv", index=False)
    recipes = None, own("features", kind)
    plain, changed = (fit_file(tmp_path / "t.csv", penalty="ridge", features=r) for r in recipes)
    assert changed.metrics["cv_mse"] == pytest.approx(plain.metrics["cv_mse"])

    def predict(result):
        predictor = Predictor.from_json(Predictor.of(result).to_json())
        new = pd.DataFrame({"a": [np.nan, 1], "b": [0.5, 2], "kind": ["l1", "new"]})
        rows = rows_from_frame(predictor, new)
        return rows.means(predictor)

    assert_allclose(predict(changed), predict(plain))


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (parts.Miscounted, r"names 6 features, but made a matrix of shape \(60, 12\)"),
        (parts.CentredByBatch, "depend on the other rows"),
        (parts.Ragged, "learnt 'edges', which is no array"),
        (parts.Infinite, "features=infinite is at fault: 'x1' holds infinity"),
    ],
)
def test_an_unsound_recipe_is_refused(kind, cause):
    with pytest.raises(InputError, match=cause):
        run(dataset(*draw()), features=own("features", kind))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_model_of_classes_is_scored_by_its_probabilities(classes):
    X, y = draw(90, 4, classes)
    result = run(dataset(X, y, labels=FOLDS, classes=classes), model=own("model", parts.NaiveBayes))
    held_out = cross_val_predict(
        GaussianNB(), X, y, cv=PredefinedSplit(FOLDS), method="predict_proba"
    )
    assert result.metrics["cv_log_loss"] == pytest.approx(log_loss(y, held_out))
    assert result.metrics["cv_accuracy"] == pytest.approx(np.mean(held_out.argmax(axis=1) == y))


@pytest.mark.parametrize(
    ("classes", "value", "cause"), [(2, 0.5, r"shape \(12,\), not \(12, 2\)"), (0, np.nan, "NaN")]
)
def test_predictions_that_cannot_be_scored_are_refused(classes, value, cause):
    data = dataset(*draw(classes=classes), classes=classes)
    with pytest.raises(InputError, match=cause):
        run(data, model=own("model", parts.Constant, value=value))


def test_scores_are_not_taken_for_probabilities():
    with pytest.raises(InputError, match="probabilities that sum to 1"):
        run(dataset(*draw(classes=3), classes=3), model=own("model", parts.LogOdds))


@pytest.mark.parametrize("delta", [0.01, 1])
def test_the_baseline_of_a_loss_is_its_own_best_constant(delta):
    (X, y), loss = amounts(), parts.Huber(delta)
    result = run(dataset(X, y := y + X[:, 0]), loss=own("loss", parts.Huber, delta=delta))
    best = optimize.minimize_scalar(lambda at: special.huber(delta, y - at).sum(), tol=1e-12).x
    assert result.converged
    assert result.path.n_nonzero[0] == 0
    assert result.path.intercepts[0, 0] == pytest.approx(best, abs=delta / 100)
    assert loss.null_scores(y[None], np.full(90, 1 / 90)) == pytest.approx(best, abs=delta / 100)
    empty = run(dataset(X, y), lam=1e6, loss=own("loss", parts.Huber, delta=delta)).metrics
    assert empty["cv_deviance"] == pytest.approx(empty["baseline_deviance"], rel=1e-4)
