"""`regbench predict`, and the MLflow model, give the predictions of the fit."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LinearRegression, LogisticRegression

FIT = "dataset=file", "dataset.path=train.csv", "output=json"


@pytest.fixture
def houses(workdir):
    """A table with a gap, a level named None, dates, and a name with a stray space."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"00{n}x" for n in range(40)],
            "area ": np.append(np.nan, rng.integers(50, 200, 39)),
            "heating": rng.choice(["gas", "None", "oil"], 40),
            "sold": pd.date_range("2024-01-01", periods=40, freq="9D").strftime("%d/%m/%Y"),
            "price": rng.normal(300, 50, 40),
        }
    )
    frame.to_csv("train.csv", index=False)
    return frame


@pytest.fixture
def fitted(cli, houses):
    """A run's id, and what least squares predicts for the training rows."""
    (run,) = cli(*FIT, "dataset.target=price", "penalty=none").runs
    area = houses["area "].fillna(houses["area "].mean())
    X = np.column_stack([area, pd.get_dummies(houses["heating"]), 9 * np.arange(40)])
    return run["run_id"], LinearRegression().fit(X, houses["price"]).predict(X)


def table(finished):
    assert finished.status == 0, finished.err
    return pd.read_csv(io.StringIO(finished.out), keep_default_na=False)


def test_new_rows_in_any_form(cli, houses, fitted):
    run_id, expected = fitted
    new = houses.drop(columns="price").assign(extra="?").iloc[:, ::-1].rename(columns=str.upper)
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    new.to_parquet("new.parquet")
    new.to_excel("new.xlsx")
    for name in "new.csv", "new.parquet", "new.xlsx":
        scored = table(cli("predict", f"dataset.path={name}", f"run={run_id[:8]}", "keep=id"))
        np.testing.assert_allclose(scored["prediction"], expected)
        assert scored["ID"].tolist() == houses["id"].tolist()

    # One row shows neither a mean nor the order of day and month: both come from training.
    houses[:1].to_csv("first.csv", index=False)
    houses[1:2].to_csv("second.csv", index=False)
    for row, name in enumerate(["first.csv", "second.csv"]):
        scored = table(cli("predict", name))
        assert scored.to_dict("list") == {"line": [2], "prediction": [pytest.approx(expected[row])]}

    houses[:2].assign(heating="wood").to_csv("unseen.csv", index=False)
    assert "never saw in 2 rows: 'wood'" in cli("predict", "unseen.csv").err


def test_a_row_that_only_says_total_is_scored_and_gaps_are_told(cli, houses, fitted):
    houses.assign(id=[*houses["id"][1:], "Total"]).to_csv("new.csv", index=False)
    finished = cli("predict", "new.csv")
    np.testing.assert_allclose(table(finished)["prediction"], fitted[1])
    assert "1 missing value" in finished.err


