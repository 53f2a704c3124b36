"""DataFrames, through `run`, `sweep` and the estimators."""

import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression

import regbench
from regbench import PenalizedClassifier, PenalizedRegressor
from regbench.errors import InputError
from regbench.prediction.new_rows import rows_from_frame
from regbench.prediction.predictor import Predictor
from tests.reference import draw
from tests.tables import houses, on_file, patients

PRICE = "dataset.target=price"


def test_the_docs_page_runs_as_a_script(workdir):
    page = (Path(__file__).parents[1] / "docs" / "dataframes.md").read_text("utf-8")
    checks = """
assert table.features[0] == "interactions" and table.attrs["verdict"]
assert result.metrics["test_r2"] > 0.9 and "area × district" in list(result.importances.column[:4])
"""
    Path("page.py").write_text("".join(re.findall(r"(?s)```python\n(.*?)```", page)) + checks)
    subprocess.run([sys.executable, "page.py"], check=True)
    assert Path("effects.png").stat().st_size > 10_000


def test_a_frame_gives_its_files_run(cli):
    frame = houses().assign(rooms=["3", "4", "?", "5", "2", "6"] * 40)
    (from_file,) = cli(*on_file(frame, "price"), "penalty=lasso", "output=json").runs
    result = regbench.run(PRICE, "penalty=ridge", data=frame)
    assert list(result.coefficients.feature[1:]) == list(from_file["coefficients"])
    assert "rooms" in from_file["coefficients"]
    table = regbench.compare()
    assert (table.dataset.nunique(), result.run_id in set(table.run_id)) == (1, True)


def test_every_way_to_the_stored_model_predicts_what_the_fit_did(cli, store):
    frame, new = houses(), houses(40, seed=1).set_axis(range(500, 540))
    words = PRICE, "features=interactions", "features.log_target=true", "penalty=lasso"
    result = regbench.run(*words, data=frame)
    fitted, predicted = result.predict(frame).prediction, result.predict(new).prediction
    assert np.mean((fitted - frame.price) ** 2) == pytest.approx(result.metrics["train_mse"])
    assert list(predicted.index) == list(new.index)
    on_file(new, "price", "new.csv")
    assert_allclose(pd.read_csv(io.StringIO(cli("predict", "new.csv").out)).prediction, predicted)
    mlflow.set_tracking_uri(store.uri)
    model = mlflow.pyfunc.load_model(f"runs:/{result.run_id}/model")
    assert_allclose(model.predict(pd.read_csv("new.csv")), predicted)
    estimator = PenalizedRegressor("lasso", features="interactions", log_target=True)
    estimator.fit(frame.drop(columns="price"), frame.price)
    assert_allclose(pickle.loads(pickle.dumps(estimator)).predict(new), predicted)
    stored = b"".join(path.read_bytes() for path in Path("mlruns").rglob("*.json"))
    cells = {*frame.area, *frame.price} - {*frame.area.round(1), *frame.price.round(1)}
    assert not cells & set(map(float, re.findall(rb"\d+\.\d+", stored)))


def test_a_model_of_the_built_in_recipes_still_opens():
    """The files stand for users' stores, so they are never regenerated."""
    folder = Path(__file__).parent / "tracking" / "format2"
    predictor = Predictor.from_json((folder / "interactions.json").read_bytes())
    rows = pd.read_csv(folder / "interactions.csv")
    assert_allclose(rows_from_frame(predictor, rows).means(predictor), rows.prediction)


def test_a_result_in_a_notebook(workdir):
    frame = patients().rename(columns={"gene": "<b>$gene$"}).set_axis([f"p{i}" for i in range(300)])
    frame.loc["p3", "state"] = None
    words = "dataset.target=state", "dataset.positive=ill", "features=curves", "penalty=lasso"
    result = regbench.run(*words, data=frame[:250], test=frame[250:])
    assert len(repr(result)) < 150
    assert "&lt;b&gt;$gene$" in result._repr_html_()
    rows = result.predictions
    assert list(rows.target) == list(frame.state[rows.index])
    assert list(rows.index[rows.fold == "test"]) == list(frame.index[250:])
    assert_allclose(rows.probability_ill[-50:], result.predict(frame[250:]).probability_ill)
    assert (result.predict(frame, threshold=0).prediction == "ill").all()
    for figure in result.plot_cv(), result.plot_path(), result.plot_effects(["age"]):
        assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="Did you mean 'age'"):
        result.plot_effects("agee")


def test_a_sweep_resumes_by_the_frames_content(workdir):
    words, frame = (PRICE, "penalty=ridge,lasso"), houses()
    first, again = (regbench.sweep(*words, data=one) for one in (frame, frame.copy()))
    assert list(first.run_id) == list(again.run_id)
    frame.loc[0, "area"] += 1
    assert set(regbench.sweep(*words, data=frame).run_id) & set(first.run_id) == {""}


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ([PRICE], {"data": np.ones((9, 2))}, "takes a pandas DataFrame"),
        ([PRICE], {"data": houses()[:0]}, "has no rows"),
        ([PRICE], {"test": houses()}, "goes with data="),
        ([PRICE], {"data": houses(), "test": houses().drop(columns="area")}, "lacks 1 column"),
        ([], {"data": houses()}, "Name the column to predict"),
        ([houses()], {}, "Give a table as data=frame"),
        (["dataset=diabetes"], {"data": houses()}, "in place of a dataset"),
        (["dataset=frame", PRICE], {}, "takes its rows from Python"),
    ],
)
def test_bad_input_logs_nothing(words, options, message, store):
    for call in regbench.run, regbench.sweep:
        with pytest.raises(InputError, match=message):
            call(*words, **options)
    assert not list(store.search())


