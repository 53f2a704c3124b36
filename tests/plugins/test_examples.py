"""The documented plug-ins, against scikit-learn and explicit loops."""

import io
import json
from itertools import product
from pathlib import Path

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, PoissonRegressor, Ridge
from sklearn.metrics import mean_poisson_deviance, mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regbench
from regbench.prediction.predictor import Predictor
from regbench.tracking import names
from regbench.tracking.dashboard.run_pages import served_page

COLUMNS = list("abcd")


def fitted(estimator, rows, features=lambda rows: rows[COLUMNS].to_numpy()):
    """Its predictions, from a weighted fit to standardised features."""
    scaler = StandardScaler().fit(features(rows), sample_weight=rows.w)
    estimator.fit(scaler.transform(features(rows)), rows.y, rows.w)
    return lambda new: estimator.predict(scaler.transform(features(new)))


def hinges(rows):
    knots = rows[COLUMNS].median().to_numpy()
    return lambda new: np.hstack([new[COLUMNS], (new[COLUMNS].to_numpy() - knots).clip(min=0)])


def poisson(lam):
    return PoissonRegressor(alpha=lam, solver="newton-cholesky", tol=1e-13)


def cross_validated(table, fit, metric=mean_squared_error):
    predictions = pd.Series(0.0, table.index)
    for fold in table.fold.unique():
        test = table[table.fold == fold]
        predictions[test.index] = fit(table[table.fold != fold])(test)
    return metric(table.y, predictions, sample_weight=table.w)


def predicted(cli, *words):
    done = cli("predict", "claims.csv", *words)
    assert done.status == 0, done.err
    return pd.read_csv(io.StringIO(done.out)).prediction, done.err


def test_the_loss_is_poisson_regression(on_claims, claims, cli):
    result = regbench.run(*on_claims, "loss=poisson", "penalty=ridge", "lambda=0.3")

    def fit(rows):
        return fitted(poisson(0.3), rows)

    def mean(rows):
        return lambda new: np.average(rows.y, weights=rows.w)

    assert result.converged
    for name, value in {
        "cv_deviance": cross_validated(claims, fit, mean_poisson_deviance),
        "cv_mse": cross_validated(claims, fit),
        "baseline_deviance": cross_validated(claims, mean, mean_poisson_deviance),
    }.items():
        assert result.metrics[name] == pytest.approx(value, rel=1e-5)
    assert_allclose(predicted(cli)[0], fit(claims)(claims), rtol=1e-9)


def test_the_loss_names_a_target_that_it_cannot_take(on_claims, claims, cli):
    claims.assign(y=claims.y.mask(claims.index == 7, -3)).to_csv("claims.csv", index=False)
    assert "0 or more, and 'y' is -3 on line 9" in cli(*on_claims, "loss=poisson").err
    assert "is for numbers" in cli(*on_claims[:2], "dataset=digits", "loss=poisson").err


def test_the_penalty_is_the_positive_lasso_along_its_path(on_claims, claims):
    result = regbench.run(*on_claims, "penalty=positive-lasso")
    path, X = result.path, claims[COLUMNS].to_numpy()

    def fit(lam):
        return lambda rows: fitted(Lasso(lam, positive=True, tol=1e-14), rows)

    assert result.converged
    assert path.n_nonzero[:2].tolist() == [0, 1]  # it starts at λmax
    assert path.coefs.min() == 0
    for at in 1, 30, 80:
        own = X[:, path.support] @ path.coefs[at, 0] + path.intercepts[at]
        assert_allclose(own, fit(path.lambdas[at])(claims)(claims), atol=1e-4)
        expected = cross_validated(claims, fit(path.lambdas[at]))
        assert path.cv_loss[at] == pytest.approx(expected, rel=1e-5)
    final = fit(result.metrics["lambda"])(claims)(claims)
    assert_allclose(result.model.scores(X)[:, 0], final, atol=1e-9)


def test_the_recipe_learns_inside_every_fold_of_a_nested_score(on_claims, claims, cli):
    lambdas = [3, 0.3, 0.1, 0.03, 0.001]
    result = regbench.run(*on_claims, "features=hinges", "penalty=ridge", f"lambda={lambdas}")

    def fit(lam):
        return lambda rows: fitted(Ridge(lam * rows.w.sum()), rows, hinges(rows))

    def tuned(rows):
        return fit(min(lambdas, key=lambda lam: cross_validated(rows, fit(lam))))(rows)

    assert result.metrics["cv_mse"] == pytest.approx(cross_validated(claims, tuned), rel=1e-9)
    assert result.schema.feature_names == (*COLUMNS, *(f"{name} past knot" for name in COLUMNS))
    assert_allclose(predicted(cli)[0], tuned(claims)(claims), rtol=1e-9)


def test_the_model_meets_the_same_folds(on_claims, claims, cli):
    def fit(rows):
        model = make_pipeline(StandardScaler(), KNeighborsRegressor(7)).fit(rows[COLUMNS], rows.y)
        return lambda new: model.predict(new[COLUMNS])

    (run,) = cli(*on_claims, "model=neighbors", "model.k=7", "output=json").runs
    assert run["metrics"]["cv_mse"] == pytest.approx(cross_validated(claims, fit), rel=1e-12)
    assert not {"penalty", "solver", "lambda"} & run["params"].keys()
    assert "scored but not stored" in cli("predict", "claims.csv").err
    shown = cli(*on_claims, "model=neighbors").out
    assert "neighbors on claims.csv" in shown
    assert "Baseline" in shown
    for word in "penalty=lasso", "lambda=1", "solver.tol=0.1", "cv.rule=1se":
        assert "means nothing to model=neighbors" in cli(*on_claims, "model=neighbors", word).err