def test_the_output_is_utf_8_in_any_locale(command, houses, fitted, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    houses[:1].assign(id="東京").to_csv("new.csv", index=False)
    assert table(command("predict", "new.csv", "keep=id"))["id"].tolist() == ["東京"]


def test_refusals(cli, houses, fitted, workdir):
    houses.drop(columns="heating").to_csv("short.csv", index=False)
    houses[:3].assign(**{"area ": "large"}).to_csv("words.csv", index=False)
    houses.assign(sold=45000).to_csv("serial.csv", index=False)
    houses.assign(**{"area ": "5%"}).to_csv("percent.csv", index=False)
    (workdir / "link.csv").symlink_to("train.csv")
    before = (workdir / "train.csv").read_bytes()
    for words, message in [
        (["short.csv"], "lacks 1 column that the model needs: 'heating'"),
        (["words.csv"], "'large' is not a number"),
        (["percent.csv"], "is in '%', and the model learnt it without a unit"),
        (["serial.csv"], "'45000' is not a date"),
        (["train.csv", "out=train.csv"], "overwrites nothing"),
        (["train.csv", "out=link.csv"], "overwrites nothing"),
        (["train.csv", "out=nowhere/scored.csv"], "Cannot write"),
        (["train.csv", "run=' OR 1=1"], "No finished fit"),
        ([], "dataset.path=new.csv"),
    ]:
        finished = cli("predict", *words)
        assert (finished.status, finished.out) == (2, "")
        assert message in finished.err
        assert "dataset.categorical" not in finished.err  # a key that predict does not take
    assert (workdir / "train.csv").read_bytes() == before


def test_the_mlflow_model_in_a_new_process(fitted, store, workdir):
    run_id, expected = fitted
    script = f"""
import json, mlflow, pandas
model = mlflow.pyfunc.load_model("runs:/{run_id}/model")
print(json.dumps(model.predict(pandas.read_csv("train.csv")).tolist()))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    np.testing.assert_allclose(json.loads(done.stdout), expected)
    assert not [path for path in workdir.rglob("*") if path.suffix in (".pkl", ".skops")]
    run = store.client.get_run(run_id)
    (logged,) = run.inputs.dataset_inputs
    assert logged.dataset.name == "train.csv"
    assert run.data.tags["regbench.data"].startswith(logged.dataset.digest)


def test_classes_and_their_probabilities(cli, store):
    import mlflow

    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60), "y": rng.choice(["=1+1", "b", "c"], 60)})
    frame.to_csv("train.csv", index=False)
    (run,) = cli(*FIT, "dataset.target=y", "penalty=ridge", "lambda=0.1", "standardize=false").runs
    reference = LogisticRegression(alpha=6, tol=1e-10).fit(frame[["x"]], frame["y"])
    probabilities, labels = reference.predict_proba(frame[["x"]]), reference.predict(frame[["x"]])

    assert cli("predict", "train.csv", "out=scored.csv").out == ""
    scored = pd.read_csv("scored.csv")
    np.testing.assert_allclose(scored.filter(like="probability_"), probabilities, atol=1e-3)
    assert scored["prediction"].tolist() == [label.replace("=", "'=") for label in labels]

    (output,) = store.client.get_run(run["run_id"]).outputs.model_outputs
    model = mlflow.pyfunc.load_model(
        store.client.get_logged_model(output.model_id).artifact_location
    )
    assert model.predict(frame).tolist() == labels.tolist()
    served = model.predict(frame, params={"probabilities": True})
    np.testing.assert_allclose(served[["=1+1", "b", "c"]], probabilities, atol=1e-3)


def test_svmlight_rows_may_lack_or_add_indices(cli, workdir):
    X = np.random.default_rng(0).normal(size=(20, 3))
    dump_svmlight_file(X, X @ [1, 2, 3] + 4, "train.csv", zero_based=False)
    assert cli(*FIT, "penalty=none").runs
    for text, expected in ("0 1:1\n", 5), ("0 2:1 9:5\n", 6):
        (workdir / "new").write_text(text)
        assert table(cli("predict", "new"))["prediction"].tolist() == [pytest.approx(expected)]


def test_a_sweep_offers_its_winner_and_every_other_job(cli):
    x = np.arange(30.0)
    pd.DataFrame({"x": x, "y": 2 * x + x % 2}).to_csv("train.csv", index=False)
    sweep = "-m", *FIT, "dataset.target=y", "penalty=none,lasso", "lambda=100", "workers=1"
    best, worst = cli(*sweep).runs
    assert best["run_id"] in cli("predict", "train.csv").err
    flat = table(cli("predict", "train.csv", f"run={worst['run_id']}"))["prediction"]
    np.testing.assert_allclose(flat, 29.5)

    # The winner is resumed, and the newest fit is a loser.
    cli(*sweep, "penalty=none,lasso,ridge")
    assert best["run_id"] in cli("predict", "train.csv").err

    cli(*sweep, "dataset.target=x,y")
    unsure = cli("predict", "train.csv")
    assert (unsure.status, unsure.out) == (2, "")
    assert f"run={best['run_id'][:8]}" in unsure.err


def test_a_kept_column_never_passes_for_the_prediction(cli):
    x = np.arange(10.0)
    pd.DataFrame({"x": x, "prediction": -x, "y": 2 * x + 1}).to_csv("train.csv", index=False)
    assert cli(*FIT, "dataset.target=y", "dataset.drop=prediction", "penalty=none").runs
    scored = table(cli("predict", "train.csv", "keep=prediction"))
    assert list(scored) == ["line", "prediction (kept)", "prediction"]
    np.testing.assert_allclose(scored["prediction"], 2 * x + 1)


def test_a_model_of_format_1_keeps_its_meaning():
    from regbench.prediction.new_rows import rows_from_frame
    from regbench.prediction.predictor import Predictor

    predictor = Predictor.from_json("""{
        "format": 1, "target": "y", "classes": null, "n_samples": 9, "sparse": false,
        "features": ["x", "t=b", "on"], "intercept": [1], "coefficients": [[2, 10, 100]],
        "means": [3, 0.5, 0],
        "encoding": {
            "inputs": [
                {"kind": "number", "name": "x", "unit": "kg"},
                {"kind": "category", "name": "t", "levels": ["a", "b"]},
                {"kind": "date", "name": "on"}
            ],
            "habits": {"decimal": "comma", "date_order": "mdy"},
            "missing": ["-9"], "untidy_names": {}
        }
    }""")
    frame = pd.DataFrame({"x": ["1,500 kg", "-9"], "t": ["B", "new"], "on": ["01/02/1970", None]})
    rows = rows_from_frame(predictor, frame)
    assert "'t' has a level that training never saw" in rows.notes[0]
    assert rows.means(predictor).tolist() == [114, 12]


def test_a_frame_that_pandas_has_changed(cli, store):
    from regbench.prediction.new_rows import rows_from_frame
    from regbench.tracking.model import read_predictor
    from regbench.tracking.summary import latest_fit

    cellar = ["NA", "NA", "dry", "", "dry", "NA"] * 3
    frame = pd.DataFrame({"cellar": cellar, "new": [True, False] * 9, "y": np.arange(18) % 7})
    frame.to_csv("train.csv", index=False)
    assert cli(*FIT, "dataset.target=y", "penalty=ridge", "lambda=1").runs
    predictor = read_predictor(store, latest_fit(store, print))
    assert predictor.feature_names == ("cellar=(blank)", "cellar=dry", "cellar=NA", "new=True")
    X = np.column_stack([pd.get_dummies(cellar)[["", "dry", "NA"]], frame["new"]])

    exact = frame.replace("", None).astype({"new": int})
    np.testing.assert_array_equal(rows_from_frame(predictor, exact).X, X)
    guessed = rows_from_frame(predictor, pd.read_csv("train.csv"))
    assert "keep_default_na=False" in guessed.notes[0]
    np.testing.assert_array_equal(guessed.X[:, 2], X[:, 0] + X[:, 2])


def test_a_model_that_did_not_converge_says_so(cli):
    import mlflow.pyfunc

    x = np.arange(30.0)
    pd.DataFrame({"x": x, "z": x + np.sin(x), "y": np.cos(x) + x}).to_csv("train.csv", index=False)
    job = (*FIT, "dataset.target=y", "penalty=ridge", "lambda=0.01")
    cli(*job)
    assert "converge" not in cli("predict", "train.csv").err
    (run,) = cli(*job, "solver=gd", "solver.epochs=2").runs
    assert "did not converge" in cli("predict", "train.csv").err
    model = mlflow.pyfunc.load_model(f"runs:/{run['run_id']}/model")
    with pytest.warns(UserWarning, match="did not converge"):
        model.predict(pd.read_csv("train.csv"))