def test_an_estimator_encodes_as_one_would_by_hand():
    frame = houses().assign(floor=pd.Categorical([1, 2, 3] * 80), lift=[True, False] * 120)
    X, y = frame.drop(columns="price"), frame.price
    by_hand = pd.get_dummies(
        X.assign(sold=X.sold.astype("int64") / 1e12, age=X.age.fillna(X.age.mean()))
    )
    design = np.c_[np.ones(240), by_hand.to_numpy(float)]
    model = PenalizedRegressor("none").fit(X, y)
    assert_allclose(
        model.predict(X), design @ np.linalg.lstsq(design, y, rcond=1e-10)[0], rtol=1e-6
    )
    assert "floor=2" in model.coef_names_
    with pytest.warns(UserWarning, match="never saw"):
        model.predict(X.assign(district="east"))
    with pytest.warns(UserWarning, match="Left out.*: street"):
        model.fit(X.assign(street=[f"road {i}" for i in range(240)]), y)


@pytest.mark.parametrize("penalty", ["lasso", "l1", "adaptive-lasso"])
def test_select_from_model_keeps_every_non_zero_feature(penalty):
    X, y = draw(100, 12)
    selector = SelectFromModel(clone(PenalizedRegressor(penalty, lam=0.02))).fit(X, y)
    assert list(selector.get_support()) == list(selector.estimator_.coef_ != 0)
    assert (
        selector.get_support().sum()
        > (abs(selector.estimator_.coef_) > abs(selector.estimator_.coef_).mean()).sum()
    )
    assert selector.estimator_.get_params()["penalty"] == penalty


@pytest.mark.parametrize("class_weight", ["balanced", {"ill": 3}])
def test_class_weights_are_scikit_learns(class_weight):
    X, y = patients().iloc[:, :3], patients().state
    model = PenalizedClassifier("none", class_weight=class_weight).fit(X, y)
    peer = LogisticRegression(alpha=0, class_weight=class_weight, tol=1e-10).fit(X, y)
    assert_allclose(model.predict_log_proba(X), peer.predict_log_proba(X), atol=1e-5)
    assert np.isfinite(model.predict_log_proba(X * 1e4)).all()


def test_selection_by_column_follows_the_frames_columns():
    frame = houses()
    X = frame[["area", "sold", "garden"]].assign(land="ours")
    X.insert(0, "street", [f"road {i}" for i in range(240)])
    with pytest.warns(UserWarning, match="Left out"):
        selector = SelectFromModel(PenalizedRegressor("lasso", lam=30)).fit(X, frame.price)
    assert list(selector.get_feature_names_out()) == ["area"]
    assert selector.estimator_.score(X, frame.price) > 0.2
    model = PenalizedRegressor("lasso", lam=3, features="interactions")
    selector = SelectFromModel(model, threshold=10, importance_getter="importances_")
    selector.fit(frame.drop(columns="price"), frame.price)
    assert list(selector.get_feature_names_out()) == ["area", "age", "district"]


def test_frames_with_other_columns_are_rivals_and_an_edited_one_is_not(workdir):
    frame = houses()
    for one in frame.assign(area=frame.area + 1), frame, frame.assign(bend=(frame.age - 40) ** 2):
        regbench.run(PRICE, "penalty=none", data=one)
    boards = regbench.compare().groupby("dataset").method.agg(tuple)
    assert set(boards) == {("none with=[bend]", "none", "baseline"), ("none", "baseline")}


@pytest.mark.parametrize("kind", [bool, int, float])
def test_predicted_classes_equal_the_frames_own(kind, workdir):
    frame = patients().assign(state=lambda rows: (rows.state == "ill").astype(kind))
    result = regbench.run("dataset.target=state", "penalty=none", data=frame)
    assert (result.predict(frame).prediction == frame.state).mean() > 0.8
    assert list(result.predictions.target) == list(frame.state)


@pytest.mark.filterwarnings("error::UserWarning")
def test_intervals_periods_and_a_constant_are_taken_and_the_config_repeats_the_run(workdir):
    frame = houses().dropna()
    frame = frame.assign(band=pd.cut(frame.age, 3), sold=frame.sold.dt.to_period("M"), floors=2.0)
    result = regbench.run(PRICE, "penalty=lasso", "lambda=1", "features=curves", data=frame)
    assert {"band", "sold"} <= {one.name for one in result.schema.encoding.inputs}
    folder = next(Path("mlruns").rglob("config.yaml")).parent
    again = regbench.run("--config-dir", str(folder), data=frame)
    assert_allclose(again.predict(frame), result.predict(frame))