def test_the_solver_and_the_dataset(examples):
    words = *examples, "dataset=waves", "penalty=ridge", "lambda=0.2", "standardize=false"
    result = regbench.run(*words, "solver=normal")
    data = result.job.dataset.load(0)
    assert result.solver == "normal"
    assert_allclose(result.model.coef[0], Ridge(0.2 * len(data.y)).fit(data.X, data.y).coef_)


@pytest.mark.parametrize(
    ("words", "able"),
    [
        ("loss=poisson solver=sklearn", "active-set, auto, cd, gd"),
        ("loss=poisson solver=normal penalty=ridge", "active-set, auto, cd, gd, svd"),
        ("penalty=positive-lasso solver=cd", "auto, gd"),
    ],
)
def test_a_solver_takes_only_what_it_opts_in_to(words, able, on_claims, cli):
    assert f"These can do it: {able}." in cli(*on_claims, *words.split()).err


def test_all_meet_in_one_sweep_of_real_workers(on_claims, command, cli, store, workdir):
    axes = "penalty=lasso,positive-lasso features=linear,hinges model=penalized,neighbors"
    words = *on_claims, "-m", *axes.split(), "loss=auto,poisson", "lambda=[1,0.5]", "workers=2"
    words = (*words, "model.k=25")
    done = command(*words)
    assert done.status == 0, done.err
    table = regbench.compare("report=report.html")
    methods = ["lasso λ=[1.0, 0.5]", "positive-lasso λ=[1.0, 0.5]", "neighbors"]
    methods += [name.replace(" λ", " features=hinges λ") for name in methods[:2]]
    methods = product([*methods, "neighbors features=hinges"], [" loss=squared", " loss=poisson"])
    assert set(table.method) == {*map("".join, methods), "baseline"}
    assert table.dropna(subset="rank").cv_mse.is_monotonic_increasing
    assert table.dataset.nunique() == 1
    for run in store.search(names.FITS):
        page = served_page(store, run, None)
        assert ("<h3>Coefficients</h3>" in page) == ("model" not in run.data.params)
        assert ("KKT residual" in page) == (run.data.params.get("penalty") == "positive-lasso")

    assert "Skipping 12 of 12" in cli(*words).err
    with (workdir / "hinges.py").open("a") as file:
        file.write("# edited\n")
    assert "Skipping 6 of 12" in command(*words).err


def test_predict_takes_the_best_stored_model_and_says_who_won(on_claims, claims, cli):
    words = "-m", "model=penalized,neighbors", "penalty=ridge", "lambda=1000", "workers=1"
    assert cli(*on_claims, *words).status == 0
    predictions, said = predicted(cli)
    assert "neighbors came first" in said
    assert_allclose(predictions, fitted(Ridge(1000 * claims.w.sum()), claims)(claims))


def test_a_stored_model_keeps_its_loss_and_recipe(on_claims, claims, cli, store, workdir):
    words = "loss=poisson", "features=hinges", "penalty=ridge", "lambda=0.1", "output=json"
    (run,) = cli(*on_claims, *words).runs
    (logged,) = store.client.get_run(run["run_id"]).outputs.model_outputs
    model = mlflow.pyfunc.load_model(
        store.client.get_logged_model(logged.model_id).artifact_location
    )
    expected = fitted(poisson(0.1), claims, hinges(claims))(claims)
    assert_allclose(model.predict(claims[COLUMNS]), expected, rtol=1e-9)

    config = next(workdir.rglob(f"{run['run_id']}/artifacts"))
    (again,) = cli("--config-dir", config, "output=json").runs
    assert again["coefficients"] == pytest.approx(run["coefficients"])


def test_a_model_of_format_2_still_opens(examples):
    """The file stands for users' stores, so it is never regenerated."""
    text = (Path(__file__).parents[1] / "tracking" / "format2" / "model.json").read_text()
    stored, X = json.loads(text), np.array([[0.5, -1, 0, 10], [-2, 3, 1, -40]])
    features = np.hstack([X, (X - stored["recipe"]["learnt"]["knots"]["values"]).clip(min=0)])
    expected = np.exp(features @ stored["coefficients"][0] + stored["intercept"])
    assert stored["format"] == 2
    assert_allclose(np.exp(Predictor.from_json(text).scores(X)[0]), expected)


def test_runs_under_an_edited_loss_are_compared_by_their_mse(on_claims, command, workdir):
    (workdir / "child.py").write_text("import poisson\nclass Child(poisson.Poisson): pass\n")
    words = *on_claims, "-m", "loss=poisson", "loss._target_=child.Child", "lambda=0.1", "workers=1"
    assert command(*words, "penalty=lasso").status == 0
    (workdir / "poisson.py").write_text((workdir / "poisson.py").read_text() + "# edited\n")
    assert command(*words, "penalty=ridge").status == 0
    ranked = regbench.compare().dropna(subset="rank")
    assert set(ranked.metric) == {"mse"}
    assert len({method.partition("source_digest=")[2] for method in ranked.method}) == 2


@pytest.mark.parametrize("word", ["features=hinges", "model=neighbors"])
def test_sparse_data_is_made_dense_unless_it_is_too_large(word, examples, cli):
    words = *examples, word, "dataset=sparse-matrix", "dataset.n_samples=100"
    assert cli(*words, "dataset.n_features=20").status == 0
    assert "takes_sparse" in cli(*words, "dataset.n_features=1000000", "dataset.density=1e-4").err
